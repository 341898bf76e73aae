"""What a client draws its forms from: the types of document, the words, the whole family."""

import re
from unittest import mock
from uuid import uuid4

import pytest

from contracts.access import Permission, Role
from contracts.consent import ConsentStatus, Giver
from contracts.deal import Basis, Gap
from contracts.document_types import DOCUMENT_TYPES, DocumentType
from contracts.document_types.wording import Wording
from contracts.fields import PastDate, Text
from contracts.kit.values import Words
from contracts.person import NewPersonSchema, Relation, Sex
from contracts.profile import VerificationStatus
from contracts.verification import OutdatedReason, RejectionCode, RequestStatus
from tests.support.clients import BIRTH_DATE, SELF_SERVICE, passport_fields, succeeded
from tests.support.described import undescribed
from tests.support.problems import invalid_fields, refused
from tests.support.world import attach, furnish
from web.app import ROUTES

ENUMS = {
    "relation": Relation,
    "sex": Sex,
    "basis": Basis,
    "giver": Giver,
    "consentStatus": ConsentStatus,
    "role": Role,
    "verificationStatus": VerificationStatus,
    "requestStatus": RequestStatus,
    "rejectionCode": RejectionCode,
    "rejectionAdvice": RejectionCode,
    "outdatedReason": OutdatedReason,
    "warning": Gap,
    "personField": [field.data_key for field in NewPersonSchema().fields.values()],
}
OF_CARE = ("action", "recordKind", "traceCause")


def spoken(user, path, language):
    return succeeded(user.get(path, headers={"Accept-Language": language}))


def forms(user, language="en"):
    return {each["type"]: each for each in spoken(user, "/document-types", language)["items"]}


def filled(user, form):
    """A new document of the form's examples."""
    new = {"type": form["type"], "fields": {f["name"]: f["example"] for f in form["fields"]}}
    if form["countryRule"] == "Required":
        new["countryId"] = succeeded(user.get("/countries"))["items"][0]["id"]
    return new


def test_every_type_is_listed_from_the_russian_passport_to_any_other_document(investor):
    listed = list(forms(investor))

    assert sorted(listed) == sorted(DOCUMENT_TYPES)
    assert (listed[0], listed[-1]) == ("PassportRu", "Custom")


def test_a_form_says_what_its_fields_take(investor):
    passport = forms(investor, "ru")["PassportRu"]
    series, *_, address = passport.pop("fields")

    assert passport == {
        "numberFields": ["series", "number"],
        "type": "PassportRu",
        "label": "Паспорт гражданина РФ",
        "countryRule": "Fixed",
        "countryIsoCode2": "RU",
        "isPassport": True,
        "provesIdentity": True,
    }
    assert series == {
        "name": "series",
        "label": "Серия",
        "kind": "Digits",
        "required": True,
        "maxLength": None,
        "example": "4509",
        "hint": "4 цифры",
        "isReviewed": True,
    }
    assert address == address | {"kind": "Text", "maxLength": 500, "isReviewed": False}


@pytest.mark.parametrize("language", ["en", "ru"])
@pytest.mark.parametrize("kind", DOCUMENT_TYPES)
def test_a_forms_examples_make_a_valid_document(investor, kind, language):
    form = forms(investor, language)[kind]
    adult = investor.add_person(birthDate=BIRTH_DATE)["id"]

    made = succeeded(investor.post(f"/persons/{adult}/documents", filled(investor, form)))

    assert set(made["filledFields"]) == {each["name"] for each in form["fields"]} - {"extra"}
    assert made["isExpired"] is False


@pytest.mark.parametrize("kind", DOCUMENT_TYPES)
def test_a_form_requires_and_limits_just_what_the_service_does(investor, kind):
    form, path = forms(investor)[kind], f"/persons/{investor.self_id}/documents"
    new, fields = filled(investor, form), form["fields"]

    empty = investor.post(path, new | {"fields": {}})
    assert invalid_fields(empty) == {f"fields.{f['name']}" for f in fields if f["required"]}
    if longest := {f["name"]: "Ж" * f["maxLength"] for f in fields if f["maxLength"]}:
        longer = new["fields"] | {name: text + "Ж" for name, text in longest.items()}
        refusal = investor.post(path, new | {"fields": longer})
        assert invalid_fields(refusal) == {f"fields.{name}" for name in longest}
    countryless = investor.post(path, {"type": kind, "fields": new["fields"] | longest})
    assert countryless.status_code == (422 if form["countryRule"] == "Required" else 201)


def test_a_new_type_appears_by_itself_and_must_name_its_new_fields(investor):
    with mock.patch.dict(DOCUMENT_TYPES), undescribed():

        class Licence(DocumentType):
            label = Words("Licence", "Лицензия")
            wording = (Wording("grade", Words("Grade", "Разряд")),)

            grade = Text(10, required=True)
            issued_at = PastDate()

        *_, licence, _ = forms(investor).values()

    assert [each["label"] for each in licence["fields"]] == ["Grade", "Date of issue"]
    with pytest.raises(TypeError, match="no label for `colour`"):
        Licence.wording_of("colour")


def test_staff_get_the_forms_and_the_words_too(reviewer):
    for path in "/document-types", "/labels":
        succeeded(reviewer.at(SELF_SERVICE).get(path))


@pytest.mark.parametrize("language", ["en", "ru"])
def test_every_value_has_its_own_words_in_each_language(care, language):
    labels = spoken(care.at(SELF_SERVICE), "/labels", language)

    assert set(labels) == {*ENUMS, "access", *OF_CARE}
    for name, values in ENUMS.items():
        assert set(labels[name]) == set(values), name
    for words in labels.values():
        assert len(set(words.values())) == len(words)
        assert {bool(re.search("[А-я]", each)) for each in words.values()} == {language == "ru"}


