"""A template and its snapshot tell alike what a contract would lack."""

from datetime import date

import pytest

from infra.countries import country_id
from models.document import DocumentDetails
from tests.support.clients import succeeded
from tests.support.family import Member, adult, child
from tests.support.subjects import damage


@pytest.fixture
def warned(stack, investor):
    """The codes by the id of the document or else the person, which both sides must agree on."""

    def ask(template_id):
        templates = succeeded(stack.user(investor.id).get("/requisite-templates"))["items"]
        warnings = succeeded(stack.crm().snapshot(investor.id, template_id))["warnings"]
        assert [each["warnings"] for each in templates if each["id"] == template_id] == [warnings]
        return {(each["code"], each["documentId"] or each["personId"]) for each in warnings}

    return ask


def test_a_whole_family_has_none(investor, warned):
    mother = adult(investor)

    assert warned(mother.template()) == set()
    assert warned(child(investor).template(representative=mother.acting())) == set()


def test_a_bare_self_lacks_all_but_consent(investor, warned):
    created = investor.add_template()

    codes = (
        "NoIdentityDocument BirthDateMissing BirthPlaceMissing AddressMissing CitizenshipMissing"
    )
    assert warned(created["id"]) == {(code, investor.self_id) for code in codes.split()}
    assert [each["code"] for each in created["warnings"]] == codes.split()


@pytest.mark.parametrize(
    ("field", "code"),
    [
        ("birthPlace", "BirthPlaceMissing"),
        ("registrationAddress", "AddressMissing"),
        ("citizenshipCountryId", "CitizenshipMissing"),
    ],
)
def test_a_missing_value_is_named_for_the_representative_too(investor, warned, field, code):
    mother = adult(investor, **{field: None})

    assert warned(mother.template()) == {(code, mother.id)}
    assert warned(child(investor).template(representative=mother.acting())) == {(code, mother.id)}


def test_only_the_chosen_documents_count(investor, warned):
    wife = adult(investor)
    passport, snils = wife.document_ids

    assert warned(investor.add_template(wife.id, [passport])["id"]) == {("SnilsMissing", wife.id)}
    assert warned(investor.add_template(wife.id, [snils])["id"]) == {
        ("NoIdentityDocument", wife.id)
    }


def test_a_relative_needs_consent(investor, warned):
    person_id = investor.add_person()["id"]

    assert ("ConsentMissing", person_id) in warned(investor.add_template(person_id)["id"])


def test_expiry_is_told_of_each_document(stack, investor, warned):
    wife = adult(investor)
    template, passport = wife.template(), wife.document_ids[0]

    with stack.on_day(date(2035, 4, 1)):
        assert warned(template) == set()
    with stack.on_day(date(2035, 4, 2)):
        assert warned(template) == {("DocumentExpired", passport)}
    wife.change(birthDate=None)
    assert warned(template) == {("ExpiryUnknown", passport), ("BirthDateMissing", wife.id)}


@pytest.mark.parametrize(
    ("day", "codes", "role"),
    [
        (date(2030, 2, 27), {"RepresentativeMissing"}, "Signs"),
        (date(2030, 2, 28), {"RepresentativeMissing", "PassportDue"}, "Consents"),
        (date(2034, 2, 27), {"RepresentativeMissing", "PassportDue"}, "Consents"),
        (date(2034, 2, 28), {"PassportDue"}, "Signs"),
    ],
)
def test_a_child_grows_up_with_no_write(stack, investor, warned, day, codes, role):
    daughter = child(investor, "2016-02-29")
    alone = daughter.template()
    with_mother = daughter.template(representative=adult(investor).acting())

    with stack.on_day(day):
        assert warned(alone) == {(code, daughter.id) for code in codes}
        snapshot = succeeded(stack.crm().snapshot(investor.id, with_mother))

    assert (snapshot["representative"]["role"], snapshot["templateVersion"]) == (role, 1)


@pytest.mark.parametrize(
    ("basis", "ends"), [("Parent", True), ("Adopter", True), ("Guardian", False)]
)
def test_a_parents_authority_ends_at_eighteen(stack, investor, warned, basis, ends):
    mother = adult(investor)
    template = child(investor, "2010-06-01").template(representative=mother.acting(basis))
    assert ("AuthorityEnded", mother.id) not in warned(template)

    with stack.on_day(date(2028, 6, 1)):
        assert (("AuthorityEnded", mother.id) in warned(template)) == ends


