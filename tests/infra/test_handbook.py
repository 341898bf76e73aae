import logging
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from uuid import UUID, uuid4

import pytest
from structlog.testing import capture_logs

from contracts.errors import CountryUnknown, HandbookUnavailable
from contracts.kit.values import Country
from infra.handbook import HandbookSettings, open_handbook
from tests.support.handbook import CLIENT_SECRET, SCOPE, Fault, HandbookStandIn

SLOW_FAULTS = [Fault.HANG, Fault.DRIBBLE]
QUICK_FAULTS = [fault for fault in Fault if fault not in SLOW_FAULTS]


@pytest.fixture
def server():
    with HandbookStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def handbook(server):
    return open_handbook(server.settings)


@pytest.fixture
def kazakhstan(server):
    return server.ids["KZ"]


@pytest.fixture
def builtin():
    return open_handbook(HandbookSettings("builtin"))


@pytest.fixture
def short_lived_list(monkeypatch):
    monkeypatch.setattr("infra.handbook.LIST_SECONDS", 0)


def codes(countries):
    return [country.iso_code2 for country in countries]


def test_a_known_country_resolves_to_its_code(handbook, kazakhstan):
    assert handbook.resolve(kazakhstan) == Country(kazakhstan, "KZ")


def test_an_unknown_country_is_refused(handbook):
    with pytest.raises(CountryUnknown):
        handbook.resolve(uuid4())


def test_a_country_is_refused_as_soon_as_it_is_archived(server, handbook, kazakhstan):
    handbook.countries("en")
    handbook.resolve(kazakhstan)
    server.archive("KZ")
    with pytest.raises(CountryUnknown):
        handbook.resolve(kazakhstan)


@pytest.mark.parametrize("fault", QUICK_FAULTS)
def test_a_wrong_answer_is_an_outage_of_that_call_only(server, handbook, kazakhstan, fault):
    with server.failing(fault), pytest.raises(HandbookUnavailable):
        handbook.resolve(kazakhstan)
    assert handbook.resolve(kazakhstan).iso_code2 == "KZ"


@pytest.mark.parametrize("code", ["kz", "KAZ", "KZ\n", "", None])
def test_a_malformed_code_is_an_outage(server, handbook, kazakhstan, code):
    server.countries[str(kazakhstan)]["isoCode2"] = code
    with pytest.raises(HandbookUnavailable):
        handbook.resolve(kazakhstan)


def test_nothing_resolves_while_the_handbook_is_down(server, handbook, kazakhstan):
    handbook.resolve(kazakhstan)
    with server.stopped(), pytest.raises(HandbookUnavailable):
        handbook.resolve(kazakhstan)


@pytest.mark.live
@pytest.mark.parametrize("fault", SLOW_FAULTS)
def test_a_slow_handbook_is_given_up_on_and_left_alone(server, handbook, kazakhstan, fault):
    server.fault = fault
    for _ in range(10):
        with pytest.raises(HandbookUnavailable):
            handbook.resolve(kazakhstan)
    assert len(server.requests) == 1


@pytest.mark.live
def test_after_a_hang_one_caller_at_a_time_tries_again(server, kazakhstan, monkeypatch):
    monkeypatch.setattr("infra.deadline.REST", 0)
    handbook = open_handbook(server.settings)
    with server.failing(Fault.HANG), ThreadPoolExecutor(8) as pool:
        pool.submit(handbook.resolve, kazakhstan).exception()
        calls = [pool.submit(handbook.resolve, kazakhstan) for _ in range(8)]
        assert {type(call.exception()) for call in calls} == {HandbookUnavailable}
    assert len(server.requests) == 2
    assert handbook.resolve(kazakhstan).iso_code2 == "KZ"


def test_one_token_serves_many_calls(server, handbook):
    for country_id in server.ids.values():
        handbook.resolve(country_id)
    assert server.token_requests == [{"grant_type": "client_credentials", "scope": SCOPE}]


def test_a_token_about_to_expire_is_replaced(server, handbook, kazakhstan):
    server.token_seconds = 1
    handbook.resolve(kazakhstan)
    handbook.resolve(kazakhstan)
    assert (len(server.token_requests), len(server.requests)) == (2, 2)


def test_a_revoked_token_is_replaced(server, handbook, kazakhstan):
    handbook.resolve(kazakhstan)
    server.valid_tokens.clear()
    assert handbook.resolve(kazakhstan).iso_code2 == "KZ"