def test_every_kind_of_reading_in_the_access_log_has_words(investor, reviewer, admin, crm):
    ids = furnish(investor)
    request = f"/verification-requests/{ids['requestId']}"
    succeeded(reviewer.post(f"{request}/take"))
    succeeded(reviewer.get(f"{request}/snapshot"))
    succeeded(crm.snapshot(investor.id, ids["templateId"]))
    user, inn = f"/users/{investor.id}", {"number": "500100732259"}
    extra = {"documentId": investor.add_document(investor.add_person()["id"], "Inn", **inn)["id"]}
    succeeded(admin.post("/document-lookups", {"type": "Inn", "fields": inn}))
    (erasure,) = succeeded(admin.post(f"{user}/erasures", extra | {"reason": "17"}))["erasures"]
    for tail in (
        "",
        "/audit",
        "/erasure-plan",
        "/erasures",
        f"/erasures/{erasure['id']}/certificate",
    ):
        succeeded(admin.get(user + tail))
    assert admin.post(f"{user}/exports").ok

    actions = {each["action"] for each in succeeded(investor.get("/me/access-log"))["items"]}

    assert actions == set(spoken(investor, "/labels", "en")["access"])
    assert actions >= {route.name for route in ROUTES if route.is_audited}


def test_an_investor_is_not_sent_the_words_of_care(investor):
    labels = spoken(investor, "/labels", "ru")

    assert [labels[name] for name in OF_CARE] == [{}] * 3


@pytest.mark.parametrize("language", ["en", "ru"])
def test_no_words_for_an_applicant_speak_of_fraud(investor, language):
    labels = spoken(investor, "/labels", language)
    fraud = re.compile("fraud|suspect|suspici|мошен|подозр", re.IGNORECASE)

    assert [name for name, words in labels.items() if fraud.search(str(list(words.values())))] == [
        "rejectionCode"
    ]


def test_a_family_comes_with_its_documents_in_one_call(investor):
    me, spouse, gone = investor.self_id, investor.add_person()["id"], investor.add_person()["id"]
    for person_id in me, spouse, gone:
        old, new = (
            f"/persons/{person_id}/documents/{investor.add_passport(person_id)['id']}"
            for _ in range(2)
        )
        attach(investor, new)
        succeeded(investor.post(f"{old}/archive"))
    succeeded(investor.post(f"/persons/{gone}/archive"))

    for archived, counts in ("false", [1, 1]), ("true", [2, 2, 2]):
        query = f"?includeArchived={archived}"
        family = succeeded(investor.get(f"/persons{query}&include=documents"))["items"]

        assert [len(each["documents"]) for each in family] == counts
        for each in family:
            apart = succeeded(investor.get(f"/persons/{each['id']}/documents{query}"))
            assert each.pop("documents") == apart["items"]
        assert family == succeeded(investor.get(f"/persons{query}"))["items"]


def test_a_large_family_is_read_person_by_person_to_the_same_result(stack, monkeypatch):
    user, care = stack.new_investor(), stack.staff("care")
    furnish(user)
    user.add_passport(user.add_person()["id"])
    paths = "/persons?include=documents&includeArchived=true", "/requisite-templates"

    def readings():
        return [succeeded(each) for each in (*map(user.get, paths), care.get(f"/users/{user.id}"))]

    at_once = readings()
    monkeypatch.setattr("models.household.FEW_DOCUMENTS", 1)

    assert readings() == at_once


def test_including_documents_needs_their_permission_and_nothing_else_is_included(stack, investor):
    user = stack.user(investor.id, permissions=[Permission.PERSONAL_VIEW])

    refused(user.get("/persons?include=documents"), 403, "FORBIDDEN")
    assert invalid_fields(user.get("/persons?include=templates")) == {"include"}


def test_a_document_is_titled_in_both_languages_for_its_owner_and_its_reviewer(investor, reviewer):
    request = f"/verification-requests/{furnish(investor)['requestId']}"
    succeeded(reviewer.post(f"{request}/take"))
    investor.add_document(investor.self_id, "Custom", title="Справка")

    passport, own = succeeded(investor.get(f"/persons/{investor.self_id}/documents"))["items"]
    [reviewed] = succeeded(reviewer.get(f"{request}/snapshot"))["documents"]

    assert passport["titles"] == {"en": "Russian passport", "ru": "Паспорт гражданина РФ"}
    assert reviewed["titles"] == passport["titles"]
    assert own["titles"] == {"en": "Справка", "ru": "Справка"}


def test_a_refusal_that_one_field_causes_names_it(investor):
    me, nowhere, fields = f"/persons/{investor.self_id}", str(uuid4()), passport_fields()
    passport = {"type": "PassportRu", "fields": fields}
    succeeded(investor.post(f"{me}/documents", passport))
    twin = {"name": investor.add_template()["name"], "personId": investor.self_id}
    foreign = {"type": "Custom", "countryId": nowhere, "fields": {"title": "Справка"}}

    answers = {
        "citizenshipCountryId": investor.patch(me, {"citizenshipCountryId": nowhere}),
        "countryId": investor.post(f"{me}/documents", foreign),
        "fields.number": investor.post(f"{me}/documents", passport),
        "name": investor.post("/requisite-templates", twin),
    }

    codes = "COUNTRY_UNKNOWN", "COUNTRY_UNKNOWN", "DOCUMENT_DUPLICATE", "TEMPLATE_NAME_TAKEN"
    for (field, answer), code in zip(answers.items(), codes, strict=True):
        assert answer.json()["code"] == f"PROFILE_{code}"
        assert [error["field"] for error in answer.json()["errors"]] == [field]
