"""Documents, from what is typed to what the owner and the CRM get back."""

import re

import pytest

from contracts.document_types import DOCUMENT_TYPES
from infra.countries import country_id
from tests.support.clients import passport_fields, succeeded
from tests.support.problems import invalid_fields, refused

DATES = {"issuedAt": "2020-02-03", "expiresAt": "2130-02-03"}
INN = "770098765448"
# type: its fields in normal form, its country, and whether the client must name the country
SAMPLES = {
    "PassportRu": (passport_fields(number="123456"), "RU", False),
    "PassportBy": (
        {"number": "MP1234567", "personalNumber": "3010190A001PB5"} | DATES,
        "BY",
        False,
    ),
    "PassportKz": ({"number": "N12345678", "iin": "900101300017"} | DATES, "KZ", False),
    "PassportCis": ({"number": "AK0123456"} | DATES, "AM", True),
    "PassportForeign": ({"number": "C01X00T47"} | DATES, "DE", True),
    "Inn": ({"number": INN}, "RU", False),
    "Snils": ({"number": "11223344595"}, "RU", False),
    "BirthCertificateRu": (
        {"series": "IV-МЮ", "number": "123456", "issuedAt": "1990-02-03"},
        "RU",
        False,
    ),
    "MarriageCertificateRu": (
        {"series": "II-МЮ", "number": "123456", "issuedAt": "2015-02-03", "recordNumber": "77"},
        "RU",
        False,
    ),
    "ResidencePermitRu": ({"series": "82", "number": "1234567"} | DATES, "RU", False),
    "PowerOfAttorney": ({"number": "77/123-Н/456"} | DATES, None, False),
    "Custom": ({"title": "Справка", "number": "XY123456", "extra": {"Зал": "Синий"}}, None, False),
}


@pytest.fixture
def person_id(investor):
    return investor.add_person()["id"]


@pytest.fixture
def documents(person_id):
    return f"/persons/{person_id}/documents"


@pytest.fixture
def stored(investor, person_id, crm):
    """A document's values, as the CRM gets them."""

    def read(document):
        template = investor.add_template(person_id, [document["id"]])
        (given,) = succeeded(crm.snapshot(investor.id, template["id"]))["documents"]
        return {name: value for name, value in given["fields"].items() if value is not None}

    return read


def passport(**fields):
    return {"type": "PassportRu", "fields": passport_fields(**fields)}


@pytest.mark.parametrize("kind", DOCUMENT_TYPES)
def test_every_type_is_kept_whole_and_shown_masked(investor, documents, stored, kind):
    fields, country, is_named = SAMPLES[kind]
    new = {"type": kind, "fields": fields}
    if is_named:
        assert invalid_fields(investor.post(documents, new)) == {"countryId"}
        new["countryId"] = str(country_id(country))

    response = investor.post(documents, new)

    document = succeeded(response)
    assert response.status_code == 201
    assert (document["type"], document["countryIsoCode2"]) == (kind, country)
    assert (document["personVersion"], document["scans"]) == (2, [])
    assert set(document["filledFields"]) == set(fields)
    assert document["numberMask"].lstrip("*") == fields["number"][-4:]
    assert fields["number"] not in response.text
    assert fields.get("issuedAt", "1990") not in document.values()
    assert succeeded(investor.get(documents))["items"] == [document]
    assert stored(document) == fields
    refused(investor.post(documents, new), 409, "DOCUMENT_DUPLICATE")


def test_a_mask_never_shows_more_than_half(investor, person_id):
    for number, shown in ("7", ""), ("123", "3"), ("12345", "45"), ("1234567890123", "0123"):
        document = investor.add_document(person_id, "Custom", title="Пропуск", number=number)
        assert document["numberMask"].lstrip("*") == shown


def test_typed_input_is_the_same_document_as_clean_input(investor, person_id, documents, stored):
    typed = {
        "number": "\u200e45 00 №123\u00a0456",
        "issuedAt": "15.01.2015",
        "issuedBy": " Отдел\n образцов ",
        "divisionCode": "770–001",
    }
    assert (
        stored(investor.add_document(person_id, "PassportRu", **typed)) == SAMPLES["PassportRu"][0]
    )
    refused(investor.post(documents, passport(number="123456")), 409, "DOCUMENT_DUPLICATE")


def test_a_duplicate_is_an_active_document_of_the_same_account(stack, investor, person_id):
    inn = {"type": "Inn", "fields": {"number": INN}}
    first = investor.add_document(person_id, "Inn", number=INN)
    mine = f"/persons/{investor.self_id}/documents"
    refused(investor.post(mine, inn), 409, "DOCUMENT_DUPLICATE")

    stranger = stack.new_investor()
    stranger.add_document(stranger.self_id, "Inn", number=INN)

    succeeded(investor.post(f"/persons/{person_id}/documents/{first['id']}/archive"))
    succeeded(investor.post(mine, inn))


def test_a_patch_cannot_make_a_duplicate(investor, person_id, documents):
    investor.add_passport(person_id, number="123456")
    other = f"{documents}/{investor.add_passport(person_id)['id']}"
    refused(investor.patch(other, {"fields": {"number": "123456"}}), 409, "DOCUMENT_DUPLICATE")


