"""Passports are one family, whatever type they are entered under."""

import pytest

from infra.countries import country_id
from tests.contracts.support import example
from tests.support import kyc
from tests.support.clients import passport_fields, succeeded
from tests.support.problems import refused

ANY_COUNTRY = ["PassportCis", "PassportForeign"]


def enter(user, kind, country, number, person_id=None):
    new = {"type": kind, "countryId": str(country_id(country))}
    new["fields"] = {"number": number, "issuedAt": "2020-01-15"}
    return user.post(f"/persons/{person_id or user.self_id}/documents", new)


def causes(response):
    errors = refused(response, 422, "VALIDATION_FAILED")["errors"]
    return [(each["field"], each["code"]) for each in errors]


@pytest.mark.parametrize("kind", ANY_COUNTRY)
@pytest.mark.parametrize("number", ["4500123456", "45 00 № 123456"])
def test_a_russian_internal_passport_is_refused_under_another_type(investor, kind, number):
    assert causes(enter(investor, kind, "RU", number)) == [("type", "WrongType")]
    succeeded(enter(investor, kind, "AM", number))


def test_an_edit_cannot_make_one_either(investor):
    documents = f"/persons/{investor.self_id}/documents"
    for country, number, change in (
        ("AM", "4500123456", {"countryId": str(country_id("RU"))}),
        ("RU", "750123456", {"fields": {"number": "4500123456"}}),
    ):
        passport = succeeded(enter(investor, "PassportForeign", country, number))
        assert causes(investor.patch(f"{documents}/{passport['id']}", change)) == [
            ("type", "WrongType")
        ]


def test_a_russian_international_passport_is_titled_as_one(investor):
    russian = succeeded(enter(investor, "PassportForeign", "RU", "75 0123456"))
    other = succeeded(enter(investor, "PassportForeign", "AM", "75 0123456"))

    assert russian["title"] == "Загранпаспорт гражданина РФ"
    assert other["title"] == "Иностранный паспорт"


@pytest.mark.parametrize("kind", ANY_COUNTRY)
@pytest.mark.parametrize(("own_kind", "country"), [("PassportBy", "BY"), ("PassportKz", "KZ")])
def test_the_same_country_and_number_is_a_duplicate_under_any_type(stack, kind, own_kind, country):
    fields, first, second = example(own_kind), stack.new_investor(), stack.new_investor()
    first.add_document(first.self_id, own_kind, **fields)
    succeeded(enter(second, kind, country, fields["number"]))

    again = enter(first, kind, country, fields["number"], first.add_person()["id"])
    refused(again, 409, "DOCUMENT_DUPLICATE")
    again = second.post(
        f"/persons/{second.self_id}/documents", {"type": own_kind, "fields": fields}
    )
    refused(again, 409, "DOCUMENT_DUPLICATE")


def test_the_reviewer_counts_other_accounts_under_any_type(stack, investor, reviewer):
    succeeded(enter(stack.new_investor(), "PassportCis", "UZ", "FA7654321"))
    succeeded(enter(stack.new_investor(), "PassportCis", "TJ", "FA7654321"))
    shared = succeeded(enter(investor, "PassportForeign", "UZ", "FA7654321"))["id"]
    application = kyc.taken(kyc.submitted(investor, shared), reviewer)

    documents = succeeded(reviewer.get(f"{application.path}/snapshot"))["documents"]

    assert [each["otherAccounts"] for each in documents] == [0, 1]


def test_a_russian_passports_expiry_is_unknown_without_a_birth_date(investor, crm):
    person = f"/persons/{investor.self_id}"
    fields = passport_fields(issuedAt="1999-05-05")
    passport = investor.add_document(investor.self_id, "PassportRu", **fields)
    licence = investor.add_document(investor.self_id, "Custom", title="Licence")
    template = investor.add_template(document_ids=[passport["id"], licence["id"]])

    def told():
        own = succeeded(investor.get(f"{person}/documents"))["items"]
        given = succeeded(crm.snapshot(investor.id, template["id"]))["documents"]
        return [each["isExpired"] for each in own + given]

    assert told() == [None, False] * 2
    succeeded(investor.patch(person, {"birthDate": "1980-01-01"}))
    assert told() == [True, False] * 2
    succeeded(investor.patch(person, {"birthDate": "1950-01-01"}))  # so it never expires
    assert told() == [False, False] * 2


@pytest.mark.parametrize("kind", ANY_COUNTRY)
def test_the_expiry_of_a_passport_entered_without_one_is_unknown(investor, kind):
    passport = succeeded(enter(investor, kind, "AM", "AB0000001"))
    path = f"/persons/{investor.self_id}/documents/{passport['id']}"

    dated = succeeded(investor.patch(path, {"fields": {"expiresAt": "2030-01-15"}}))

    assert (passport["isExpired"], dated["isExpired"]) == (None, False)
