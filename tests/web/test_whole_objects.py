"""A form may send back the whole object that it read."""

import pytest

from contracts.access import Permission
from contracts.document_types import DOCUMENT_TYPES
from manage.local.identity import user_upserted
from tests.contracts.support import example
from tests.support.clients import CONSENT, succeeded
from tests.support.problems import invalid_fields, refused
from tests.support.world import attach
from web.app import ROUTES

TEMPLATES = "/requisite-templates"
CONTACTS = {"email": "specimen@example.com", "phone": "+79001234567", "address": "Образцово"}


def settings(user):
    return "/me/settings", user.profile, {"locale": "en"}


def person(user):
    country = succeeded(user.get("/countries"))["items"][0]["id"]
    spouse = user.add_person(citizenshipCountryId=country, sex="Female")["id"]
    path = f"/persons/{spouse}"
    user.add_passport(spouse)
    succeeded(user.post(f"{path}/consent", CONSENT))
    return path, lambda: last(user, "/persons?include=documents"), {"firstName": "Другая"}


def document(user):
    documents = f"/persons/{user.self_id}/documents"
    path = f"{documents}/{user.add_passport()['id']}"
    attach(user, path)
    return path, lambda: last(user, documents), {"fields": {"birthPlace": "Образцово"}}


def template(user):
    agent = {"personId": user.self_id, "documentIds": [user.add_passport()["id"]]}
    made = user.add_template(
        user.add_person()["id"], contacts=CONTACTS, representative=agent | {"basis": "Attorney"}
    )
    return f"{TEMPLATES}/{made['id']}", lambda: last(user, TEMPLATES), {"name": "Другой"}


def draft(user):
    chosen = {"documentIds": [user.add_passport()["id"]]}
    path = f"/verification-requests/{succeeded(user.post('/verification-requests', chosen))['id']}"
    return path, lambda: last(user, "/verification-requests"), {"documentIds": []}


RECORDS = [settings, person, document, template, draft]
every_record = pytest.mark.parametrize("make", RECORDS)


def last(user, path):
    return succeeded(user.get(path))["items"][-1]


def version(record):
    return record.get("version") or record["personVersion"]


def custom(user, **fields):
    fields = {"title": "Справка", "number": "АБ 12345678", "expiresAt": "2035-01-01"} | fields
    made = user.add_document(user.self_id, "Custom", **fields)
    return f"/persons/{user.self_id}/documents/{made['id']}", made


def test_every_patch_is_tried_here():
    assert len([route for route in ROUTES if route.method == "PATCH"]) == len(RECORDS)


@every_record
def test_an_object_that_comes_back_unchanged_changes_nothing(investor, make):
    path, read, _ = make(investor)
    before = read()

    answer = succeeded(investor.patch(path, before))
    succeeded(investor.patch(path, answer))

    assert read() == before


@every_record
def test_an_edit_within_the_whole_object_is_made(investor, make):
    path, read, edit = make(investor)
    before = read()

    succeeded(investor.patch(path, before | edit))

    assert version(read()) == version(before) + 1
    assert edit.items() <= read().items() or "birthPlace" in read()["filledFields"]


@every_record
def test_what_only_the_service_sets_is_ignored_whatever_it_says(investor, make):
    path, read, _ = make(investor)
    before = read()
    forged = {"id": investor.id, "status": "Approved", "version": 99, "personVersion": 99}
    forged |= {"verificationStatus": "Verified", "usageCount": 7, "consent": None, "scans": []}

    succeeded(investor.patch(path, before | {key: forged[key] for key in forged.keys() & before}))

    assert read() == before


@every_record
def test_a_field_that_we_do_not_know_is_still_refused(investor, make):
    path, read, _ = make(investor)

    for unknown in "nickname", "returned":
        assert invalid_fields(investor.patch(path, read() | {unknown: {}})) == {"body"}


def test_a_creation_takes_nothing_that_the_service_sets(investor):
    new = {"relation": "Child", "firstName": "Проба", "status": "Archived"}

    assert invalid_fields(investor.post("/persons", new)) == {"status"}


@pytest.mark.parametrize("key", ["lastName", "firstName", "middleName", "email", "phone"])
def test_a_changed_name_or_contact_in_the_settings_is_refused_not_lost(investor, key):
    before = investor.profile()

    answer = investor.patch("/me/settings", before | {key: "Другое", "locale": "en"})

    assert invalid_fields(answer) == {key}
    assert investor.profile() == before


