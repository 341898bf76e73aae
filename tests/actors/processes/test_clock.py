"""What the clock does for Redis."""

import dramatiq
import pytest

from infra.queue import Broker
from tests.support.waiting import eventually

pytestmark = pytest.mark.live


def test_the_clock_drops_old_messages_from_redis(live_stack):
    stack = live_stack(["clock"])
    with stack.redis.connect() as redis:
        old = dramatiq.Message("commands", "createPerson", (), {}, {}, message_timestamp=1)
        Broker(redis).enqueue(old)

        eventually(lambda: not redis.keys("pin-profile:commands*"))
