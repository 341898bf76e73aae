"""A job outlives the loss of Redis, and of the worker that runs it."""

import pytest

from tests.support.commands import WAIT_AT_GATE, closed_gate
from tests.support.jobs import assert_success, midway, miss_ticks
from tests.support.waiting import eventually

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def stack(factory):
    with factory.live(["clock", "clock-2", "worker", "worker-2"]) as stack:
        eventually(lambda: stack.sql("SELECT 1 FROM job WHERE name = 'prune'"))
        yield stack


def test_a_job_finishes_when_redis_comes_back_empty_in_its_middle(stack):
    with midway(stack, WAIT_AT_GATE) as runs, closed_gate(stack):
        miss_ticks(stack)
        eventually(runs)
        stack.kill("redis")
        stack.start("redis")

    assert_success(stack)


def test_a_job_whose_worker_is_killed_is_taken_up_when_its_lease_ends(stack):
    with midway(stack, WAIT_AT_GATE) as runs, closed_gate(stack):
        miss_ticks(stack)
        eventually(runs)
        stack.kill("worker")
        stack.kill("worker-2")
    stack.start("worker", "worker-2")
    assert stack.sql("SELECT count(*) FROM identity_message") == [(1,)]

    stack.sql("UPDATE job SET leased_until = now() WHERE name = 'prune'")

    assert_success(stack)