def test_a_changed_type_or_selfhood_is_refused(investor):
    path, made = custom(investor)
    me = last(investor, "/persons")

    assert invalid_fields(investor.patch(path, made | {"type": "Inn"})) == {"type"}
    changed = me | {"relation": "Child"}
    assert invalid_fields(investor.patch(f"/persons/{me['id']}", changed)) == {"relation"}


@pytest.mark.parametrize(
    ("key", "field", "new"),
    [
        ("title", "title", "Выписка"),
        ("expiresAt", "expiresAt", "2036-01-01"),
        ("numberMask", "number", "87654321"),
    ],
)
def test_a_documents_own_value_is_changed_in_fields_and_refused_outside(investor, key, field, new):
    path, made = custom(investor)

    assert invalid_fields(investor.patch(path, made | {key: new})) == {key}
    both = made | {key: new, "fields": {field: new}}
    assert succeeded(investor.patch(path, both))["changedFields"] == [field]


def test_a_title_and_an_expiry_that_the_service_works_out_may_be_stale(investor):
    path, read, edit = document(investor)
    stale = read()
    succeeded(investor.patch("/me/settings", {"locale": "en"}))
    succeeded(investor.patch(f"/persons/{investor.self_id}", {"birthDate": "1991-02-02"}))

    changed = succeeded(investor.patch(path, stale | edit))

    assert changed["title"] != stale["title"]
    assert changed["expiresAt"] != stale["expiresAt"]


def test_a_repeat_gets_its_first_answer_though_a_fixed_field_has_moved_on(investor):
    path, made = custom(investor)
    body, key = made | {"fields": {"issuedBy": "Отдел"}}, {"Idempotency-Key": "k"}
    first = succeeded(investor.patch(path, body, headers=key))
    succeeded(investor.patch(path, {"fields": {"title": "Выписка"}}))

    assert succeeded(investor.patch(path, body, headers=key)) == first
    stale = {"If-Match": f'"{made["personVersion"]}"'}
    refused(investor.patch(path, body, headers=stale), 412, "VERSION_CONFLICT")


@pytest.mark.parametrize("kind", DOCUMENT_TYPES)
def test_the_mask_in_place_of_the_number_keeps_the_number(investor, kind):
    new = {"type": kind, "fields": example(kind)}
    if DOCUMENT_TYPES[kind].needs_country:
        new["countryId"] = succeeded(investor.get("/countries"))["items"][0]["id"]
    documents = f"/persons/{investor.self_id}/documents"
    made = succeeded(investor.post(documents, new))

    body = made | {"fields": {"number": made["numberMask"]}}
    kept = succeeded(investor.patch(f"{documents}/{made['id']}", body))

    assert kept == made | {"changedFields": []}


def test_a_mask_that_was_typed_over_is_not_stored_as_a_number(investor):
    path, made = custom(investor)

    answer = investor.patch(path, {"fields": {"number": made["numberMask"][:-1] + "0"}})

    assert invalid_fields(answer) == {"fields.number"}


def test_the_mask_does_not_confirm_a_document_under_a_new_name(investor):
    spouse = investor.add_person()["id"]
    passport = investor.add_passport(spouse)
    investor.add_template(spouse, [passport["id"]])
    succeeded(investor.patch(f"/persons/{spouse}", {"lastName": "Другая"}))

    path = f"/persons/{spouse}/documents/{passport['id']}"
    succeeded(investor.patch(path, {"fields": {"number": passport["numberMask"]}}))

    codes = [warning["code"] for warning in last(investor, TEMPLATES)["warnings"]]
    assert "NameChangedSinceDocument" in codes


def test_contacts_that_only_come_back_need_no_permission(stack, investor):
    path, read, edit = template(investor)
    user = stack.user(investor.id, permissions=[Permission.REQUISITES_MANAGE])

    assert succeeded(user.patch(path, read() | edit))["contacts"] == CONTACTS
    for contacts in None, CONTACTS | {"phone": None}, CONTACTS | {"address": "Другое"}:
        refused(user.patch(path, read() | {"contacts": contacts}), 403, "FORBIDDEN")


def test_contacts_that_identity_has_since_taken_over_may_come_back(stack, investor):
    made = investor.add_template(contacts=CONTACTS)
    path = f"{TEMPLATES}/{made['id']}"
    stack.publish(user_upserted(investor.id, version=2, ContactsManagedBy="Crm"))

    moved = CONTACTS | {"address": "Другое"}
    assert succeeded(investor.patch(path, made | {"contacts": moved}))["contacts"] == moved
    other = {"contacts": moved | {"phone": "+79007654321"}}
    refused(investor.patch(path, made | other), 403, "MANAGED_EXTERNALLY")
