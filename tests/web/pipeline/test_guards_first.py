"""Someone who may not call hears that first, however the call is made."""

import pytest

from manage.local.identity import user_upserted
from tests.support.clients import succeeded
from tests.support.problems import refused

CHILD = {"relation": "Child", "firstName": "Проба"}


@pytest.mark.parametrize(
    ("identity", "code"),
    [({"Status": "Blocked"}, "BLOCKED"), ({"UserType": "Agent"}, "USER_TYPE_NOT_ALLOWED")],
)
def test_the_guard_comes_before_validation(stack, identity, code):
    refused(stack.new_investor(**identity).post("/persons", {}), 403, code)


def test_nothing_is_parked_for_a_blocked_user(stack):
    user = stack.new_investor(Status="Blocked")

    refused(user.post("/persons", CHILD, headers={"Prefer": "respond-async"}), 403, "BLOCKED")

    assert not stack.sql("SELECT 1 FROM command WHERE owner_id = %s", user.id)


def test_an_address_can_change_beside_an_email_that_identity_has_taken_over(stack, investor):
    template = investor.add_template(contacts={"email": "specimen@example.org"})
    stack.publish(user_upserted(investor.id, 2, ContactsManagedBy="External"))
    assert investor.profile()["contactsManagedBy"] == "External"
    path = f"/requisite-templates/{template['id']}"

    succeeded(investor.patch(path, {"contacts": {"address": "ул. Пробная, д. 1"}}))
    refused(
        investor.patch(path, {"contacts": {"email": "a@example.org"}}), 403, "MANAGED_EXTERNALLY"
    )
