"""A command takes effect once, whatever happens to the worker that runs it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.commands import (
    WAIT_AT_GATE,
    children,
    closed_gate,
    create,
    on_write,
    outcome,
    state,
)
from tests.support.waiting import eventually

pytestmark = pytest.mark.live


def test_a_command_parked_while_its_actor_is_at_work_takes_effect_once(live_stack):
    stack = live_stack(["web", "worker", "identity", "clock"], env={"PIN_COMMAND_WAIT": "0.5"})
    investor = stack.new_investor()
    with on_write(stack, investor, WAIT_AT_GATE) as runs:
        with closed_gate(stack):
            accepted = create(investor)
            assert state(investor, accepted)["status"] == "Pending"
            eventually(runs)

        assert outcome(stack, investor, accepted)[0] == 201
        stack.stop("worker")  # it finishes what it holds
    assert children(investor) == ["Проба"]


def test_a_command_whose_worker_is_killed_halfway_takes_effect_once(live_stack):
    # With no clock yet, only the worker can reach the gate. The wait gives it time to.
    stack = live_stack(["web", "worker", "identity"], env={"PIN_COMMAND_WAIT": "5"})
    investor = stack.new_investor()
    stall = on_write(stack, investor, WAIT_AT_GATE)
    with ThreadPoolExecutor(1) as pool, stall as runs, closed_gate(stack):
        sending = pool.submit(create, investor)
        eventually(runs)
        stack.kill("worker")
    accepted = sending.result()
    stack.start("worker", "clock")

    assert outcome(stack, investor, accepted)[0] == 201
    assert children(investor) == ["Проба"]