def test_a_refused_token_is_replaced_only_once(server, handbook, kazakhstan):
    with server.failing(Fault.UNAUTHORIZED), pytest.raises(HandbookUnavailable):
        handbook.resolve(kazakhstan)
    assert len(server.token_requests) == 2


@pytest.mark.parametrize("fault", [fault for fault in Fault if fault is not Fault.OTHER_ID])
def test_a_broken_token_endpoint_is_an_outage(server, handbook, kazakhstan, fault):
    server.token_fault = fault
    with pytest.raises(HandbookUnavailable):
        handbook.resolve(kazakhstan)
    assert (len(server.token_requests), server.requests) == (1, [])


def test_a_useless_token_is_not_kept(server, handbook, kazakhstan):
    server.token_fault = Fault.BAD_SHAPE
    with pytest.raises(HandbookUnavailable):
        handbook.resolve(kazakhstan)
    server.token_fault = None
    assert handbook.resolve(kazakhstan).iso_code2 == "KZ"


def test_a_wrong_client_secret_is_an_outage(server, kazakhstan):
    with pytest.raises(HandbookUnavailable):
        open_handbook(replace(server.settings, client_secret="wrong")).resolve(kazakhstan)


def test_no_secret_or_address_is_logged_or_raised(server, handbook, kazakhstan, caplog):
    caplog.set_level(logging.INFO)
    handbook.resolve(kazakhstan)
    with server.stopped(), capture_logs() as logs, pytest.raises(HandbookUnavailable) as raised:
        handbook.resolve(kazakhstan)
    told = f"{logs} {caplog.text} {raised.value!r} {raised.value.__context__}"
    assert [entry["cause"] for entry in logs] == ["ConnectionError"]
    assert not any(each in told for each in ["127.0.0.1", CLIENT_SECRET, *server.valid_tokens])
    assert CLIENT_SECRET not in repr(server.settings)


def test_the_list_has_active_countries_by_name_in_either_language(server, handbook):
    server.archive("BY")
    server.add("AT", "Austria", "Австрия")
    assert codes(handbook.countries("en")) == ["AM", "AT", "DE", "KZ", "RU"]
    assert codes(handbook.countries("ru")) == ["AT", "AM", "DE", "KZ", "RU"]
    assert handbook.countries("ru")[0].name == "Австрия"
    assert len(server.requests) == 1


def test_an_old_list_is_read_again(server, handbook, short_lived_list):
    handbook.countries("en")
    server.archive("KZ")
    assert "KZ" not in codes(handbook.countries("en"))


@pytest.mark.parametrize("fault", [Fault.ERROR, Fault.BAD_SHAPE, Fault.HANG])
def test_the_old_list_is_served_through_an_outage(server, handbook, short_lived_list, fault):
    before = handbook.countries("en")
    with server.failing(fault):
        assert handbook.countries("en") == before


def test_an_empty_list_does_not_replace_a_good_one(server, handbook, short_lived_list):
    before = handbook.countries("en")
    server.countries.clear()
    assert handbook.countries("en") == before


def test_an_outage_before_the_first_list_is_reported(server, handbook):
    with server.stopped(), pytest.raises(HandbookUnavailable):
        handbook.countries("en")


def test_opening_calls_nobody(server, handbook):
    assert server.requests == server.token_requests == []


@pytest.mark.parametrize(
    "change", [{"url": "handbook"}, {"client_secret": None}, {"token_url": "identity"}]
)
def test_settings_that_cannot_work_are_named(server, change):
    with pytest.raises(ValueError, match="PIN_HANDBOOK_"):
        open_handbook(replace(server.settings, **change))


def test_builtin_ids_never_change(builtin):
    assert builtin.resolve(UUID("abb38e87-d631-51f2-bf2b-fea6abe23a5c")).iso_code2 == "KZ"


def test_every_builtin_country_resolves_and_has_a_russian_name(builtin):
    countries = builtin.countries("ru")
    assert {"RU", "BY", "KZ", "XK"} < set(codes(countries))
    assert codes(builtin.resolve(country.id) for country in countries) == codes(countries)
    assert [country.name for country in countries if not "А" <= country.name[0] <= "Я"] == []


def test_the_builtin_handbook_refuses_other_ids(builtin):
    with pytest.raises(CountryUnknown):
        builtin.resolve(uuid4())


def test_accented_names_are_filed_under_their_letter(builtin):
    assert codes(builtin.countries("en"))[:3] == ["AF", "AX", "AL"]


def test_importing_the_adapters_loads_no_heavy_library():
    script = "import sys, infra.handbook, infra.storage; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"authlib", "boto3", "botocore", "requests"}.isdisjoint(loaded)
