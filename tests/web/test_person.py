"""Persons and their invariants."""

from datetime import datetime, timedelta
from uuid import uuid4

import pytest

from contracts.kit.clock import today
from infra.countries import country_id
from tests.support.clients import succeeded
from tests.support.problems import invalid_fields, refused

CHILD = {"relation": "Child", "firstName": "Проба"}


def ids(response):
    return [item["id"] for item in succeeded(response)["items"]]


def test_a_person_is_created_as_typed_and_read_back(investor):
    typed = {
        "relation": "Spouse",
        "lastName": " Образцова–Пробная\u200b ",
        "firstName": "Анна\u00a0 Мария",
        "birthDate": "05.03.1990",
        "citizenshipCountryId": str(country_id("KZ")),
    }
    response = investor.post("/persons", typed)

    person = response.json()
    assert (response.status_code, response.headers["ETag"]) == (201, '"1"')
    assert person == person | {
        "lastName": "Образцова-Пробная",
        "firstName": "Анна Мария",
        "middleName": None,
        "birthDate": "1990-03-05",
        "citizenshipIsoCode2": "KZ",
        "status": "Active",
        "documentsCount": 0,
        "version": 1,
    }
    assert datetime.fromisoformat(person["createdAt"]).utcoffset() == timedelta(0)
    assert succeeded(investor.get(f"/persons/{person['id']}")) == person


def test_a_patch_changes_what_it_names_and_null_clears(investor):
    before = investor.add_person(citizenshipCountryId=str(country_id("DE")))
    changes = {"middleName": "Образцовна", "birthDate": None, "citizenshipCountryId": None}

    after = succeeded(investor.patch(f"/persons/{before['id']}", changes))

    stamps = {"version": 2, "updatedAt": after["updatedAt"]}
    assert after == before | changes | stamps | {"citizenshipIsoCode2": None}
    assert after["updatedAt"] > before["updatedAt"]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("relation", None),
        ("relation", "Cousin"),
        ("lastName", "Образцов2"),
        ("lastName", "я" * 101),
        ("middleName", 7),
        ("birthDate", "1899-12-31"),
        ("birthDate", "1990-02-30"),
        ("birthDate", "2020-W01-1"),
        ("citizenshipCountryId", "RU"),
    ],
)
def test_a_bad_value_is_refused_by_its_field(investor, field, value):
    assert invalid_fields(investor.post("/persons", CHILD | {field: value})) == {field}


def test_a_birth_date_lies_between_1900_and_today(investor):
    for day in "1900-01-01", str(today()):
        assert investor.add_person(birthDate=day)["birthDate"] == day
    unborn = CHILD | {"birthDate": str(today() + timedelta(1))}
    assert invalid_fields(investor.post("/persons", unborn)) == {"birthDate"}


def test_a_person_keeps_a_last_or_a_first_name(investor):
    assert invalid_fields(investor.post("/persons", {"relation": "Child", "lastName": " "}))
    path = f"/persons/{investor.add_person()['id']}"

    succeeded(investor.patch(path, {"lastName": None}))
    assert invalid_fields(investor.patch(path, {"firstName": None}))


def test_there_is_one_active_self_on_create_and_on_restore(investor):
    first = investor.self_id
    refused(investor.post("/persons", CHILD | {"relation": "Self"}), 409, "SELF_EXISTS")

    succeeded(investor.post(f"/persons/{first}/archive"))
    assert investor.self_id is None
    second = investor.add_person(relation="Self")

    assert investor.self_id == second["id"]
    refused(investor.post(f"/persons/{first}/restore"), 409, "SELF_EXISTS")


def test_an_archived_person_can_only_be_read_and_restored(investor):
    person_id = investor.add_person()["id"]
    path = f"/persons/{person_id}"
    refused(investor.post(f"{path}/restore"), 409, "PERSON_NOT_ARCHIVED")

    assert succeeded(investor.post(f"{path}/archive"))["status"] == "Archived"
    assert ids(investor.get("/persons")) == [investor.self_id]
    assert person_id in ids(investor.get("/persons?includeArchived=true"))
    for response in (
        investor.patch(path, {"firstName": "Другая"}),
        investor.post(f"{path}/archive"),
        investor.post(f"{path}/documents", {"type": "Custom", "fields": {"title": "Справка"}}),
    ):
        refused(response, 409, "PERSON_ARCHIVED")

    restored = succeeded(investor.post(f"{path}/restore"))
    assert (restored["status"], restored["version"]) == ("Active", 3)


def test_what_an_active_template_uses_is_not_archived(investor):
    person_id = investor.add_person()["id"]
    document_id = investor.add_passport(person_id)["id"]
    template_id = investor.add_template(person_id, [document_id])["id"]
    paths = f"/persons/{person_id}/documents/{document_id}/archive", f"/persons/{person_id}/archive"

    for path in paths:
        assert refused(investor.post(path), 409, "USED_IN_TEMPLATE")["templateIds"] == [template_id]

    succeeded(investor.post(f"/requisite-templates/{template_id}/archive"))
    for path in paths:
        assert succeeded(investor.post(path))["status"] == "Archived"


def test_twenty_persons_may_be_active(investor):
    *_, last = [investor.add_person() for _ in range(19)]
    refused(investor.post("/persons", CHILD), 409, "LIMIT_REACHED")

    succeeded(investor.post(f"/persons/{last['id']}/archive"))
    investor.add_person()
    refused(investor.post(f"/persons/{last['id']}/restore"), 409, "LIMIT_REACHED")


def test_two_hundred_persons_fit_with_the_archived(investor):
    for _ in range(199):
        last = succeeded(investor.post(f"/persons/{investor.add_person()['id']}/archive"))

    refused(investor.post("/persons", CHILD), 409, "LIMIT_REACHED")
    succeeded(investor.post(f"/persons/{last['id']}/restore"))


def test_a_country_must_be_in_the_handbook(investor):
    unknown = {"citizenshipCountryId": str(uuid4())}
    refused(investor.post("/persons", CHILD | unknown), 422, "COUNTRY_UNKNOWN")
    refused(investor.patch(f"/persons/{investor.self_id}", unknown), 422, "COUNTRY_UNKNOWN")


def test_a_missing_person_and_a_malformed_id_are_not_found(investor):
    for person_id in uuid4(), "self", "%00":
        refused(investor.get(f"/persons/{person_id}"), 404, "RECORD_NOT_FOUND")
