"""A handbook that is down or hung holds only the threads of its own lane."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.clients import succeeded
from tests.support.handbook import Fault, HandbookStandIn
from tests.support.problems import refused
from tests.support.waiting import eventually

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def handbook():
    with HandbookStandIn() as stand_in:
        yield stand_in


@pytest.fixture(scope="module")
def stack(factory, handbook):
    with factory.live(["web", "worker", "identity"], env=handbook.env) as own:
        yield own


@pytest.mark.parametrize("is_hung", [False, True], ids=["down", "hung"])
def test_an_outage_stops_only_the_writes_that_set_a_country(handbook, investor, is_hung):
    german = {"relation": "Child", "firstName": "Проба"}
    german["citizenshipCountryId"] = str(handbook.ids["DE"])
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
