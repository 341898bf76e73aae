"""A status that was set in SQL does not make anyone `Verified`."""

import pytest

from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.commands import logged


def told_everywhere(stack, application):
    user, crm = application.user, stack.crm()
    template = user.add_template(document_ids=[application.passport_id])["id"]
    snapshot = succeeded(crm.snapshot(user.id, template))
    parts = snapshot["person"], *snapshot["documents"]
    return {
        user.profile()["verificationStatus"],
        succeeded(user.get("/verification"))["status"],
        succeeded(crm.get(f"/users/{user.id}/verification-status"))["status"],
        succeeded(stack.staff("care").get(f"/users/{user.id}"))["verificationStatus"],
        snapshot["verificationStatus"],
        snapshot["ownerVerificationStatus"],
        *("Verified" if each["isVerified"] else "NotVerified" for each in parts),
    }


def test_a_real_approval_is_told(stack, investor, reviewer):
    approval = kyc.approved(kyc.submitted(investor), reviewer)

    assert told_everywhere(stack, approval) == {"Verified"}


@pytest.mark.parametrize("forges_request", [False, True])
@pytest.mark.parametrize("state", ["draft", "submitted", "rejected", "outdated"])
def test_a_forged_one_is_not(stack, investor, reviewer, state, forges_request):
    application = kyc.drafted(investor) if state == "draft" else kyc.submitted(investor)
    if state == "rejected":
        kyc.rejected(application, reviewer)
    if state == "outdated":  # and then the data is as it was reviewed again
        kyc.approved(application, reviewer)
        for name in "Пробников", succeeded(investor.get(application.person_path))["lastName"]:
            succeeded(investor.patch(application.person_path, {"lastName": name}))
    stack.sql("UPDATE profile SET verification_status = 'Verified' WHERE id = %s", investor.id)
    if forges_request:
        stack.sql(
            """UPDATE verification SET status = 'Approved', completed_at = now(),
                outdated_at = NULL, is_decision_sealed = false WHERE id = %s""",
            application.id,
        )

    stack.tick()  # the job that seals the decisions of release 0.1.0 is not taken in

    assert told_everywhere(stack, application) == {"NotVerified"}
    assert logged(stack, "status not vouched for", account_id=investor.id)


def test_damage_does_not_hide_an_edit_that_was_made_while_the_approval_was_hidden(
    stack, investor, reviewer, crm
):
    approval = kyc.approved(kyc.submitted(investor), reviewer)
    set_status = "UPDATE verification SET status = %s WHERE id = %s"
    stack.sql(set_status, "Revoked", approval.id)
    succeeded(investor.patch(approval.person_path, {"lastName": "Пробников"}))
    stack.sql(set_status, "Approved", approval.id)
    stack.sql("UPDATE profile SET verification_status = 'Verified' WHERE id = %s", investor.id)

    stack.sql("UPDATE person SET details = details || 'x' WHERE id = %s", approval.person_id)

    told = succeeded(crm.get(f"/users/{investor.id}/verification-status"))
    assert told["status"] == "NotVerified"
