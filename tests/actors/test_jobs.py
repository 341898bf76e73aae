"""Schedules are rows in PostgreSQL. The `prune` job stands for all jobs here."""

import time

import pytest

from actors.processes.clock import SCHEDULE_POLL_SECONDS
from tests.support.commands import CRASH, WAIT_AT_GATE, closed_gate, logged, stopped, trigger
from tests.support.waiting import eventually

QUEUE = "pin-profile:jobs"


@pytest.fixture(scope="module")
def stack(factory):
    with factory.stack(["clock", "clock-2", "worker", "worker-2"]) as stack:
        eventually(lambda: stack.sql("SELECT 1 FROM job WHERE name = 'prune'"))
        yield stack


def miss_ticks(stack):
    """Give the job something to delete, and put its time three days back."""
    stack.sql("""
        INSERT INTO identity_message VALUES (gen_random_uuid(), now() - interval '8 days');
        UPDATE job SET due_at = now() - interval '3 days' WHERE name = 'prune'
    """)


def await_success(stack):
    done = "SELECT 1 FROM job WHERE name = 'prune' AND succeeded AND due_at > finished_at"
    eventually(lambda: stack.sql(done))
    assert not stack.sql("SELECT 1 FROM identity_message")


def midway(stack, action):
    return trigger(stack, "DELETE ON identity_message", "true", action)


def test_missed_ticks_are_made_up_once_by_two_clocks_and_two_workers(stack):
    # The hour's own tick may come meanwhile. It starts in the minute that it is due.
    late = "NEW.name = 'prune' AND NEW.due_at <> date_trunc('minute', now())"
    with trigger(stack, "UPDATE OF started_at ON job", late, "NULL") as starts:
        with stopped(stack, "clock", "clock-2"):
            miss_ticks(stack)

        await_success(stack)
        time.sleep(2 * SCHEDULE_POLL_SECONDS)
        assert starts() == 1


def test_a_job_whose_message_is_lost_is_sent_again(stack):
    with stopped(stack, "worker", "worker-2"), stack.redis.connect() as redis:
        miss_ticks(stack)
        eventually(lambda: any(b'"prune"' in each for each in redis.hvals(f"{QUEUE}.msgs")))
        redis.flushall()

    await_success(stack)


def test_a_job_finishes_when_redis_comes_back_empty_in_its_middle(stack):
    with midway(stack, WAIT_AT_GATE) as runs, closed_gate(stack):
        miss_ticks(stack)
        eventually(runs)
        stack.kill("redis")
        stack.start("redis")

    await_success(stack)


def test_a_job_whose_worker_is_killed_is_taken_up_when_its_lease_ends(stack):
    with midway(stack, WAIT_AT_GATE) as runs, closed_gate(stack):
        miss_ticks(stack)
        eventually(runs)
        stack.kill("worker")
        stack.kill("worker-2")
    stack.start("worker", "worker-2")
    assert stack.sql("SELECT count(*) FROM identity_message") == [(1,)]

    stack.sql("UPDATE job SET leased_until = now() WHERE name = 'prune'")

    await_success(stack)


def test_a_crashed_job_is_marked_failed_and_tried_again_soon(stack):
    failed = """
        SELECT 1 FROM job WHERE name = 'prune' AND NOT succeeded
            AND due_at BETWEEN finished_at AND finished_at + interval '6 minutes'
    """
    with midway(stack, CRASH):
        miss_ticks(stack)
        eventually(lambda: stack.sql(failed))

    assert any(logged(stack[name], "job crashed", job="prune") for name in ("worker", "worker-2"))
    miss_ticks(stack)
    await_success(stack)
