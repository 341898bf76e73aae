"""The checker of stories passes a true one, and fails each broken promise."""

from dataclasses import replace

import pytest

from tests.faults.checker import Breach
from tests.faults.history import (
    Action,
    Attempt,
    AuditRecord,
    Delivery,
    Outcome,
    Sight,
    Sighting,
    Story,
    Write,
)
from tests.faults.story_checker import check_story

DECIDED = Outcome(409, code="PROFILE_VERIFICATION_INVALID_STATE")


def done(mark, action, status=200, **facts):
    attempt = Attempt(mark, 0, 1, status, Outcome(200, mark))
    return Write(mark, "account", action, attempts=(attempt,), **facts)


def status(shows):
    return Sighting(Sight.STATUS, None, 200, shows)


STEPS = {
    "attach": done("attach", Action.ATTACH),
    "download": Sighting(Sight.SCAN, "spouse", 200, "digest"),
    "submit": done("submit", Action.SUBMIT, target="request"),
    "pending": status("Pending"),
    "approve": done("approve", Action.APPROVE, target="request"),
    "reject": Write(
        *("reject", "account", Action.REJECT, "request"),
        fair_refusals={DECIDED.code},
        attempts=(Attempt("reject", 0, 1, 409, DECIDED),),
    ),
    "verified": status("Verified"),
    "edit": done("edit", Action.UPDATE_PERSON, target="self"),
    "outdated": status("Outdated"),
    "allowed": Sighting(Sight.SNAPSHOT, "spouse", 200),
    "withdraw": done("withdraw", Action.WITHDRAW_CONSENT, 202, target="spouse"),
    "forbidden": Sighting(Sight.SNAPSHOT, "spouse", 409, "PROFILE_CONSENT_WITHDRAWN"),
    "erase": done("erase", Action.ERASE, person="spouse"),
    "gone": Sighting(Sight.PERSON, "spouse", 404, "PROFILE_RECORD_NOT_FOUND"),
    "spared": Sighting(Sight.PERSON, "self", 200),
}
AUDIT = tuple(map(AuditRecord, ("attach", "submit", "approve", "edit", "withdraw", "erase")))
EDITED, WITHDRAWN, ARCHIVED = PERSONS = (
    Delivery("message-1", "edit", "self", 2),
    Delivery("message-2", "withdraw", "spouse", 2),
    Delivery("message-3", "erase", "spouse", 3, "Archived"),
)
SUBMITTED, APPROVED, OUTDATED = REQUESTS = (
    Delivery("message-4", "submit", "request", 2, "Submitted"),
    Delivery("message-5", "approve", "request", 4, "Approved"),
    Delivery("message-6", "edit", "request", 5, "Outdated"),
)
ERASED = Delivery("message-7", "erase", "erase", 0)
AFTERMATH = AUDIT, PERSONS, REQUESTS, (ERASED,), ("erase",)


def breaches(steps=None, **observed):
    steps = tuple((STEPS | (steps or {})).values())
    story = Story("account", "self", steps, {"spouse": "digest"}, *AFTERMATH)
    return {finding.breach for finding in check_story(replace(story, **observed))}


def test_a_true_story_passes_even_with_repeated_deliveries():
    assert breaches() == set()
    assert breaches(request_events=(*REQUESTS, APPROVED), erasure_events=(ERASED,) * 2) == set()


def test_an_attaching_that_storage_put_off_must_be_repeated_and_take_effect_once():
    put_off = Attempt("first", 0, 1, 202, Outcome(503, code="PROFILE_STORAGE_UNAVAILABLE"))

    def repeated(step):
        return {step: replace(STEPS[step], attempts=(put_off, *STEPS[step].attempts))}

    assert breaches(repeated("attach")) == set()
    assert breaches(repeated("attach"), audit=(AuditRecord("first"), *AUDIT)) == {Breach.DOUBLED}
    assert Breach.UNEXPECTED in breaches({"attach": replace(STEPS["attach"], attempts=(put_off,))})
    assert Breach.REFUSAL_APPLIED in breaches(repeated("submit"))


@pytest.mark.parametrize(
    "steps",
    [
        pytest.param({"download": Sighting(Sight.SCAN, "spouse", 200, "other")}, id="other bytes"),
        pytest.param({"download": Sighting(Sight.SCAN, "spouse", 500)}, id="unreadable"),
        pytest.param({"verified": status("Pending")}, id="approval"),
        pytest.param({"spared": Sighting(Sight.PERSON, "self", 404)}, id="not the subject"),
    ],
)
def test_what_should_be_served_and_is_not_is_lost(steps):
    assert breaches(steps) == {Breach.LOST}


@pytest.mark.parametrize(
    "steps",
    [
        pytest.param({"pending": status("Verified")}, id="verified before the approval"),
        pytest.param({"outdated": status("Verified")}, id="verified after the edit"),
        pytest.param({"forbidden": STEPS["allowed"]}, id="snapshot after the withdrawal"),
        pytest.param({"gone": Sighting(Sight.PERSON, "spouse", 200)}, id="erased person"),
        pytest.param({"gone": STEPS["download"]}, id="erased scan"),
        pytest.param({"erase": done("erase", Action.ERASE)}, id="person of an erased account"),
    ],
)
def test_what_must_not_be_served_is_found(steps):
    assert Breach.EXPOSED in breaches(steps)


@pytest.mark.parametrize(
    "observed",
    [
        pytest.param({"audit": AUDIT[1:]}, id="audit record"),
        pytest.param({"request_events": (SUBMITTED, OUTDATED)}, id="decision"),
        pytest.param({"request_events": (SUBMITTED, APPROVED)}, id="outdating"),
        pytest.param({"person_events": (EDITED, ARCHIVED)}, id="withdrawal"),
        pytest.param({"person_events": (EDITED, WITHDRAWN)}, id="erased person"),
        pytest.param({"erasure_events": ()}, id="erasure"),
        pytest.param({"certificates": ()}, id="certificate"),
    ],
)
def test_a_step_that_left_no_trace_is_lost(observed):
    assert breaches(**observed) == {Breach.LOST}


def test_a_second_decision_is_doubled():
    assert Breach.DOUBLED in breaches({"reject": done("reject", Action.REJECT, target="request")})


@pytest.mark.parametrize(
    "observed",
    [
        pytest.param(
            {"request_events": (*REQUESTS, replace(OUTDATED, message_id="new"))}, id="KYC"
        ),
        pytest.param({"erasure_events": (ERASED, replace(ERASED, record="other"))}, id="erasure"),
    ],
)
def test_one_event_more_is_doubled(observed):
    assert breaches(**observed) == {Breach.DOUBLED}


def test_the_event_of_a_refused_decision_is_unexpected():
    rejected = Delivery("new", "reject", "request", 6, "Rejected")
    assert breaches(request_events=(*REQUESTS, rejected)) == {Breach.UNEXPECTED}


@pytest.mark.parametrize(
    "observed",
    [
        pytest.param({"request_events": (SUBMITTED, OUTDATED, APPROVED)}, id="KYC"),
        pytest.param({"person_events": (EDITED, ARCHIVED, WITHDRAWN)}, id="person"),
    ],
)
def test_swapped_events_are_out_of_order(observed):
    assert breaches(**observed) == {Breach.OUT_OF_ORDER}
