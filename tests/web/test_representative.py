"""Whoever signs for a template's person is protected as that person is."""

import pytest

from tests.support import kyc
from tests.support.clients import passport_fields, succeeded
from tests.support.family import adult, child
from tests.support.problems import invalid_fields, refused
from tests.support.subjects import cells_of, erase, export


@pytest.fixture
def mother(investor):
    return adult(investor)


@pytest.fixture
def daughter(investor):
    return child(investor)


@pytest.fixture
def template(mother, daughter):
    return daughter.template(representative=mother.acting("Adopter"))


def changed(user, template, **values):
    return user.patch(f"/requisite-templates/{template}", values)


def test_the_snapshot_holds_them_with_their_documents(investor, crm, mother, template):
    told = succeeded(crm.snapshot(investor.id, template))["representative"]

    assert (told["basis"], told["role"]) == ("Adopter", "Signs")
    assert (told["person"]["id"], told["person"]["sex"]) == (mother.id, "Female")
    assert [each["id"] for each in told["documents"]] == mother.document_ids
    assert told["documents"][0]["fields"]["series"] == "4500"


def test_a_verified_parent_is_vouched_for_and_the_child_is_not(investor, reviewer, crm, daughter):
    approval = kyc.approved(kyc.submitted(investor), reviewer)
    father = {"personId": approval.person_id, "documentIds": [approval.passport_id]}
    template = daughter.template(representative=father | {"basis": "parent"})

    snapshot = succeeded(crm.snapshot(investor.id, template))

    marks = [
        [each["isVerified"] for each in (party["person"], *party["documents"])]
        for party in (snapshot, snapshot["representative"])
    ]
    assert marks == [[False] * 3, [True] * 2]
    assert snapshot["verificationStatus"] == "NotVerified"
    assert snapshot["ownerVerificationStatus"] == "Verified"


def test_only_another_active_adult_of_the_account_may_be_one(stack, investor, mother, template):
    archived = investor.add_person()["id"]
    succeeded(investor.post(f"/persons/{archived}/archive"))
    own = succeeded(changed(investor, template))["personId"]

    for person_id in own, child(investor).id, archived, stack.new_investor().self_id:
        answer = changed(investor, template, representative={"personId": person_id})
        assert invalid_fields(answer) == {"representative.personId"}
    answer = changed(investor, template, personId=mother.id, documentIds=[])
    assert answer.json()["errors"][0]["code"] == "SamePerson"


def test_their_documents_must_be_their_own(investor, daughter, template):
    answer = changed(investor, template, representative={"documentIds": daughter.document_ids})

    assert invalid_fields(answer) == {"representative.documentIds"}


def test_a_change_keeps_what_it_does_not_name(investor, mother, template):
    guardian = succeeded(changed(investor, template, representative={"basis": "Guardian"}))
    same = succeeded(changed(investor, template, representative=mother.acting("Guardian")))
    renamed = succeeded(changed(investor, template, name="Дочь"))
    alone = succeeded(changed(investor, template, representative=None))

    assert guardian["representative"] == renamed["representative"] == mother.acting("Guardian")
    assert (guardian["version"], same["version"], alone["representative"]) == (2, 2, None)
    answer = changed(investor, template, representative={"documentIds": []})
    assert invalid_fields(answer) == {"representative.personId", "representative.basis"}


def test_in_use_neither_they_nor_their_documents_are_archived(investor, mother, template):
    paths = [f"{mother.path}/documents/{mother.document_ids[0]}", mother.path]
    for path in paths:
        problem = refused(investor.post(f"{path}/archive"), 409, "USED_IN_TEMPLATE")
        assert problem["templateIds"] == [template]

    succeeded(changed(investor, template, representative=None))

    for path in paths:
        succeeded(investor.post(f"{path}/archive"))


def test_a_renewed_passport_takes_the_old_ones_place(investor, mother, template):
    old, snils = mother.document_ids
    new = {"type": "PassportRu", "fields": passport_fields(), "replacesDocumentId": old}

    new_id = succeeded(investor.post(f"{mother.path}/documents", new))["id"]

    assert succeeded(changed(investor, template))["representative"]["documentIds"] == [
        new_id,
        snils,
    ]


def test_their_disclosure_is_audited_and_in_the_access_log(
    stack, investor, crm, care, mother, daughter, template
):
    succeeded(crm.snapshot(investor.id, template))

    (entry,) = succeeded(investor.get("/me/access-log"))["items"]
    record = succeeded(care.get(f"/users/{investor.id}/audit"))["items"][0]
    assert entry["personIds"] == [daughter.id, mother.id]
    assert {mother.id, *mother.document_ids} <= set(record["recordIds"])
    (disclosure,) = export(stack, investor.id, "--person", mother.id).data["disclosures"]
    assert disclosure["personIds"] == [mother.id]


def test_erasing_them_mends_each_template(stack, investor, crm, mother, daughter, template):
    archived = daughter.template(representative=mother.acting("Adopter"))
    succeeded(investor.post(f"/requisite-templates/{archived}/archive"))
    key = {"Idempotency-Key": template}
    issued = succeeded(crm.snapshot(investor.id, template, headers=key))

    output = erase(stack, investor.id, "--person", mother.id).stdout

    assert issued["snapshotId"] in output
    refused(crm.snapshot(investor.id, template, headers=key), 410, "ERASED")
    assert not any(b"Adopter" in cell.clear for cell in cells_of(stack, investor.id))
    left = succeeded(investor.get("/requisite-templates?includeArchived=true"))["items"]
    assert [(each["representative"], each["version"]) for each in left] == [(None, 2), (None, 3)]
    snapshot = succeeded(crm.snapshot(investor.id, template))
    assert [each["code"] for each in snapshot["warnings"]] == ["RepresentativeMissing"]


def test_erasing_their_document_takes_it_out(stack, investor, crm, mother, template):
    passport, snils = mother.document_ids

    erase(stack, investor.id, "--document", passport)

    told = succeeded(crm.snapshot(investor.id, template))["representative"]
    assert [each["id"] for each in told["documents"]] == [snils]
