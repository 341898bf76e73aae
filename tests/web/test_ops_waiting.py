"""Whatever waits can be understood, and dealt with, through the console's API."""

import json
from datetime import timedelta
from uuid import uuid4

import pytest

from manage.local.identity import user_upserted
from tests.support.clients import succeeded
from tests.support.commands import (
    ASYNC,
    CRASH,
    children,
    create,
    last_audited,
    on_write,
    outcome,
    refusal,
)
from tests.support.marks import found_in
from tests.support.ops import OPS, audited, findings, held_event, listed, overview
from tests.support.scans import Slot, stage_scan


@pytest.fixture
def stack(new_stack):
    stack = new_stack()
    stack.tick()
    return stack


def act(ops, path, *ids):
    return succeeded(ops.post(f"{OPS}/{path}", {"ids": ids}))["count"]


def broken(**payload):
    event = user_upserted(str(uuid4()))
    return json.dumps(event | {"Payload": event["Payload"] | payload}).encode()


@pytest.mark.parametrize(
    ("value", "reason", "field"),
    [
        (b"{", "NotJson", None),
        (broken(Version="Меткин"), "BadFields", "Version"),
        (broken(Id="Меткин"), "BadFields", "Id"),
        (broken(Email=["Меткин"]), "BadFields", "Email"),
        (broken(LastName="Меткин" * 100), "LastNameTooLong", "LastName"),
    ],
    ids=["json", "version", "id", "email", "long"],
)
def test_a_letter_names_its_field_and_each_replay_that_fails(stack, ops, value, reason, field):
    stack.publish_raw(None, value)
    (letter,) = listed(ops, "deadLetters", reason=reason, field=field, replays=0, replayedAt=None)

    act(ops, "dead-letters/replay", letter["id"])
    stack.replay_letters()

    (letter,) = listed(ops, "deadLetters", field=field, replays=1, replayWanted=False)
    assert letter["replayedAt"] > letter["createdAt"]
    assert (f"{reason} ({field})" if field else reason) in stack.run("dlq", "list").stdout
    assert not found_in(ops.get(f"{OPS}/overview").content, ["Меткин"])


def test_every_letter_can_be_reached_and_dropped(stack, ops):
    for _ in range(53):
        stack.publish_raw(None, b"{")
    last = succeeded(ops.get(f"{OPS}/overview", params={"skipLetters": 50}))["deadLetters"]
    assert [each["offset"] for each in last] == [50, 51, 52]
    ids = [each["id"] for each in last]

    assert refusal(ops.post(f"{OPS}/dead-letters/drop", {"ids": [*ids, str(uuid4())]}))[0] == 404
    assert act(ops, "dead-letters/drop", *ids) == 3

    assert overview(ops)["backlogs"]["deadLetters"]["count"] == 50
    assert last_audited(stack, "dropDeadLetters")[::2] == (ops.id, ids)


def test_a_held_event_says_how_many_wait_behind_it(stack, ops, investor):
    held_event(stack, investor)

    for name in "Один", "Два":
        succeeded(investor.patch(f"/persons/{investor.self_id}", {"firstName": name}))

    assert listed(ops, "heldEvents", key=investor.self_id, behind=2)


def test_a_cancelled_command_is_never_applied_and_its_account_moves_on(stack, ops, investor):
    with on_write(stack, investor, CRASH):
        first, second = (create(investor, name, headers=ASYNC) for name in ("Один", "Два"))
        stack.run_parked()
    stuck, behind = listed(ops, "parkedCommands", ownerId=investor.id, operation="createPerson")
    assert [(each["attempts"], each["cause"]) for each in (stuck, behind)] == [
        (1, "SQLSTATE P0001"),
        (0, None),
    ]

    assert act(ops, "commands/cancel", stuck["id"]) == 1

    assert outcome(stack, investor, second)[0] == 201
    status, problem = outcome(stack, investor, first)
    assert (status, problem["code"]) == (409, "PROFILE_COMMAND_CANCELLED")
    assert children(investor) == ["Два"]
    assert act(ops, "commands/cancel", behind["id"]) == 0
    assert outcome(stack, investor, second)[0] == 201
    assert audited(stack, ops) == [("cancelCommand",)]
    assert not listed(ops, "failedCommands")


def test_a_failed_command_is_listed_with_its_cause_until_it_is_dismissed(stack, ops, investor):
    with on_write(stack, investor, CRASH):
        accepted = create(investor, headers=ASYNC)
        assert outcome(stack, investor, accepted)[0] == 500
    (failed,) = listed(ops, "failedCommands", ownerId=investor.id, cause="SQLSTATE P0001")
    stack.report()
    assert findings(ops, alert="ProfileSetAside", isAcknowledged=False)

    assert act(ops, "commands/dismiss", failed["id"]) == 1

    assert overview(ops)["backlogs"]["failedCommands"]["count"] == 0
    assert outcome(stack, investor, accepted)[0] == 500
    assert audited(stack, ops) == [("dismissCommands",), ("acknowledgeFinding",)]
    assert findings(ops, alert="ProfileSetAside", isAcknowledged=True)


def test_a_parked_command_that_ends_in_a_503_is_listed_and_a_refused_one_is_not(
    stack, ops, investor
):
    _, person_id, document_id = Slot(investor).address
    file_id = stage_scan(investor, person_id, document_id)["fileId"]
    (stack.storage / "kept").rename(stack.storage / "away")
    scans = f"/persons/{person_id}/documents/{document_id}/scans"

    attaching = investor.post(scans, {"fileId": file_id}, headers=ASYNC)
    assert outcome(stack, investor, attaching)[0] == 503
    assert outcome(stack, investor, create(investor, relation="Self", headers=ASYNC))[0] == 409

    failed = [(each["operation"], each["cause"]) for each in listed(ops, "failedCommands")]
    assert failed == [("attachDocumentScan", "PROFILE_STORAGE_UNAVAILABLE")]


def test_a_command_that_succeeds_after_a_crash_is_not_listed(stack, ops, investor):
    with on_write(stack, investor, CRASH):
        accepted = create(investor, headers=ASYNC)
        stack.run_parked()
    stack.advance(timedelta(seconds=1))

    assert outcome(stack, investor, accepted)[0] == 201

    assert not stack.sql("SELECT 1 FROM command WHERE cause IS NOT NULL")
    assert not listed(ops, "parkedCommands")
