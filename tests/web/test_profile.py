"""The profile, its settings, and the guards on an account."""

import pytest

from manage.local.identity import user_blocked, user_upserted
from tests.support.clients import succeeded
from tests.support.problems import invalid_fields, refused

CAPABILITIES = (
    "editContacts",
    "editSelfName",
    "managePersons",
    "manageRequisites",
    "submitVerification",
)
CHILD = {"relation": "Child", "firstName": "Проба"}


def test_a_profile_shows_what_identity_said(stack):
    user = stack.new_investor(LastName="Образцов-Пробный", Phone="8 (900) 000")
    response = user.get("/me")

    expected = {
        "id": user.id,
        "userType": "Investor",
        "status": "Active",
        "contactsManagedBy": "Self",
        "lastName": "Образцов-Пробный",
        "firstName": "Образец",
        "middleName": "Образцович",
        "email": "specimen@example.com",
        "phone": "8 (900) 000",
        "verificationStatus": "NotVerified",
        "capabilities": dict.fromkeys(CAPABILITIES, True),
    }
    assert {name: response.json()[name] for name in expected} == expected
    assert response.headers["Cache-Control"] == "no-store"
    assert response.headers["ETag"] == f'"{response.json()["version"]}"'
    (person,) = succeeded(user.get("/persons"))["items"]
    assert (person["id"], person["relation"]) == (response.json()["selfPersonId"], "Self")
    assert person["lastName"] == "Образцов-Пробный"


def test_settings_are_tidied_merged_and_cleared(investor):
    succeeded(investor.patch("/me/settings", {"locale": "ru_ru", "timezone": "asia/almaty"}))
    profile = investor.profile()
    assert (profile["locale"], profile["timezone"]) == ("ru-RU", "Asia/Almaty")

    profile = succeeded(investor.patch("/me/settings", {"locale": None}))
    assert (profile["locale"], profile["timezone"]) == (None, "Asia/Almaty")


def test_unknown_settings_are_refused(investor):
    response = investor.patch("/me/settings", {"locale": "zz-!", "timezone": "Europe"})
    assert invalid_fields(response) == {"locale", "timezone"}
    assert invalid_fields(investor.patch("/me/settings", {"email": "a@example.com"}))


def test_until_identity_announces_a_user_there_is_no_profile(stack):
    user = stack.user()
    for response in (
        user.get("/me"),
        user.get("/persons"),
        user.patch("/me/settings", {"locale": "en"}),
        user.post("/persons", CHILD),
    ):
        refused(response, 404, "NOT_FOUND")
        assert int(response.headers["Retry-After"]) > 0
    assert succeeded(user.get("/countries"))["items"]


@pytest.mark.parametrize("kind", ["Agent", "Employee", "Auditor"])
def test_only_an_investor_has_persons_and_templates(stack, kind):
    user = stack.new_investor(UserType=kind)
    profile = succeeded(user.patch("/me/settings", {"locale": "en"}))

    assert profile["selfPersonId"] is None
    assert not any(profile["capabilities"][name] for name in CAPABILITIES[1:])
    for response in (
        user.get("/persons"),
        user.post("/persons", CHILD),
        user.get("/requisite-templates"),
    ):
        refused(response, 403, "USER_TYPE_NOT_ALLOWED")


@pytest.mark.parametrize("status", ["Blocked", "Suspended"])
def test_any_status_but_active_leaves_only_the_profile(stack, status):
    user = stack.new_investor(Status=status)

    assert not any(user.profile()["capabilities"].values())
    for response in (
        user.get("/persons"),
        user.get("/countries"),
        user.post("/persons", CHILD),
        user.patch("/me/settings", {"locale": "en"}),
    ):
        refused(response, 403, "BLOCKED")


def test_a_block_holds_until_a_newer_upsert(stack, investor):
    stack.publish(user_blocked(investor.id, 2))
    refused(investor.get("/persons"), 403, "BLOCKED")

    stack.publish(user_upserted(investor.id, 3))
    succeeded(investor.get("/persons"))


def test_a_name_managed_elsewhere_follows_identity_alone(stack):
    user = stack.new_investor(ContactsManagedBy="Crm")
    me = f"/persons/{user.self_id}"
    offered = user.profile()["capabilities"]
    assert {name for name in CAPABILITIES if not offered[name]} == {"editContacts", "editSelfName"}

    for change in {"lastName": "Пробный"}, {"middleName": None}:
        refused(user.patch(me, change), 403, "MANAGED_EXTERNALLY")
    succeeded(user.patch(me, {"lastName": "Образцов", "birthDate": "1990-01-01"}))
    succeeded(user.patch(f"/persons/{user.add_person()['id']}", {"lastName": "Пробная"}))

    stack.publish(user_upserted(user.id, 2, ContactsManagedBy="Crm", LastName="Новый"))
    assert user.get(me).json()["lastName"] == "Новый"


def test_a_name_managed_elsewhere_cannot_be_changed_by_making_self_anew(stack):
    user = stack.new_investor(ContactsManagedBy="Crm")
    succeeded(user.post(f"/persons/{user.self_id}/archive"))

    response = user.post("/persons", {"relation": "Self", "lastName": "Другой"})
    refused(response, 403, "MANAGED_EXTERNALLY")


def test_contacts_managed_elsewhere_cannot_come_through_a_template(stack):
    user = stack.new_investor(ContactsManagedBy="Crm")
    email = {"email": "other@example.com"}
    own = user.add_template(contacts={"address": "Улица Образцов, 1"})
    spouses = user.add_template(user.add_person()["id"], contacts=email)

    new = {"name": "Свой", "personId": user.self_id, "contacts": {"phone": "+79001234567"}}
    for response in (
        user.post("/requisite-templates", new),
        user.patch(f"/requisite-templates/{own['id']}", {"contacts": email}),
        user.patch(f"/requisite-templates/{spouses['id']}", {"personId": user.self_id}),
    ):
        refused(response, 403, "MANAGED_EXTERNALLY")


def test_identity_does_not_overwrite_a_name_that_the_user_manages(stack, investor):
    stack.publish(user_upserted(investor.id, 2, LastName="Новый"))
    assert investor.profile()["lastName"] == "Новый"

    assert succeeded(investor.get(f"/persons/{investor.self_id}"))["lastName"] == "Образцов"


@pytest.mark.parametrize(("language", "name"), [("en", "Germany"), ("ru-RU", "Германия")])
def test_countries_are_named_in_the_callers_language(stack, language, name):
    response = stack.user().get("/countries", headers={"Accept-Language": language})
    names = {country["isoCode2"]: country["name"] for country in succeeded(response)["items"]}
    assert names["DE"] == name
