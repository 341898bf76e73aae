"""`Verified` means that a reviewer saw exactly this data."""

from datetime import date, timedelta

import pytest

from actors.jobs.reminder import remind
from infra.countries import country_id
from manage.local.identity import user_upserted
from tests.contracts.support import example
from tests.support import kyc
from tests.support.clients import BIRTH_DATE, passport_fields, succeeded
from tests.support.inprocess import run_job
from tests.support.problems import refused
from tests.support.scans import scans_path, upload_scan

VERIFIED, OUTDATED = ("Verified", "Approved"), ("Outdated", "Outdated")


def change_person(**fields):
    return lambda it: it.user.patch(it.person_path, fields)


def change_passport(**fields):
    return lambda it: it.user.patch(it.passport_path, {"fields": fields})


def set_citizenship(it):
    country = succeeded(it.user.get("/countries"))["items"][0]
    return it.user.patch(it.person_path, {"citizenshipCountryId": country["id"]})


def replace_passport(it):
    new = {"type": "PassportRu", "fields": passport_fields(), "replacesDocumentId": it.passport_id}
    return it.user.post(f"{it.person_path}/documents", new)


CHANGES = {
    "last name": change_person(lastName="Пробников"),
    "first name": change_person(firstName="Пробник"),
    "middle name": change_person(middleName=None),
    "birth date": change_person(birthDate="1990-01-02"),
    "citizenship": set_citizenship,
    "passport number": change_passport(number="000777"),
    "passport issuer": change_passport(issuedBy="Другой отдел"),
    "passport replaced": replace_passport,
    "passport archived": lambda it: it.user.post(f"{it.passport_path}/archive"),
    "person archived": lambda it: it.user.post(f"{it.person_path}/archive"),
}


def tell(stack, user, **fields):
    """Have identity change the user."""
    stack.publish(user_upserted(user.id, 2, **fields))
    assert stack.sql("SELECT identity_version FROM profile WHERE id = %s", user.id) == [(2,)]


def add_kazakh_passport(user, number, expires_at):
    fields = {"iin": "900101300007", "issuedAt": "2020-01-15", "expiresAt": str(expires_at)}
    passport = user.add_document(user.self_id, "PassportKz", number=number, **fields)
    upload_scan(user, user.self_id, passport["id"])
    return passport["id"]


def submit(user, *document_ids):
    succeeded(user.patch(f"/persons/{user.self_id}", {"birthDate": BIRTH_DATE}))
    draft = succeeded(user.post(kyc.REQUESTS, {"documentIds": document_ids}))
    succeeded(user.post(f"{kyc.REQUESTS}/{draft['id']}/submit"))
    return kyc.Application(user, draft["id"], user.self_id, document_ids[0], None)


def test_data_under_review_is_not_changed_until_the_request_is_revoked(investor, reviewer):
    application = kyc.submitted(investor)
    scans = scans_path(application.person_id, application.passport_id)
    upload = {"fileName": "back", "contentType": "image/png", "size": 9}
    scan_changes = [
        lambda it: it.user.delete(f"{scans}/{it.file_id}"),
        lambda it: it.user.post(f"{scans}/uploads", upload),
    ]

    for next_move, caller in (("take", reviewer), ("revoke", investor)):
        for change in [*CHANGES.values(), *scan_changes]:
            refused(change(application), 409, "VERIFICATION_IN_PROGRESS")
        succeeded(caller.post(f"{application.path}/{next_move}"))

    for change in [*scan_changes, CHANGES["last name"], CHANGES["passport number"]]:
        succeeded(change(application))


def test_the_rest_of_the_account_stays_editable_under_review(investor):
    application = kyc.submitted(investor)

    spare = investor.add_document(application.person_id, "Custom", title="Licence")
    succeeded(investor.post(f"{application.person_path}/documents/{spare['id']}/archive"))
    succeeded(investor.patch(f"/persons/{investor.add_person()['id']}", {"lastName": "Пробная"}))
    investor.add_template(document_ids=[application.passport_id])

    assert application.statuses() == ("Pending", "Submitted")


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_to_what_was_reviewed_outdates_it(stack, investor, reviewer, change):
    application = kyc.approved(kyc.submitted(investor), reviewer)
    approved = application.current()

    succeeded(CHANGES[change](application))

    assert application.statuses() == OUTDATED
    request, events = application.current(), kyc.announced(stack, investor)
    assert request["outdatedReason"] == (
        "DocumentChanged" if "passport" in change else "PersonChanged"
    )
    assert (approved["outdatedAt"], request["completedAt"]) == (None, approved["completedAt"])
    assert request["completedAt"] < request["outdatedAt"] == events[-1]["CompletedAt"]
    assert [event.get("Status") for event in events] == [None, "Approved", "Outdated"]


