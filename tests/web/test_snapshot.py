"""What the CRM gets, and the trace that it leaves."""

from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from manage.local.identity import user_blocked
from tests.support.clients import passport_fields, succeeded
from tests.support.problems import refused


@pytest.fixture
def template_id(investor):
    return investor.add_template()["id"]


def new_key():
    return {"Idempotency-Key": str(uuid4())}


def audited(stack, user):
    query = "SELECT actor_id, record_ids::text[] FROM audit WHERE owner_id = %s AND action = %s"
    return stack.sql(query, user.id, "getRequisiteSnapshot")


def only_template(user):
    (template,) = succeeded(user.get("/requisite-templates"))["items"]
    return template


def test_a_snapshot_holds_the_templates_requisites_in_the_clear(stack, investor, crm):
    fields = passport_fields()
    passport = investor.add_passport(**fields)
    investor.add_passport()
    template = investor.add_template(None, [passport["id"]], contacts={"phone": "+79001234567"})

    response = crm.snapshot(investor.id, template["id"])

    snapshot = response.json()
    assert (response.status_code, response.headers["Cache-Control"]) == (200, "no-store")
    assert snapshot == snapshot | {
        "templateId": template["id"],
        "templateVersion": 1,
        "ownerUserId": investor.id,
        "verificationStatus": "NotVerified",
        "contacts": {"email": "specimen@example.com", "phone": "+79001234567", "address": None},
    }
    person = succeeded(investor.get(f"/persons/{investor.self_id}"))
    shared = "id version relation lastName firstName middleName birthDate citizenshipIsoCode2"
    shared += " sex birthPlace registrationAddress"
    assert snapshot["person"] == {name: person[name] for name in shared.split()} | {
        "isVerified": False
    }
    (document,) = snapshot["documents"]
    assert fields.items() <= document["fields"].items()
    for name in "id", "type", "countryIsoCode2", "expiresAt", "isExpired":
        assert document[name] == passport[name]
    ((actor, records),) = audited(stack, investor)
    assert actor == "crm"
    assert {snapshot["snapshotId"], person["id"], passport["id"]} <= set(records)


def test_only_self_borrows_the_accounts_contacts(investor, crm):
    template = investor.add_template(investor.add_person()["id"])
    assert not any(succeeded(crm.snapshot(investor.id, template["id"]))["contacts"].values())


def test_each_issue_counts_a_usage_and_keeps_the_version(investor, crm, template_id):
    first, second = (succeeded(crm.snapshot(investor.id, template_id)) for _ in range(2))

    template = only_template(investor)
    assert first["snapshotId"] != second["snapshotId"]
    assert (template["usageCount"], template["version"]) == (2, 1)
    assert template["lastUsedAt"]


def test_a_repeat_is_audited_returns_the_same_and_counts_none(stack, investor, crm, template_id):
    key = new_key()

    def issue(_=None):
        return succeeded(crm.snapshot(investor.id, template_id, headers=key))

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(issue, range(4))
    succeeded(investor.patch(f"/persons/{investor.self_id}", {"lastName": "Другой"}))

    assert [*others, issue()] == [first] * 4
    assert only_template(investor)["usageCount"] == 1
    assert len(audited(stack, investor)) == 5
    another = crm.snapshot(investor.id, investor.add_template()["id"], headers=key)
    refused(another, 422, "IDEMPOTENCY_KEY_REUSED")


def test_a_blocked_account_gives_no_snapshot_even_on_a_repeat(stack, investor, crm, template_id):
    key = new_key()
    succeeded(crm.snapshot(investor.id, template_id, headers=key))
    stack.publish(user_blocked(investor.id, 2))
    assert investor.profile()["status"] != "Active"

    for headers in key, {}:
        refused(crm.snapshot(investor.id, template_id, headers=headers), 403, "BLOCKED")
    assert len(audited(stack, investor)) == 1


def test_an_archived_template_is_neither_listed_nor_given(investor, crm, template_id):
    kept = investor.add_template()
    succeeded(investor.post(f"/requisite-templates/{template_id}/archive"))

    refused(crm.snapshot(investor.id, template_id), 404, "RECORD_NOT_FOUND")
    (listed,) = succeeded(crm.get(f"/users/{investor.id}/requisite-templates"))["items"]
    version = only_template(investor)["version"]
    assert listed == {
        "id": kept["id"],
        "personId": kept["personId"],
        "isDefault": True,
        "version": version,
    }


def test_a_person_with_no_name_is_incomplete(stack, crm):
    user = stack.new_investor(LastName="", FirstName=None, MiddleName=None)
    refused(crm.snapshot(user.id, user.add_template()["id"]), 409, "PERSON_INCOMPLETE")
    assert only_template(user)["usageCount"] == 0


def test_a_snapshot_needs_its_audit_record_but_no_worker(new_stack):
    stack = new_stack()
    user = stack.new_investor()
    template_id = user.add_template()["id"]

    with stack.without_worker():
        snapshot = succeeded(stack.crm().snapshot(user.id, template_id, headers=new_key()))
    assert snapshot["person"]["lastName"] == "Образцов"

    stack.sql("ALTER TABLE audit ADD CONSTRAINT broken CHECK (false) NOT VALID")
    response = stack.crm().snapshot(user.id, template_id)
    refused(response, 500, "INTERNAL_ERROR")
    assert len(audited(stack, user)) == only_template(user)["usageCount"] == 1
