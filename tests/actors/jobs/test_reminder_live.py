"""The reminder job in real processes, through a fault of Redis."""

from contextlib import closing

import pytest

from actors.jobs.reminder import NAME
from infra.queue import open_redis
from tests.support.commands import await_relay
from tests.support.reminders import expiring_soon, make_due, next_run, stages
from tests.support.waiting import eventually

pytestmark = pytest.mark.live


def test_the_job_finishes_when_redis_comes_back_empty_in_its_middle(live_stack):
    stack = live_stack()
    eventually(lambda: stack.sql("SELECT 1 FROM job WHERE name = %s", NAME))
    visas = [expiring_soon(stack.new_investor()) for _ in range(3)]
    waiting = """SELECT 1 FROM pg_stat_activity
        WHERE datname = current_database() AND wait_event_type = 'Lock'"""

    with closing(stack.connect()) as holder:
        holder.cursor().execute(
            "BEGIN; SELECT 1 FROM profile.document WHERE id = %s FOR UPDATE", [visas[1]["id"]]
        )
        make_due(stack)
        eventually(lambda: stack.sql(waiting))
        stack.kill("redis")
        stack.start("redis")
        with closing(open_redis(stack.redis.url)) as client:
            client.flushall()
    next_run(stack)
    await_relay(stack)
    assert stages(stack, visas) == [["Soon"]] * 3

    user = stack.new_investor()
    # Until `web` has found Redis again, a write is rightly answered 202.
    eventually(lambda: user.patch("/me/settings", {"locale": "en"}).status_code == 200)
    next_night = expiring_soon(user)
    make_due(stack)
    next_run(stack)
    await_relay(stack)
    assert stages(stack, [*visas, next_night]) == [["Soon"]] * 4
