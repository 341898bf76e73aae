"""A command takes effect once, in its turn, and never after its caller was told an error."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.commands import (
    ASYNC,
    CRASH,
    DISK_FULL,
    WAIT_AT_GATE,
    children,
    closed_gate,
    create,
    logged,
    on_write,
    outcome,
    paused,
    refusal,
    state,
    stopped,
    trigger,
)
from tests.support.waiting import eventually

QUEUE = "pin-profile:commands"


@pytest.fixture(scope="module")
def stack(factory):
    processes = ["web", "worker", "identity", "clock"]
    with factory.stack(processes, env={"PIN_COMMAND_WAIT": "0.5"}) as stack:
        yield stack


def await_empty_queue(stack):
    with stack.redis.connect() as redis:
        eventually(lambda: not redis.exists(f"{QUEUE}.msgs"))


def test_a_worker_runs_parked_commands_before_a_newer_one(new_stack):
    # Not the module's short wait: past it, a worker leaves the rest to the clock.
    stack = new_stack(["web", "identity"])
    investor = stack.new_investor()
    parked = [create(investor, name, headers=ASYNC) for name in ("Первая", "Вторая")]
    with stack.redis.connect() as redis:
        redis.flushall()
    stack.start("worker")

    assert outcome(investor, create(investor, "Третья"))[0] == 201

    assert [state(investor, each)["status"] for each in parked] == ["Succeeded"] * 2
    assert children(investor) == ["Первая", "Вторая", "Третья"]


def test_a_command_parked_while_its_actor_is_at_work_takes_effect_once(stack, investor):
    with on_write(stack, investor, WAIT_AT_GATE) as runs:
        with closed_gate(stack):
            accepted = create(investor)
            assert state(investor, accepted)["status"] == "Pending"
            eventually(runs)

        assert outcome(investor, accepted)[0] == 201
        await_empty_queue(stack)
    assert children(investor) == ["Проба"]


def test_a_message_delivered_again_changes_nothing(stack, investor):
    with stopped(stack, "worker"), stack.redis.connect() as redis:
        accepted = create(investor)
        first = outcome(investor, accepted)
        redis.rpush(QUEUE, *redis.lrange(QUEUE, 0, -1))

    await_empty_queue(stack)
    assert logged(stack["worker"], "command ran", command_id=accepted.json()["commandId"])
    assert outcome(investor, accepted) == first
    assert children(investor) == ["Проба"]


def test_a_message_past_its_deadline_is_dropped_unless_it_was_parked(stack, investor):
    parking = f"NEW.owner_id = '{investor.id}'"
    with stopped(stack, "worker"), trigger(stack, "INSERT ON command", parking, DISK_FULL):
        assert refusal(create(investor)) == (503, "PROFILE_DATABASE_UNAVAILABLE")

    eventually(lambda: logged(stack["worker"], "command dropped"))
    assert children(investor) == []


def test_a_command_that_always_crashes_fails_and_lets_the_next_one_run(stack, investor):
    child = f"NEW.owner_id = '{investor.id}' AND NEW.relation = 'Child'"
    with trigger(stack, "INSERT ON person", child, CRASH) as runs:
        crashing = create(investor, key="k")
        following = create(investor, relation="Spouse")

        assert outcome(investor, following)[0] == 201
        failed = state(investor, crashing)
        assert 3 <= runs() <= 6

    assert (failed["status"], failed["httpStatus"]) == ("Failed", 500)
    assert failed["body"]["code"] == "PROFILE_INTERNAL_ERROR"
    assert children(investor) == []
    assert outcome(investor, create(investor, key="k"))[0] == 201


def test_a_command_that_crashes_for_a_moment_succeeds_on_a_retry(stack, investor):
    twice = f"IF currval(TG_NAME::text) <= 2 THEN {CRASH}; END IF"
    with on_write(stack, investor, twice) as runs:
        accepted = create(investor)

        assert accepted.status_code == 202
        assert outcome(investor, accepted)[0] == 201
        assert runs() == 3
    assert children(investor) == ["Проба"]


def test_an_outage_is_not_an_attempt(stack, investor):
    with on_write(stack, investor, DISK_FULL) as runs:
        accepted = create(investor)
        eventually(lambda: runs() > 8)
        assert state(investor, accepted)["status"] == "Pending"

    assert outcome(investor, accepted)[0] == 201


def test_a_parked_command_that_cannot_be_decrypted_fails_and_blocks_nothing(stack, investor):
    with paused(stack, "clock", "worker"):
        damaged, sound = [create(investor, name, headers=ASYNC) for name in ("Первая", "Вторая")]
        command_id = damaged.json()["commandId"]
        stack.sql("UPDATE command SET content = content || 'x' WHERE id = %s", command_id)

    assert outcome(investor, damaged)[1]["code"] == "PROFILE_RECORD_UNREADABLE"
    assert outcome(investor, sound)[0] == 201
    assert children(investor) == ["Вторая"]


def test_a_command_whose_worker_is_killed_halfway_takes_effect_once(new_stack):
    # With no clock yet, only the worker can reach the gate. The wait gives it time to.
    stack = new_stack(["web", "worker", "identity"], env={"PIN_COMMAND_WAIT": "5"})
    investor = stack.new_investor()
    stall = on_write(stack, investor, WAIT_AT_GATE)
    with ThreadPoolExecutor(1) as pool, stall as runs, closed_gate(stack):
        sending = pool.submit(create, investor)
        eventually(runs)
        stack.kill("worker")
    accepted = sending.result()
    stack.start("worker", "clock")

    assert outcome(investor, accepted)[0] == 201
    assert children(investor) == ["Проба"]
