"""Untidy values, from forms and from identity, all the way through."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from manage.local.identity import user_upserted
from tests.contracts.support import example
from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.problems import invalid_fields, refused
from tests.support.typing_slips import ANY_TEXT, mistyped, seeded

NAMES = ("lastName", "firstName", "middleName")
LATIN_O = "o"


def form_of(user):
    person = succeeded(user.get(f"/persons/{user.self_id}"))
    return {name: person[name] for name in NAMES}


def announced(stack, **fields):
    user = stack.user()
    stack.publish(user_upserted(user.id, **fields))
    return user


@pytest.mark.parametrize(
    ("typed", "code", "english", "russian"),
    [
        ({"birthDate": "07/08/1984"}, "AmbiguousDate", "DD.MM.YYYY", "ДД.ММ.ГГГГ"),
        ({"birthDate": "00.00.1984"}, "PartialDate", "DD.MM.YYYY", "ДД.ММ.ГГГГ"),
        ({"lastName": "Тестоff"}, "MixedAlphabets", "one alphabet", "одной раскладке"),
        ({"birthPlace": "Образ\x02цов"}, "AmbiguousHyphen", "hyphen", "дефис"),
    ],
)
def test_a_refusal_says_how_to_write_the_value(investor, typed, code, english, russian):
    for language, advice in ("en", english), ("ru", russian):
        headers = {"Accept-Language": language}
        answer = investor.patch(f"/persons/{investor.self_id}", typed, headers=headers)
        [error] = refused(answer, 422, "VALIDATION_FAILED")["errors"]
        assert (error["field"], error["code"]) == (*typed, code)
        assert advice in error["message"]


def test_a_deal_gets_identitys_values_tidied(stack):
    user = announced(
        stack,
        LastName=f"\u200e Пр{LATIN_O}бников\x00 ",
        FirstName="Серге\u0301и\u0306",
        MiddleName="нет",
        Email=" Proba@Example.ORG",
        Phone="8 (900) 123-45-67",
    )

    deal = succeeded(stack.crm().snapshot(user.id, user.add_template()["id"]))

    for shown in deal["person"], user.profile():
        assert [shown[name] for name in NAMES] == ["Пробников", "Сергей", None]
    assert deal["contacts"] == {
        "email": "Proba@example.org",
        "phone": "+79001234567",
        "address": None,
    }


@pytest.mark.parametrize("managed_by", ["Self", "External"])
@pytest.mark.parametrize("name", ["user_4821", "Тестоff", "я" * 150, "ʼ", ".", "a" + "\u0301" * 40])
def test_a_name_that_the_form_would_refuse_does_not_block_it(stack, name, managed_by):
    user = announced(stack, LastName=name, ContactsManagedBy=managed_by)
    path, form = f"/persons/{user.self_id}", form_of(user)

    saved = succeeded(user.patch(path, form | {"birthDate": "07.08.1984"}))

    assert (saved["birthDate"], form_of(user)) == ("1984-08-07", form)
    assert invalid_fields(user.patch(path, form | {"birthDate": "?"})) == {"birthDate"}


def test_only_the_records_own_name_passes_unchecked(stack):
    user = announced(stack, LastName="user_4821")
    own, spouse = (f"/persons/{each}" for each in (user.self_id, user.add_person()["id"]))

    assert invalid_fields(user.patch(spouse, {"lastName": "user_4821"})) == {"lastName"}
    assert invalid_fields(user.patch(own, {"firstName": "user_4821"})) == {"firstName"}
    assert invalid_fields(user.patch(own, {"lastName": "user_4822", "sex": "?"})) == {
        "lastName",
        "sex",
    }
    assert invalid_fields(stack.new_investor().patch(own, {"lastName": "user_4821"})) == {
        "lastName"
    }


def test_another_spelling_of_a_name_under_review_is_no_edit(stack):
    user = announced(stack, LastName="O'Test")
    path = kyc.submitted(user).person_path

    assert succeeded(user.patch(path, {"lastName": "O’Test"}))["lastName"] == "O'Test"
    refused(user.patch(path, {"lastName": "OTest"}), 409, "VERIFICATION_IN_PROGRESS")


def test_identity_respelling_a_name_changes_nothing(stack, reviewer):
    managed = {"ContactsManagedBy": "External", "FirstName": "Алёна", "MiddleName": None}
    user = announced(stack, **managed)
    application = kyc.approved(kyc.submitted(user), reviewer)
    before = succeeded(user.get(application.person_path))

    respelled = {
        "LastName": f"Образц{LATIN_O}\u0301в ",
        "FirstName": "Але\u0308на",
        "MiddleName": "—",
    }
    stack.publish(user_upserted(user.id, 2, **managed | respelled))
    assert succeeded(user.get(application.person_path)) == before
    assert application.statuses() == ("Verified", "Approved")

    stack.publish(user_upserted(user.id, 3, **managed | {"FirstName": "Алина"}))
    assert application.statuses() == ("Outdated", "Outdated")


def test_enums_in_any_case_and_numbers_of_either_type_are_ordinary(stack):
    user = stack.user()
    sent = {"UserType": "INVESTOR", "Status": " active", "ContactsManagedBy": "self"}

    stack.publish(user_upserted(user.id, "9", **sent, Phone=79001234567) | {"Version": "1"})
    stack.publish(user_upserted(user.id, 10.0, **sent, Phone=79001234567, LastName="Иной"))

    profile = user.profile()
    assert [profile[name] for name in ("userType", "status", "contactsManagedBy")] == [
        *("Investor", "Active", "Self")
    ]
    assert (profile["lastName"], profile["phone"]) == ("Иной", "+79001234567")
    assert form_of(user)["lastName"] == "Образцов"
    assert "unusual" not in stack.logs()
    stack.publish(user_upserted(user.id, "11", Status="BLOCKED"))
    refused(user.get("/persons"), 403, "BLOCKED")


def test_no_slip_gives_a_500_and_what_is_saved_can_be_saved_again(investor):
    person = f"/persons/{investor.add_person()['id']}"
    document = investor.add_document(investor.self_id, "PassportBy", **example("PassportBy"))
    passport = f"/persons/{investor.self_id}/documents/{document['id']}"
    usual = {"lastName": "Пробников", "middleName": "Test", "birthDate": "07.08.1984"}

    def slips(values):
        return st.one_of(
            st.fixed_dictionaries({name: mistyped(text) | ANY_TEXT})
            for name, text in values.items()
        )

    @settings(seeded, max_examples=60)
    @given(slips(usual), slips(example("PassportBy")))
    def check(form, fields):
        assert investor.patch(passport, {"fields": fields}).status_code in (200, 422)
        if (answer := investor.patch(person, form)).status_code != 422:
            saved = succeeded(answer)
            assert succeeded(investor.patch(person, {name: saved[name] for name in usual})) == saved

    check()
