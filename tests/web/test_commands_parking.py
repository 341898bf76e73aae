"""Commands that get no reply in time wait in PostgreSQL, within limits."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.support.clients import User
from tests.support.commands import (
    ASYNC,
    at_once,
    children,
    create,
    outcome,
    paused,
    refusal,
    state,
)
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def stack(factory):
    """No worker, so nothing replies. Pausing the clock keeps commands parked."""
    with factory.stack(["web", "identity", "clock"], env={"PIN_COMMAND_WAIT": "0.1"}) as stack:
        yield stack


def test_an_unanswered_command_is_pending_until_the_clock_runs_it(stack, investor):
    with paused(stack, "clock"):
        accepted = create(investor)
        pending = state(investor, accepted)
        assert (pending["status"], pending["httpStatus"], pending["body"]) == (
            "Pending",
            None,
            None,
        )
        assert children(investor) == []

    assert outcome(investor, accepted)[0] == 201
    assert children(investor) == ["Проба"]


def test_parked_commands_run_in_order_and_a_refused_one_stops_none(stack, investor):
    path = f"/persons/{investor.self_id}"
    with paused(stack, "clock"):
        accepted = [
            investor.patch(path, {"firstName": "А" + "а" * n}, headers=ASYNC | {"If-Match": tag})
            for n, tag in enumerate(['"1"', '"2"', '"2"', '"3"', '"4"'])
        ]

    assert [outcome(investor, each)[0] for each in accepted] == [200, 200, 412, 200, 200]


def test_a_parked_command_holds_its_key(stack, investor):
    with paused(stack, "clock"):
        first, repeat = create(investor, key="k"), create(investor, key="k")
        other = create(investor, "Другая", key="k")

    assert repeat.headers["Location"] == first.headers["Location"]
    assert refusal(other) == (422, "PROFILE_IDEMPOTENCY_KEY_REUSED")
    assert outcome(investor, first) == (201, create(investor, key="k").json())
    assert children(investor) == ["Проба"]


def test_an_account_parks_fifty_commands_and_no_more(stack, investor):
    neighbour = stack.new_investor()
    change = partial(investor.patch, "/me/settings", {"locale": "en"}, headers=ASYNC)
    with paused(stack, "clock"):
        answers = [change() for _ in range(45)] + at_once([change] * 10)
        refused = create(investor, key="k")
        assert create(neighbour).status_code == 202

    assert sorted(answer.status_code for answer in answers) == [202] * 50 + [429] * 5
    assert refusal(refused) == (429, "PROFILE_TOO_MANY_PENDING_COMMANDS")
    assert int(refused.headers["Retry-After"]) > 0
    assert {outcome(investor, each)[0] for each in answers} == {200, 429}
    assert children(investor) == []
    assert outcome(investor, create(investor, key="k"))[0] == 201


def test_commands_over_the_cap_in_flight_are_refused_before_they_are_sent(stack, investor):
    stack.env |= {"PIN_MAX_IN_FLIGHT": "2", "PIN_COMMAND_WAIT": "60"}
    stack.start("web-2")
    user = User(stack.url_of("web-2"), investor.token, investor.id)
    with stack.redis.connect() as redis, ThreadPoolExecutor(2) as pool:
        redis.delete("pin-profile:commands")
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
    stack.stop("worker", "web-2")
