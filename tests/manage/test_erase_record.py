"""`erase --document` and `--template`."""

from uuid import uuid4

import pytest

from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.full_account import fill_account
from tests.support.restores import ERASURES_TOPIC
from tests.support.subjects import erase, export, recoverable, stored_files


def marks_of(account, *names):
    return {account.marks[name] for name in names}


@pytest.mark.parametrize("is_archived", [False, True])
def test_a_document_goes_with_its_scan_and_its_event_is_an_edit(stack, is_archived):
    account = fill_account(stack)
    user, part = account.user, account.spouse
    person = f"/persons/{part.person_id}"
    template = part.template_id
    if is_archived:
        succeeded(user.patch(f"/requisite-templates/{template}", {"documentIds": []}))
        succeeded(user.post(f"{person}/documents/{part.passport_id}/archive"))
    version = succeeded(user.get(person))["version"]

    erase(stack, account.id, "--document", part.passport_id)

    stack.tick()
    gone = marks_of(account, "spouse_issuer", "spouse_file_name", "spouse_scan")
    assert recoverable(stack, account.marks.values()) == set(account.marks.values()) - gone
    assert stored_files(stack, account.id) == {account.own.file_id}
    event = stack.read(key=part.person_id)[-1].payload
    assert (event["Version"], event["Status"], event["DocumentsCount"]) == (
        version + 1,
        "Active",
        0,
    )
    assert succeeded(stack.crm().snapshot(user.id, template))["documents"] == []
    assert user.profile()["verificationStatus"] == "Verified"
    assert not stack.read(ERASURES_TOPIC, account.id)


@pytest.mark.parametrize("choice", ["keep", "erase"])
def test_a_reviewed_document_ends_its_approval_and_needs_a_choice(stack, choice):
    account = fill_account(stack)
    options = "--document", account.own.passport_id
    assert "Choose --kyc" in erase(stack, account.id, *options, check=False).stderr

    erase(stack, account.id, *options, "--kyc", choice)

    stack.tick()
    shown = marks_of(account, "issuer", "scan")
    assert recoverable(stack, shown) == (shown if choice == "keep" else set())
    assert account.user.profile()["verificationStatus"] == "Outdated"
    kyc.submitted(account.user, number="999999")


def test_a_draft_only_loses_the_document(stack, investor):
    draft = kyc.drafted(investor)

    erase(stack, investor.id, "--document", draft.passport_id)

    assert (draft.current()["status"], draft.current()["documentIds"]) == ("Draft", [])


def test_a_template_goes_and_another_becomes_the_default(stack):
    account = fill_account(stack)

    for _ in range(2):
        erase(stack, account.id, "--template", account.own.template_id)

    gone = marks_of(account, "template", "address")
    assert recoverable(stack, account.marks.values()) == set(account.marks.values()) - gone
    (left,) = succeeded(account.user.get("/requisite-templates"))["items"]
    assert (left["id"], left["isDefault"]) == (account.spouse.template_id, True)
    erasures = export(stack, account.id).data["erasures"]
    assert [each["recordId"] for each in erasures] == [account.own.template_id] * 2


def test_an_id_of_another_kind_or_account_erases_nothing(stack, investor):
    template, foreign = investor.add_template()["id"], stack.new_investor().add_template()["id"]

    for option, record in ("--document", template), ("--template", foreign):
        assert "RECORD_NOT_FOUND" in erase(stack, investor.id, option, record, check=False).stderr
    both = erase(stack, investor.id, "--template", template, "--person", uuid4(), check=False)

    assert "only one of" in both.stderr
    assert not stack.sql("SELECT 1 FROM erasure WHERE owner_id = %s", investor.id)
