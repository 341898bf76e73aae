"""A snapshot calls verified only what a reviewer saw."""

from datetime import date

import pytest

from tests.support import kyc
from tests.support.clients import succeeded


@pytest.fixture
def application(investor, reviewer):
    return kyc.approved(kyc.submitted(investor), reviewer)


@pytest.fixture
def told(investor, crm):
    """The snapshot's status, the account's, and `isVerified` of the person and each document."""

    def told(person_id, *document_ids):
        template = investor.add_template(person_id, document_ids)
        snapshot = succeeded(crm.snapshot(investor.id, template["id"]))
        marks = [each["isVerified"] for each in (snapshot["person"], *snapshot["documents"])]
        return snapshot["verificationStatus"], snapshot["ownerVerificationStatus"], marks

    return told


def test_what_was_reviewed_is_verified(application, told):
    assert told(None, application.passport_id) == ("Verified", "Verified", [True, True])
    assert told(None) == ("Verified", "Verified", [True])


def test_a_relative_is_never_verified(investor, application, told):
    spouse_id = investor.add_person()["id"]
    passport_id = investor.add_passport(spouse_id)["id"]

    assert told(spouse_id, passport_id) == ("NotVerified", "Verified", [False, False])


def test_a_passport_that_was_not_reviewed_makes_the_snapshot_not_verified(
    investor, reviewer, application, told
):
    both = application.passport_id, kyc.second_passport(investor)
    assert told(None, *both) == ("NotVerified", "Verified", [True, True, False])

    again = kyc.applied_again(application, both[1])
    assert told(None, both[1]) == ("NotVerified", "Verified", [True, False])

    kyc.approved(again, reviewer)
    assert told(None, both[1]) == ("Verified", "Verified", [True, True])
    assert told(None, *both) == ("NotVerified", "Verified", [True, False, True])


def test_another_document_that_was_not_reviewed_is_only_marked(investor, application, told):
    licence = investor.add_document(investor.self_id, "Custom", title="Licence")["id"]

    assert told(None, licence) == ("Verified", "Verified", [True, False])


def test_any_other_status_is_the_accounts_but_never_a_relatives(investor, reviewer, told):
    application, spouse_id = kyc.submitted(investor), investor.add_person()["id"]
    assert told(None, application.passport_id) == ("Pending", "Pending", [False, False])

    kyc.rejected(application, reviewer)

    assert told(None, application.passport_id) == ("Rejected", "Rejected", [False, False])
    assert told(spouse_id) == ("NotVerified", "Rejected", [False])


def test_a_corrected_address_leaves_the_passport_verified(investor, application, told):
    change = {"fields": {"registrationAddress": "Пробная, 2"}}
    succeeded(investor.patch(application.passport_path, change))

    assert told(None, application.passport_id) == ("Verified", "Verified", [True, True])


def test_an_expiry_shows_before_the_daily_job_has_run(stack, application, told):
    with stack.on_day(date(2035, 4, 2)):
        assert told(None, application.passport_id) == ("Outdated", "Outdated", [False, False])

    assert application.statuses() == ("Outdated", "Outdated")


def test_a_status_column_alone_verifies_nothing(stack, investor, told):
    stack.sql("UPDATE profile SET verification_status = 'Verified' WHERE id = %s", investor.id)

    status, _, marks = told(None)

    assert (status, marks) == ("NotVerified", [False])


def test_a_damaged_document_outside_the_template_stops_no_deal(stack, investor, reviewer, told):
    licence = investor.add_document(investor.self_id, "Custom", title="Licence")["id"]
    application = kyc.approved(kyc.submitted(investor, licence), reviewer)
    stack.sql("UPDATE document SET details = details || 'x' WHERE id = %s", licence)

    assert told(None, application.passport_id) == ("Verified", "Verified", [True, True])
