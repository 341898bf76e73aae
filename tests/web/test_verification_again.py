"""Applying again: beside an approval, after a rejection, and what a withdrawal leaves."""

from datetime import date, timedelta

import pytest

from manage.local.identity import user_upserted
from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.kyc import REQUESTS
from tests.support.problems import refused
from tests.support.reminders import shifted_by
from tests.support.subjects import erase


@pytest.fixture
def first(investor, reviewer):
    return kyc.approved(kyc.submitted(investor), reviewer)


@pytest.fixture
def second(first):
    """Submitted beside the approval."""
    return kyc.applied_again(first, kyc.second_passport(first.user))


def requests_of(user):
    items = succeeded(user.get(REQUESTS))["items"]
    return [(each["status"], each["outdatedReason"]) for each in items]


def status_of(user):
    return user.profile()["verificationStatus"]


def may_apply(user):
    return user.profile()["capabilities"]["submitVerification"]


def told(stack, user):
    return [(each["Id"], each.get("Status")) for each in kyc.announced(stack, user)]


def rename(application):
    return application.user.patch(application.person_path, {"lastName": "Пробников"})


def test_only_a_passport_that_was_not_reviewed_lets_a_verified_investor_apply(investor, first):
    licence = investor.add_document(investor.self_id, "Custom", title="Licence")["id"]
    investor.add_passport(investor.add_person()["id"])
    assert not may_apply(investor)
    refused(investor.post(REQUESTS, {}), 409, "VERIFICATION_EXISTS")

    kyc.second_passport(investor)

    assert may_apply(investor)
    seen = {"documentIds": [first.passport_id, licence]}
    refused(investor.post(REQUESTS, seen), 409, "VERIFICATION_EXISTS")
    draft = f"{REQUESTS}/{succeeded(investor.post(REQUESTS, {}))['id']}"
    succeeded(investor.patch(draft, seen))
    refused(investor.post(f"{draft}/submit"), 409, "VERIFICATION_EXISTS")


def test_the_investor_stays_verified_and_the_data_is_held_for_review(investor, first, second):
    assert second.statuses() == ("Verified", "Submitted")
    assert succeeded(investor.get("/verification"))["lastDecision"]["id"] == first.id
    assert not may_apply(investor)
    refused(investor.post(REQUESTS, {}), 409, "VERIFICATION_EXISTS")
    refused(rename(second), 409, "VERIFICATION_IN_PROGRESS")


def test_an_approval_replaces_the_earlier_one(stack, investor, reviewer, crm, first, second):
    path = f"/users/{investor.id}/verification-status"
    before = succeeded(crm.get(path))

    kyc.approved(second, reviewer)

    assert succeeded(crm.get(path)) == before
    assert requests_of(investor) == [("Approved", None), ("Outdated", "DocumentChanged")]
    assert told(stack, investor)[-2:] == [(first.id, "Outdated"), (second.id, "Approved")]
    succeeded(investor.post(f"{first.passport_path}/archive"))
    assert status_of(investor) == "Verified"


def test_a_rejection_leaves_the_approval_standing_until_its_own_end(investor, reviewer, second):
    kyc.rejected(second, reviewer)
    assert second.statuses() == ("Verified", "Rejected")
    assert may_apply(investor)

    succeeded(rename(second))

    assert status_of(investor) == "Outdated"


def test_a_rejection_for_fraud_annuls_the_approval(stack, investor, reviewer, first, second):
    kyc.rejected(second, reviewer, rejectionCode="SuspectedFraud")

    assert status_of(investor) == "Rejected"
    assert requests_of(investor) == [("Rejected", None), ("Outdated", "Annulled")]
    assert told(stack, investor)[-2:] == [(first.id, "Outdated"), (second.id, "Rejected")]


def test_the_approval_may_end_while_the_next_request_waits(investor, first, second):
    succeeded(investor.post(f"{first.passport_path}/archive"))
    assert second.statuses() == ("Pending", "Submitted")

    succeeded(investor.post(f"{second.path}/revoke"))

    assert status_of(investor) == "Outdated"


def test_withdrawing_beside_an_approval_changes_nothing(investor, second):
    succeeded(investor.post(f"{second.path}/revoke"))

    assert second.statuses() == ("Verified", "Revoked")


def test_an_erasure_ends_both(stack, investor, second):
    erase(stack, investor.id, "--person", second.person_id, "--kyc", "keep")

    assert status_of(investor) == "Outdated"
    assert requests_of(investor) == [("Revoked", None), ("Outdated", "Erased")]


@pytest.mark.parametrize("code", ["SuspectedFraud", "DocumentUnreadable"])
def test_a_rejection_cannot_be_washed_away(stack, reviewer, code):
    user = stack.new_investor(ContactsManagedBy="External")
    rejected = kyc.rejected(kyc.submitted(user), reviewer, rejectionCode=code)

    again = kyc.applied_again(rejected)
    assert status_of(user) == "Pending"
    succeeded(user.post(f"{again.path}/revoke"))
    assert again.statuses() == ("Rejected", "Revoked")

    kyc.applied_again(rejected)
    stack.publish(user_upserted(user.id, 2, ContactsManagedBy="External", LastName="Пробников"))
    assert again.statuses() == ("Rejected", "Outdated")

    assert kyc.approved(kyc.applied_again(rejected), reviewer).statuses()[0] == "Verified"


def test_a_new_draft_does_not_hide_the_last_decision(investor, reviewer):
    rejected = kyc.rejected(kyc.submitted(investor), reviewer, comment="Blurred").current()

    draft = succeeded(investor.post(REQUESTS, {}))

    mine = succeeded(investor.get("/verification"))
    assert mine == {"status": "Rejected", "request": draft, "lastDecision": rejected}
    assert succeeded(investor.get(REQUESTS)) == {"items": [draft, rejected]}


def test_from_its_secret_day_a_passport_counts_as_expired_for_applying(stack, investor, reviewer):
    with shifted_by(5):
        application = kyc.drafted(investor)
    secret_day = date(2035, 4, 1) - timedelta(5)

    with stack.on_day(secret_day):
        problem = refused(
            investor.post(f"{application.path}/submit"), 422, "VERIFICATION_INCOMPLETE"
        )
    assert [error["code"] for error in problem["errors"]] == ["PassportExpired"]

    with stack.on_day(secret_day - timedelta(1)):
        succeeded(investor.post(f"{application.path}/submit"))
    with stack.on_day(secret_day):
        kyc.taken(application, reviewer)
        warnings = succeeded(reviewer.get(f"{application.path}/snapshot"))["warnings"]
        assert warnings == [{"code": "DocumentExpired", "documentId": application.passport_id}]
        refused(reviewer.post(f"{application.path}/approve"), 422, "VERIFICATION_INCOMPLETE")


def test_entering_a_passport_again_draws_no_other_secret_day(stack, investor):
    with shifted_by(13):
        draft = kyc.drafted(investor, number="000013")
    succeeded(investor.post(f"{draft.passport_path}/archive"))
    with shifted_by(0):
        again = kyc.second_passport(investor, number="000013")
    succeeded(investor.patch(draft.path, {"documentIds": [again]}))

    with stack.on_day(date(2035, 4, 1) - timedelta(13)):
        problem = refused(investor.post(f"{draft.path}/submit"), 422, "VERIFICATION_INCOMPLETE")

    assert [error["code"] for error in problem["errors"]] == ["PassportExpired"]