def test_a_reviewed_document_that_is_no_passport_counts_too(investor, reviewer, care):
    licence = investor.add_document(investor.self_id, "Custom", title="Licence")["id"]
    application = kyc.approved(kyc.submitted(investor, licence), reviewer)

    changes = {"fields": {"extra": {"Class": "B"}}}
    succeeded(investor.patch(f"{application.person_path}/documents/{licence}", changes))

    assert application.statuses() == OUTDATED
    cause, effect = succeeded(care.get(f"/users/{investor.id}/audit?limit=2"))["items"]
    assert (cause["action"], effect["action"]) == ("updatePersonDocument", "outdateVerification")
    assert cause["fields"] == ["fields"]  # "extra" would tell the document's type
    assert (effect["recordIds"], effect["traceId"]) == ([application.id], cause["traceId"])


def test_undoing_the_change_does_not_bring_the_approval_back(investor, reviewer):
    application = kyc.approved(kyc.submitted(investor), reviewer)

    succeeded(investor.post(f"{application.person_path}/archive"))
    succeeded(investor.post(f"{application.person_path}/restore"))

    assert application.statuses() == OUTDATED


def test_nothing_else_outdates_an_approval(stack, investor, reviewer):
    application = kyc.approved(kyc.submitted(investor), reviewer)
    person_id, passport_id = application.person_id, application.passport_id
    before = application.current()

    succeeded(change_person(lastName=" Образцов ", birthDate="01.01.1990")(application))
    succeeded(change_passport(series="45 00", divisionCode="770001")(application))
    refused(change_passport(series="45")(application), 422, "VALIDATION_FAILED")
    spare = f"{application.person_path}/documents/{investor.add_passport()['id']}"
    succeeded(investor.patch(spare, {"fields": {"issuedBy": "Другой отдел"}}))
    succeeded(
        change_passport(birthPlace="Образцово", registrationAddress="Пробная, 1")(application)
    )
    succeeded(change_passport(registrationAddress="Пробная, 2")(application))
    succeeded(investor.post(f"{spare}/archive"))
    upload_scan(investor, person_id, passport_id)
    succeeded(investor.delete(f"{scans_path(person_id, passport_id)}/{application.file_id}"))
    succeeded(investor.post(f"/persons/{investor.add_person()['id']}/archive"))
    investor.add_template(document_ids=[passport_id])
    succeeded(investor.patch("/me/settings", {"locale": "en"}))
    tell(stack, investor, LastName="Пробников")  # this account names its Self by itself

    assert (application.statuses(), application.current()) == (VERIFIED, before)


def test_naming_the_country_that_a_passport_implies_outdates_nothing(investor, reviewer):
    application = kyc.approved(kyc.submitted(investor), reviewer)
    countries = succeeded(investor.get("/countries"))["items"]
    (russia,) = [each["id"] for each in countries if each["isoCode2"] == "RU"]

    for chosen in (russia, None):
        succeeded(investor.patch(application.passport_path, {"countryId": chosen}))
        assert application.statuses() == VERIFIED


def test_an_empty_citizenship_may_be_filled_only_from_the_reviewed_passport(stack, reviewer):
    def statuses(first, *then):
        user = stack.new_investor()
        person = f"/persons/{user.self_id}"
        succeeded(user.patch(person, {"citizenshipCountryId": first and str(country_id(first))}))
        typed = user.add_document(user.self_id, "PassportBy", **example("PassportBy"))  # no scan
        application = kyc.approved(kyc.submitted(user, typed["id"]), reviewer)
        for code in then:
            succeeded(user.patch(person, {"citizenshipCountryId": code and str(country_id(code))}))
        return application.statuses()

    assert statuses(None, "RU") == statuses(None, "RU", None) == VERIFIED
    assert statuses(None, "BY") == statuses(None, "RU", "BY") == OUTDATED
    assert statuses("BY", "RU") == statuses("RU", None) == OUTDATED


