"""What the ops console reads and does."""

from datetime import timedelta
from uuid import uuid4

import pytest

from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.commands import refusal
from tests.support.marks import found_in
from tests.support.ops import ACTIONS, OPS, audited, dead_letter, held_event, listed, overview


@pytest.fixture
def stack(new_stack):
    """The figures are of the whole database."""
    stack = new_stack()
    stack.tick()
    return stack


def test_only_an_operator_reads_and_acts(stack, care, investor):
    for caller, status in (stack.anonymous(), 401), (care.at(""), 403), (investor.at(""), 403):
        assert caller.get(f"{OPS}/overview").status_code == status
        for path, body in ACTIONS.items():
            assert caller.post(f"{OPS}/{path}", body).status_code == status


def test_replaying_one_letter_or_all_is_audited_and_picked_up(stack, ops):
    (named, named_id), (other, other_id) = dead_letter(stack), dead_letter(stack)
    assert overview(ops)["backlogs"]["deadLetters"]["count"] == 2

    assert succeeded(ops.post(f"{OPS}/dead-letters/replay", {"ids": [named_id]})) == {"count": 1}
    stack.replay_letters()
    named.profile()
    assert [each["id"] for each in listed(ops, "deadLetters")] == [other_id]
    assert other.get("/me").status_code == 404

    assert succeeded(ops.post(f"{OPS}/dead-letters/replay")) == {"count": 1}
    stack.replay_letters()
    other.profile()
    assert not listed(ops, "deadLetters")
    assert audited(stack, ops) == [("replayDeadLetters",)] * 2


def test_retrying_held_events_is_audited_and_picked_up(stack, ops, investor):
    event_id = held_event(stack, investor)
    assert listed(ops, "heldEvents", id=event_id, error="MSG_SIZE_TOO_LARGE")

    assert succeeded(ops.post(f"{OPS}/held-events/retry")) == {"count": 1}

    stack.relay()
    assert overview(ops)["backlogs"]["heldEvents"]["count"] == 0
    assert len(stack.read(key=investor.self_id)) == 2
    assert audited(stack, ops) == [("retryHeldEvents",)]


def test_running_a_job_is_audited_and_picked_up(stack, ops):
    assert listed(ops, "jobs", name="prune")
    asked_at = overview(ops)["at"]

    succeeded(ops.post(f"{OPS}/jobs/run", {"name": "prune"}))

    stack.tick()
    (job,) = listed(ops, "jobs", name="prune", succeeded=True, isRunning=False)
    assert asked_at < job["lastStartedAt"] <= job["lastFinishedAt"] < job["nextRunAt"]
    assert len(audited(stack, ops)) == 1


def test_an_unknown_job_or_letter_is_refused_and_leaves_no_record(stack, ops):
    job = ops.post(f"{OPS}/jobs/run", {"name": "no-such-job"})
    letter = ops.post(f"{OPS}/dead-letters/replay", {"ids": [str(uuid4())]})

    assert refusal(job) == refusal(letter) == (404, "PROFILE_RECORD_NOT_FOUND")
    assert audited(stack, ops) == []


def test_the_overview_holds_no_personal_data(stack, ops):
    marks = ["Меткин", "Sealedmark", "mark@specimen.example", "Отдел меток"]
    applicant = stack.new_investor(LastName=marks[0], Email=marks[2])
    kyc.submitted(applicant, issuedBy=marks[3])
    held_event(stack, applicant)
    dead_letter(stack, LastName=marks[1], Email=marks[2])

    answer = ops.get(f"{OPS}/overview")

    backlogs = answer.json()["backlogs"]
    assert all(backlogs[name]["count"] for name in ("deadLetters", "heldEvents", "kycSubmitted"))
    assert found_in(answer.content, marks) == set()


def test_an_old_request_is_overdue_unless_a_reviewer_is_at_work_on_it(stack):
    ops, application = stack.staff("ops"), kyc.submitted(stack.new_investor())
    stack.advance(timedelta(hours=49))

    def overdue():
        return overview(ops)["backlogs"]["kycOverdue"]["count"]

    assert overdue() == 1
    kyc.taken(application, stack.staff("reviewer"))
    assert overdue() == 0
    stack.advance(timedelta(minutes=61))
    assert overdue() == 1