def test_a_foreign_youths_birth_certificate_is_no_identity_document(investor, warned):
    son = child(investor, "2012-01-01", citizenshipCountryId=str(country_id("AM")))

    template = son.template(representative=adult(investor).acting())

    assert warned(template) == {("NoIdentityDocument", son.id)}


def test_a_residence_permit_identifies_only_whoever_has_no_citizenship(investor, warned):
    wife = adult(investor, citizenshipCountryId=None)
    permit = wife.add("ResidencePermitRu", series="83", number="0000001", issuedAt="2021-01-01")
    template = Member(investor, wife.id, [permit]).template()
    assert warned(template) == {("CitizenshipMissing", wife.id)}

    wife.change(citizenshipCountryId=str(country_id("AM")))

    assert warned(template) == {("NoIdentityDocument", wife.id)}


def test_a_representative_who_turns_out_to_be_a_minor_is_none(investor, warned):
    daughter, sister = child(investor), investor.add_person(birthDate=None)["id"]
    template = daughter.template(representative={"personId": sister, "basis": "Guardian"})
    assert ("RepresentativeMissing", daughter.id) not in warned(template)

    succeeded(investor.patch(f"/persons/{sister}", {"birthDate": "2015-01-01"}))

    assert ("RepresentativeMissing", daughter.id) in warned(template)
    succeeded(investor.patch(f"/requisite-templates/{template}", {"name": "Другое"}))


@pytest.mark.parametrize("is_on_attorney", [True, False])
def test_an_attorney_needs_a_power_which_lasts_a_year_unless_it_says(
    stack, investor, warned, is_on_attorney
):
    wife, attorney = adult(investor), adult(investor, relation="Other")
    missing = ("AuthorityMissing", attorney.id)
    assert warned(wife.template(representative=attorney.acting("Attorney"))) == {missing}

    power = (attorney if is_on_attorney else wife).add("PowerOfAttorney", issuedAt="2027-01-15")
    theirs, hers = ([power], []) if is_on_attorney else ([], [power])
    template = wife.template(*hers, representative=attorney.acting("Attorney", *theirs))

    with stack.on_day(date(2028, 1, 15)):
        assert warned(template) == set()
    with stack.on_day(date(2028, 1, 16)):
        assert warned(template) == {missing, ("DocumentExpired", power)}


def test_a_new_name_is_told_until_the_document_bears_it(investor, warned):
    wife = adult(investor)
    template, passport = wife.template(), wife.document_ids[0]
    path, changed = f"{wife.path}/documents/{passport}", {("NameChangedSinceDocument", passport)}

    wife.change(lastName="ОБРАЗЦОВА", middleName="Образцовна")
    assert warned(template) == set()
    wife.change(lastName="Пробникова")
    succeeded(investor.patch(path, {"fields": {"birthPlace": "г. Пробный"}}))
    assert warned(template) == changed
    wife.change(lastName="Образцова")
    assert warned(template) == set()
    wife.change(lastName="Пробникова")
    succeeded(investor.patch(path, {"fields": {"number": "654321"}}))
    assert warned(template) == set()


def test_so_it_is_of_a_document_that_was_stored_with_no_name(investor, warned, monkeypatch):
    with monkeypatch.context() as as_before:
        as_before.setattr(DocumentDetails, "held_by", lambda details, _: details)
        wife = adult(investor)
    assert warned(wife.template()) == set()

    for name in "Пробникова", "Новикова":
        wife.change(lastName=name)
    template = wife.template(investor.add_passport(wife.id)["id"])

    assert warned(template) == {("NameChangedSinceDocument", wife.document_ids[0])}


def test_a_damaged_document_is_told_and_hides_no_template(stack, investor):
    wife = adult(investor)
    wife.template()
    damage(stack, "document", "details", wife.document_ids[0])

    (template,) = succeeded(investor.get("/requisite-templates"))["items"]

    assert template["warnings"] == [{"code": "Unreadable", "personId": wife.id, "documentId": None}]
