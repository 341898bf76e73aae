"""The API with a handbook that is reached over HTTP."""

import pytest

from tests.support.clients import passport_fields, succeeded
from tests.support.handbook import HandbookStandIn
from tests.support.problems import refused

CHILD = {"relation": "Child", "firstName": "Проба"}


@pytest.fixture(scope="module")
def handbook():
    with HandbookStandIn() as stand_in:
        yield stand_in


@pytest.fixture(scope="module")
def stack(factory, handbook):
    with factory.stepped(env=handbook.env) as own:
        yield own


def citizen_of(country_id):
    return CHILD | {"citizenshipCountryId": str(country_id)}


def test_an_archived_country_cannot_be_chosen_but_stays_where_it_is(handbook, investor):
    armenian = citizen_of(handbook.ids["AM"])
    person = succeeded(investor.post("/persons", armenian))

    handbook.archive("AM")

    refused(investor.post("/persons", armenian), 422, "COUNTRY_UNKNOWN")
    renamed = succeeded(investor.patch(f"/persons/{person['id']}", {"firstName": "Другая"}))
    assert renamed["citizenshipIsoCode2"] == "AM"


def test_a_form_sent_whole_passes_with_its_country_archived_or_unknowable(handbook, investor):
    kazakh = citizen_of(handbook.ids["KZ"])
    person = succeeded(investor.post("/persons", kazakh))
    path = f"/persons/{person['id']}"
    fields = {"number": "11AA12345", "issuedAt": "2020-02-03"}
    form = {"type": "PassportForeign", "countryId": str(handbook.ids["KZ"]), "fields": fields}
    passport = succeeded(investor.post(f"{path}/documents", form))

    def save_again(name):
        saved = succeeded(investor.patch(path, kazakh | {"firstName": name}))
        assert (saved["firstName"], saved["citizenshipIsoCode2"]) == (name, "KZ")
        same = succeeded(investor.patch(f"{path}/documents/{passport['id']}", form))
        assert (same["changedFields"], same["countryIsoCode2"]) == ([], "KZ")

    handbook.archive("KZ")
    save_again("Вторая")
    with handbook.stopped():
        save_again("Третья")


def test_a_type_that_implies_its_country_needs_no_handbook_even_if_sent_one(handbook, investor):
    form = {"type": "PassportRu", "countryId": str(handbook.ids["RU"]), "fields": passport_fields()}

    with handbook.stopped():
        passport = succeeded(investor.post(f"/persons/{investor.self_id}/documents", form))

    assert (passport["countryId"], passport["countryIsoCode2"]) == (None, "RU")
