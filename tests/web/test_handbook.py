"""The API with a handbook that is reached over HTTP."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.clients import passport_fields, succeeded
from tests.support.handbook import Fault, HandbookStandIn
from tests.support.problems import refused
from tests.support.waiting import eventually

CHILD = {"relation": "Child", "firstName": "Проба"}


@pytest.fixture(scope="module")
def handbook():
    with HandbookStandIn() as stand_in:
        yield stand_in


@pytest.fixture(scope="module")
def stack(factory, handbook):
    with factory.stack(["web", "worker", "identity"], env=handbook.env) as own:
        yield own


def citizen_of(country_id):
    return CHILD | {"citizenshipCountryId": str(country_id)}


def test_an_archived_country_cannot_be_chosen_but_stays_where_it_is(handbook, investor):
    armenian = citizen_of(handbook.ids["AM"])
    person = eventually(lambda: succeeded(investor.post("/persons", armenian)))

    handbook.archive("AM")

    refused(investor.post("/persons", armenian), 422, "COUNTRY_UNKNOWN")
    renamed = succeeded(investor.patch(f"/persons/{person['id']}", {"firstName": "Другая"}))
    assert renamed["citizenshipIsoCode2"] == "AM"


@pytest.mark.parametrize("is_hung", [False, True], ids=["down", "hung"])
def test_an_outage_stops_only_the_writes_that_set_a_country(handbook, investor, is_hung):
    german = citizen_of(handbook.ids["DE"])
    person = eventually(lambda: succeeded(investor.post("/persons", german)))
    path = f"/persons/{person['id']}"
    countries = succeeded(investor.get("/countries"))
    fields = {"number": "C01X00T47", "issuedAt": "2020-02-03"}
    foreign = {"type": "PassportForeign", "countryId": str(handbook.ids["DE"]), "fields": fields}
    key = {"Idempotency-Key": "one"}

    outage = handbook.failing(Fault.HANG) if is_hung else handbook.stopped()
    with outage, ThreadPoolExecutor(12) as pool:
        needy = [pool.submit(investor.post, "/persons", german) for _ in range(10)]
        needy.append(pool.submit(investor.post, f"{path}/documents", foreign))
        needy.append(pool.submit(investor.post, "/persons", german, headers=key))

        investor.add_template(person["id"], [investor.add_passport(person["id"])["id"]])
        succeeded(investor.patch(path, {"citizenshipCountryId": None}))
        assert succeeded(investor.get("/countries")) == countries
        for write in needy:
            refused(write.result(), 503, "HANDBOOK_UNAVAILABLE")
            assert write.result().headers["Retry-After"]

    eventually(lambda: succeeded(investor.post("/persons", german, headers=key)))
    assert len(succeeded(investor.get("/persons"))["items"]) == 3


def test_a_form_sent_whole_passes_with_its_country_archived_or_unknowable(handbook, investor):
    kazakh = citizen_of(handbook.ids["KZ"])
    person = eventually(lambda: succeeded(investor.post("/persons", kazakh)))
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
