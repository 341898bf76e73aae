"""A command takes effect once, in its turn, and never after its caller was told an error."""

from datetime import timedelta

import pytest

from actors.kit.command import MAX_ATTEMPTS, RETRY_PAUSE
from tests.support.commands import (
    ASYNC,
    CRASH,
    DISK_FULL,
    children,
    create,
    logged,
    on_write,
    outcome,
    refusal,
    state,
    trigger,
)


def test_a_worker_runs_parked_commands_before_a_newer_one(stack, investor):
    parked = [create(investor, name, headers=ASYNC) for name in ("Первая", "Вторая")]
    stack.mailbox.waiting.clear()

    assert create(investor, "Третья").status_code == 201

    assert [state(investor, each)["status"] for each in parked] == ["Succeeded"] * 2
    assert children(investor) == ["Первая", "Вторая", "Третья"]


def test_a_message_delivered_again_changes_nothing(stack, investor):
    with stack.without_worker():
        accepted = create(investor)
    stack.run_parked()
    first = state(investor, accepted)
    stack.mailbox.waiting *= 2

    stack.work()

    command_id = accepted.json()["commandId"]
    assert len(logged(stack, "command ran", command_id=command_id, process="worker")) == 2
    assert (state(investor, accepted), first["httpStatus"]) == (first, 201)
    assert children(investor) == ["Проба"]


def test_a_message_past_its_deadline_is_dropped_unless_it_was_parked(stack, investor):
    parking = f"NEW.owner_id = '{investor.id}'"
    with stack.without_worker(), trigger(stack, "INSERT ON command", parking, DISK_FULL):
        assert refusal(create(investor)) == (503, "PROFILE_DATABASE_UNAVAILABLE")

    stack.advance(timedelta(minutes=1))
    stack.work()

    assert logged(stack, "command dropped", process="worker")
    assert children(investor) == []


@pytest.mark.parametrize("headers", [{}, ASYNC], ids=["whose caller waits", "which is parked"])
def test_a_command_that_always_crashes_fails_and_lets_the_next_one_run(
    stack, investor, headers, monkeypatch
):
    if not headers:  # its actor makes the attempts, and nobody can move the time meanwhile
        monkeypatch.setattr("actors.kit.command.RETRY_PAUSE", timedelta())
    child = f"NEW.owner_id = '{investor.id}' AND NEW.relation = 'Child'"
    with trigger(stack, "INSERT ON person", child, CRASH) as runs:
        crashing = create(investor, key="k")
        following = create(investor, relation="Spouse", headers=headers)

        assert following.status_code == (202 if headers else 201)
        assert outcome(stack, investor, following)[0] == 201
        failed = state(investor, crashing)
        assert runs() == 1 + MAX_ATTEMPTS

    assert (failed["status"], failed["httpStatus"]) == ("Failed", 500)
    assert failed["body"]["code"] == "PROFILE_INTERNAL_ERROR"
    assert children(investor) == []
    assert outcome(stack, investor, create(investor, key="k"))[0] == 201


def test_a_command_that_crashes_for_a_moment_succeeds_on_a_retry(stack, investor):
    twice = f"IF currval(TG_NAME::text) <= 2 THEN {CRASH}; END IF"
    with on_write(stack, investor, twice) as runs:
        accepted = create(investor)

        assert accepted.status_code == 202
        assert outcome(stack, investor, accepted)[0] == 201
        assert runs() == 3
    assert children(investor) == ["Проба"]


def test_an_outage_is_not_an_attempt(stack, investor):
    with on_write(stack, investor, DISK_FULL) as runs:
        accepted = create(investor)
        for _ in range(2 * MAX_ATTEMPTS):
            stack.advance(RETRY_PAUSE)
            stack.run_parked()
        assert runs() > 8
        assert state(investor, accepted)["status"] == "Pending"

    assert outcome(stack, investor, accepted)[0] == 201


def test_a_parked_command_that_cannot_be_decrypted_fails_and_blocks_nothing(stack, investor):
    damaged, sound = [create(investor, name, headers=ASYNC) for name in ("Первая", "Вторая")]
    command_id = damaged.json()["commandId"]
    stack.sql("UPDATE command SET content = content || 'x' WHERE id = %s", command_id)

    assert outcome(stack, investor, damaged)[1]["code"] == "PROFILE_RECORD_UNREADABLE"
    assert outcome(stack, investor, sound)[0] == 201
    assert children(investor) == ["Вторая"]