def test_a_patch_merges_fields_and_names_those_that_changed(investor, person_id, documents, stored):
    fields = passport_fields(birthPlace="Образцово")
    path = f"{documents}/{investor.add_document(person_id, 'PassportRu', **fields)['id']}"
    changes = {"series": "45 00", "issuedBy": "Другой отдел", "birthPlace": None}

    changed = succeeded(investor.patch(path, {"fields": changes}))

    assert set(changed["changedFields"]) == {"issuedBy", "birthPlace"}
    del fields["birthPlace"]
    assert stored(changed) == fields | {"issuedBy": "Другой отдел"}
    assert invalid_fields(investor.patch(path, {"fields": {"number": None}})) == {"fields.number"}
    assert invalid_fields(investor.patch(path, {"type": "Inn"})) == {"type"}


def test_an_issue_date_is_held_to_the_birth_date_whichever_is_edited(
    investor, person_id, documents
):
    early = {"title": "Справка", "issuedAt": "1989-12-31"}
    response = investor.post(documents, {"type": "Custom", "fields": early})
    assert invalid_fields(response) == {"fields.issuedAt"}

    document = investor.add_document(person_id, "Custom", title="Справка", issuedAt="1990-01-01")
    response = investor.patch(f"{documents}/{document['id']}", {"fields": early})
    assert invalid_fields(response) == {"fields.issuedAt"}
    response = investor.patch(f"/persons/{person_id}", {"birthDate": "1990-01-02"})
    assert invalid_fields(response) == {"birthDate"}


def test_a_russian_passport_follows_its_holders_age(investor, person_id, documents):
    assert invalid_fields(investor.post(documents, passport(issuedAt="2003-12-31")))
    document = investor.add_passport(person_id, issuedAt="2004-01-01")
    assert (document["expiresAt"], document["isExpired"]) == ("2010-04-01", True)

    person = f"/persons/{person_id}"
    assert invalid_fields(investor.patch(person, {"birthDate": "1990-01-02"})) == {"birthDate"}
    succeeded(investor.patch(person, {"birthDate": "1950-01-01"}))
    (document,) = succeeded(investor.get(documents))["items"]
    assert (document["expiresAt"], document["isExpired"]) == (None, False)


def test_a_replacement_takes_the_old_documents_place_in_one_change(investor, person_id, documents):
    old = investor.add_passport(person_id)
    inn = investor.add_document(person_id, "Inn", number=INN)
    investor.add_template(person_id, [old["id"], inn["id"]])
    untouched = investor.add_template(person_id, [inn["id"]])

    new = succeeded(investor.post(documents, passport() | {"replacesDocumentId": old["id"]}))

    assert new["personVersion"] == inn["personVersion"] + 1
    assert succeeded(investor.get(f"/persons/{person_id}"))["documentsCount"] == 2
    listed = succeeded(investor.get(f"{documents}?includeArchived=true"))["items"]
    assert [each["id"] for each in listed if each["status"] == "Archived"] == [old["id"]]
    first, second = succeeded(investor.get("/requisite-templates"))["items"]
    assert (first["documentIds"], first["version"]) == ([new["id"], inn["id"]], 2)
    assert second == untouched


def test_a_refused_replacement_leaves_the_old_document(investor, person_id, documents):
    old = investor.add_passport(person_id)
    selfs = investor.add_passport(number="123456")

    twin = passport(number="123456") | {"replacesDocumentId": old["id"]}
    refused(investor.post(documents, twin), 409, "DOCUMENT_DUPLICATE")
    misplaced = passport() | {"replacesDocumentId": selfs["id"]}
    refused(investor.post(documents, misplaced), 404, "RECORD_NOT_FOUND")
    assert succeeded(investor.get(documents))["items"] == [old]


def test_an_archived_document_is_out_of_lists_and_not_edited(investor, person_id, documents):
    path = f"{documents}/{investor.add_passport(person_id)['id']}"
    succeeded(investor.post(f"{path}/archive"))

    assert succeeded(investor.get(documents))["items"] == []
    refused(investor.patch(path, {"fields": {"issuedBy": "Отдел"}}), 409, "DOCUMENT_ARCHIVED")
    refused(investor.post(f"{path}/archive"), 409, "DOCUMENT_ARCHIVED")


def test_a_person_has_twenty_documents_and_two_hundred_with_the_archived(
    investor, person_id, documents
):
    *_, last = [investor.add_document(person_id, "Custom", title="Справка") for _ in range(20)]
    refused(investor.post(documents, passport()), 409, "LIMIT_REACHED")

    for _ in range(180):
        last = succeeded(investor.post(documents, passport() | {"replacesDocumentId": last["id"]}))
    response = investor.post(documents, passport() | {"replacesDocumentId": last["id"]})
    refused(response, 409, "LIMIT_REACHED")


@pytest.mark.parametrize(
    ("accepted", "word"),
    [("", "compan"), ("de", "compan"), ("ru-RU,en;q=0.8", "[а-я]"), ("ru;q=0.2, en", "compan")],
)
def test_an_error_tells_the_cause_in_the_callers_language(investor, documents, accepted, word):
    company = {"type": "Inn", "fields": {"number": "7707083893"}}
    response = investor.post(documents, company, headers={"Accept-Language": accepted})

    (error,) = refused(response, 422, "VALIDATION_FAILED")["errors"]
    assert error["field"] == "fields.number"
    assert re.search(word, error["message"])
    assert "7707083893" not in response.text


def test_every_bad_field_is_named_at_once(investor, documents):
    bad = passport(series="45", divisionCode="7", issuedAt="2199-01-01", issuedBy=None)
    named = {f"fields.{name}" for name in ("series", "divisionCode", "issuedAt", "issuedBy")}
    assert invalid_fields(investor.post(documents, bad)) == named
    assert invalid_fields(investor.post(documents, {"type": "Visa", "fields": {}})) == {"type"}