SPELLINGS = [
    ("Д'Образцов", "Д’Образцов", VERIFIED),
    ("Дʼобразцов", "Д`образцов", VERIFIED),
    ("Gʻulomov", "G‘ulomov", VERIFIED),
    ("Образцов-Пробный", "Образцов – Пробный", VERIFIED),
    ("де Образцов", " де\u00a0 Образцов\u200b", VERIFIED),
    ("Пробный", "Пробныи\u0306", VERIFIED),
    ("Пробный", "Пробныи", OUTDATED),
    ("Д'Образцов", "ДОбразцов", OUTDATED),
    ("Образцов-Пробный", "Образцов Пробный", OUTDATED),
]


@pytest.mark.parametrize(("first", "then", "statuses"), SPELLINGS)
@pytest.mark.parametrize("managed_by", ["Self", "External"])
def test_another_spelling_is_the_same_name(stack, reviewer, managed_by, first, then, statuses):
    user = stack.new_investor(LastName=first, ContactsManagedBy=managed_by)
    application = kyc.approved(kyc.submitted(user), reviewer)

    if managed_by == "Self":
        succeeded(change_person(lastName=then)(application))
    else:
        tell(stack, user, LastName=then, ContactsManagedBy=managed_by)

    assert application.statuses() == statuses


def test_two_names_that_cannot_be_tidied_are_not_the_same(stack, reviewer):
    marks, managed = "\u0301" * 40, {"ContactsManagedBy": "External"}
    user = stack.new_investor(LastName=f"Образцов{marks}", **managed)
    application = kyc.approved(kyc.submitted(user), reviewer)

    tell(stack, user, LastName=f"Пробников{marks}", **managed)

    assert application.statuses() == OUTDATED


@pytest.mark.parametrize("managed_by", ["Self", "External"])
def test_sending_back_an_untidy_name_from_identity_changes_nothing(stack, reviewer, managed_by):
    sent = {"LastName": "Образцов–Пробный ", "MiddleName": "", "ContactsManagedBy": managed_by}
    user = stack.new_investor(**sent)
    application = kyc.approved(kyc.submitted(user), reviewer)
    person = succeeded(user.get(application.person_path))
    form = {name: person[name] for name in ("lastName", "firstName", "middleName", "birthDate")}

    assert succeeded(user.patch(application.person_path, form)) == person
    tell(stack, user, **sent | {"MiddleName": None})

    assert application.statuses() == VERIFIED


@pytest.mark.parametrize("moves", [[], ["take"], ["take", "approve"]])
def test_a_rename_in_identity_outdates_a_managed_account(stack, reviewer, moves):
    user = stack.new_investor(ContactsManagedBy="External")
    application = kyc.submitted(user)
    for move in moves:
        succeeded(reviewer.post(f"{application.path}/{move}"))

    tell(stack, user, ContactsManagedBy="External", LastName="Пробников")

    assert application.statuses() == OUTDATED
    assert succeeded(user.get(application.person_path))["lastName"] == "Пробников"
    assert kyc.announced(stack, user)[-1]["Status"] == "Outdated"
    refused(reviewer.post(f"{application.path}/approve"), 409, "VERIFICATION_INVALID_STATE")


@pytest.mark.parametrize("change", [{"Phone": "+79000000001"}, {"Status": "Blocked"}])
def test_other_news_from_identity_outdates_nothing(stack, reviewer, change):
    user = stack.new_investor(ContactsManagedBy="External")
    kyc.approved(kyc.submitted(user), reviewer)

    tell(stack, user, ContactsManagedBy="External", **change)

    assert user.profile()["verificationStatus"] == "Verified"


def test_an_approval_lasts_through_the_last_day_of_the_last_reviewed_passport(new_stack):
    stack = new_stack()
    user = stack.new_investor()
    first, last = date(2090, 3, 1), date(2091, 3, 1)
    reviewed = [add_kazakh_passport(user, f"N0000{day.year}", day) for day in (first, last)]
    add_kazakh_passport(user, "N00000003", date(2095, 3, 1))  # no reviewer sees this one
    application = kyc.approved(submit(user, *reviewed), stack.staff("reviewer"))

    def statuses_on(day):
        with stack.on_day(day):
            run_job(remind, stack.services)
        return application.statuses()

    assert statuses_on(first + timedelta(1)) == VERIFIED
    assert statuses_on(last) == VERIFIED
    assert statuses_on(last + timedelta(1)) == OUTDATED
    assert statuses_on(last + timedelta(2)) == OUTDATED
    assert application.current()["outdatedReason"] == "DocumentExpired"
    events = kyc.announced(stack, user)
    assert [event.get("Status") for event in events] == [None, "Approved", "Outdated"]
