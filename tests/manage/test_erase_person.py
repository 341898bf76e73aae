"""Erasing one person, while the rest of the account lives on."""

from manage.local.identity import user_upserted
from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.full_account import SNAPSHOT_KEY, fill_account, new_mark
from tests.support.problems import refused
from tests.support.scans import download_scan
from tests.support.subjects import cells_of, erase, planned, recoverable, stored_files


def repeat_snapshot(crm, account, part):
    key = {"Idempotency-Key": f"{SNAPSHOT_KEY}/{part.template_id}"}
    return crm.snapshot(account.id, part.template_id, headers=key)


def listed(user, path):
    return succeeded(user.get(f"{path}?includeArchived=true"))["items"]


def test_a_spouse_goes_whole_and_nothing_else_does(stack, crm, care):
    account = fill_account(stack)
    user, own, spouse, title = account.user, account.own, account.spouse, new_mark()
    custom = user.add_document(spouse.person_id, "Custom", title=title)
    succeeded(user.post(f"/persons/{spouse.person_id}/documents/{custom['id']}/archive"))
    before = set(cells_of(stack, account.id))

    output = erase(stack, account.id, "--person", spouse.person_id).stdout

    counts = planned(output)
    assert [counts[kind] for kind in ("profile", "persons", "documents", "scans")] == [0, 1, 2, 1]
    assert spouse.snapshot["snapshotId"] in output
    assert own.snapshot["snapshotId"] not in output
    stack.tick()
    assert stored_files(stack, account.id) == {own.file_id}
    others = {mark for name, mark in account.marks.items() if not name.startswith("spouse")}
    ids = [spouse.person_id, spouse.passport_id, spouse.file_id, spouse.template_id, custom["id"]]
    after = set(cells_of(stack, account.id))

    def is_hers(cell):
        return cell.row_id in ids or any(each.encode() in cell.clear for each in ids)

    assert recoverable(stack, [title, *account.marks.values()]) == others
    assert before - after == set(filter(is_hers, before))

    refused(user.get(f"/persons/{spouse.person_id}"), 404, "RECORD_NOT_FOUND")
    refused(user.post(f"/persons/{spouse.person_id}/restore"), 404, "RECORD_NOT_FOUND")
    refused(repeat_snapshot(crm, account, spouse), 410, "ERASED")
    refused(crm.snapshot(account.id, spouse.template_id), 404, "RECORD_NOT_FOUND")
    assert stack.read(key=spouse.person_id)[-1].payload["Status"] == "Archived"

    assert [person["id"] for person in listed(user, "/persons")] == [own.person_id]
    assert len(succeeded(care.get(f"/users/{account.id}"))["persons"]) == 1
    assert succeeded(repeat_snapshot(crm, account, own)) == own.snapshot
    assert download_scan(user, own.person_id, own.passport_id, own.file_id).status_code == 200
    assert account.approved.statuses() == ("Verified", "Approved")
    user.add_passport(user.add_person()["id"], number=spouse.passport_number)


def test_self_goes_with_its_verification_and_the_default_template_passes_on(stack, crm):
    account = fill_account(stack)
    user, own, spouse = account.user, account.own, account.spouse

    erase(stack, account.id, "--person", own.person_id, "--kyc", "erase")

    stack.tick()
    assert stored_files(stack, account.id) == {spouse.file_id}
    of_identity = ("last_name", "email", "dead_letter")
    left = {
        mark for name, mark in account.marks.items() if name.startswith(("spouse", *of_identity))
    }
    assert recoverable(stack, account.marks.values()) == left
    assert account.approved.statuses() == ("Outdated", "Outdated")
    assert kyc.announced(stack, user)[-1]["Status"] == "Outdated"
    refused(account.reviewer.get(f"{account.approved.path}/snapshot"), 403, "REVIEW_NOT_ASSIGNED")
    [heir] = listed(user, "/requisite-templates")
    assert (heir["id"], heir["isDefault"]) == (spouse.template_id, True)
    assert succeeded(repeat_snapshot(crm, account, spouse)) == spouse.snapshot

    stack.publish(user_upserted(account.id, 2, LastName="Новиков"))
    assert user.profile()["lastName"] == "Новиков"
    assert user.self_id is None
    user.add_person(relation="Self")
    assert kyc.submitted(user).statuses() == ("Pending", "Submitted")


def test_a_kept_request_is_closed_to_the_reviewer_who_has_just_decided_it(
    stack, investor, reviewer
):
    mark = new_mark()
    application = kyc.approved(kyc.submitted(investor, issuedBy=mark), reviewer)
    succeeded(reviewer.get(f"{application.path}/snapshot"))
    erase(stack, investor.id, "--person", application.person_id, "--kyc", "keep")
    refused(reviewer.get(f"{application.path}/snapshot"), 403, "REVIEW_NOT_ASSIGNED")
    holders = {cell.table for cell in cells_of(stack, investor.id) if mark.encode() in cell.clear}
    assert holders == {"verification"}


def test_erasing_a_former_self_leaves_the_new_ones_draft(stack, investor):
    former = investor.self_id
    succeeded(investor.post(f"/persons/{former}/archive"))
    investor.add_person(relation="Self")
    application = kyc.drafted(investor)
    erase(stack, investor.id, "--person", former)
    assert application.statuses() == ("NotVerified", "Draft")
    succeeded(investor.post(f"{application.path}/submit"))


def test_a_snapshot_stays_with_its_person_when_the_template_passes_to_another(stack, investor, crm):
    template, key = investor.add_template(), {"Idempotency-Key": new_mark()}
    first = succeeded(crm.snapshot(investor.id, template["id"], headers=key))
    spouse_id = investor.add_person()["id"]
    succeeded(investor.patch(f"/requisite-templates/{template['id']}", {"personId": spouse_id}))
    assert first["snapshotId"] not in erase(stack, investor.id, "--person", spouse_id).stdout
    assert succeeded(crm.snapshot(investor.id, template["id"], headers=key)) == first
