"""One `web` holds only so many commands at a time."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.commands import (
    children,
    create,
    refusal,
)
from tests.support.waiting import eventually

pytestmark = pytest.mark.live


def test_commands_over_the_cap_in_flight_are_refused_before_they_are_sent(live_stack):
    stack = live_stack(["web", "identity"], env={"PIN_MAX_IN_FLIGHT": 2, "PIN_COMMAND_WAIT": 60})
    user = stack.new_investor()
    with stack.redis.connect() as redis, ThreadPoolExecutor(2) as pool:
        waiting = [pool.submit(create, user) for _ in range(2)]
        eventually(lambda: redis.llen("pin-profile:commands") == 2)

        refused = create(user, "Лишняя")

        assert refusal(refused) == (503, "PROFILE_OVERLOADED")
        assert int(refused.headers["Retry-After"]) > 0
        assert redis.llen("pin-profile:commands") == 2
        assert children(user) == []
        stack.start("worker")
        assert [each.result().status_code for each in waiting] == [201, 201]
    assert create(user).status_code == 201
