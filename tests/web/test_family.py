"""The values and documents that a contract needs of a family."""

import pytest

from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.family import MARRIAGE, adult, child
from tests.support.problems import invalid_fields, refused
from tests.support.subjects import export

SHARED = {
    "MarriageCertificateRu": MARRIAGE,
    "PowerOfAttorney": {"number": "77/1-н/77-2026-1-1", "issuedAt": "2026-06-01"},
    "Custom": {"title": "Брачный договор", "number": "1"},
}


def test_the_new_values_are_tidied_shown_exported_and_cleared(stack, investor):
    typed = {"sex": " female ", "birthPlace": " г.\u00a0Образцов", "registrationAddress": "а,\n б"}
    clean = {"sex": "Female", "birthPlace": "г. Образцов", "registrationAddress": "а, б"}

    person = investor.add_person(**typed)

    assert person.items() >= clean.items()
    (exported,) = export(stack, investor.id, "--person", person["id"]).data["persons"]
    assert exported.items() >= clean.items()
    cleared = succeeded(investor.patch(f"/persons/{person['id']}", dict.fromkeys(clean, " ")))
    assert [cleared[name] for name in clean] == [None] * 3


def test_a_snapshot_falls_back_to_the_passport_that_it_holds(investor, crm):
    wife = adult(investor, registrationAddress=None)
    places = {"birthPlace": "из паспорта", "registrationAddress": "из паспорта"}
    passport = investor.add_passport(wife.id, **places)["id"]

    told = [
        succeeded(crm.snapshot(investor.id, template))["person"]
        for template in (wife.template(passport), wife.template())
    ]

    assert [each["birthPlace"] for each in told] == ["г. Образцов"] * 2
    assert [each["registrationAddress"] for each in told] == ["из паспорта", None]


def test_they_are_outside_an_approval_and_the_reviewer_gets_none(stack, investor, reviewer):
    values = {"sex": "Male", "birthPlace": "Пробинск", "registrationAddress": "Пробинск"}
    succeeded(investor.patch(f"/persons/{investor.self_id}", values))
    application = kyc.taken(kyc.submitted(investor), reviewer)
    assert "Пробинск" not in str(succeeded(reviewer.get(f"{application.path}/snapshot")))
    succeeded(reviewer.post(f"{application.path}/approve"))

    succeeded(investor.patch(application.person_path, dict.fromkeys(values)))

    assert application.statuses() == ("Verified", "Approved")


def test_a_relation_changes_but_not_to_or_from_self(stack, investor):
    wife = adult(investor)

    assert wife.change(relation="other")["relation"] == "Other"

    assert stack.read(key=wife.id)[-1].payload["Relation"] == "Other"
    for person_id, relation in (wife.id, "Self"), (investor.self_id, "Spouse"):
        answer = investor.patch(f"/persons/{person_id}", {"relation": relation})
        assert invalid_fields(answer) == {"relation"}


@pytest.mark.parametrize("kind", SHARED)
def test_a_shared_document_stands_once_on_each_person(investor, kind):
    wife, other = adult(investor), adult(investor)
    wife.add(kind, **SHARED[kind])
    succeeded(investor.post(f"{wife.path}/archive"))
    other.add(kind, **SHARED[kind])
    succeeded(investor.post(f"{wife.path}/restore"))
    investor.add_document(investor.self_id, kind, **SHARED[kind])

    again = investor.post(f"{wife.path}/documents", {"type": kind, "fields": SHARED[kind]})

    refused(again, 409, "DOCUMENT_DUPLICATE")


def test_two_investors_who_are_married_are_no_warning_to_a_reviewer(stack, investor, reviewer):
    wife = stack.new_investor()
    wife.add_document(wife.self_id, "MarriageCertificateRu", **MARRIAGE)
    own = investor.add_document(investor.self_id, "MarriageCertificateRu", **MARRIAGE)["id"]
    application = kyc.taken(kyc.submitted(investor, own), reviewer)

    assert succeeded(reviewer.get(f"{application.path}/snapshot"))["warnings"] == []


def test_a_birth_certificate_names_the_record_and_the_parents(investor, crm):
    daughter = child(investor)
    typed = {"recordNumber": "№ 1102 0977", "mother": " Образцова  Проба", "father": "Образцов–Ли"}
    path = f"{daughter.path}/documents/{daughter.document_ids[0]}"

    succeeded(investor.patch(path, {"fields": typed}))

    fields = succeeded(crm.snapshot(investor.id, daughter.template()))["documents"][0]["fields"]
    assert [fields[name] for name in typed] == ["11020977", "Образцова Проба", "Образцов-Ли"]


def test_an_export_has_the_name_that_a_document_was_entered_under(stack, investor):
    wife = adult(investor)

    wife.change(lastName="Пробникова")

    (exported,) = export(stack, investor.id, "--person", wife.id).data["persons"]
    assert exported["formerNames"] == ["Образцова Проба"]


def test_each_kind_of_reading_says_whose_data_it_was(stack, investor, care, reviewer):
    wife, own = adult(investor), investor.self_id
    application = kyc.taken(kyc.submitted(investor), reviewer)

    succeeded(reviewer.get(f"{application.path}/snapshot"))
    succeeded(care.get(f"/users/{investor.id}"))
    export(stack, investor.id, "--person", wife.id)

    log = succeeded(investor.get("/me/access-log"))["items"]
    assert [each["personIds"] for each in log] == [[wife.id], [own, wife.id], [own]]
