"""The handbook, identity's signing keys and a folder for scans."""

import json
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from manage.local.service import PROCESSES
from tests.support.commands import stopped
from tests.support.disk import own_disk
from tests.support.handbook import Fault, HandbookStandIn
from tests.support.jwks import JwksStandIn
from tests.support.on_call import row, settings
from tests.support.traffic import scan_calls

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def neighbours(factory):
    with ExitStack() as cleanup:
        handbook, jwks = map(cleanup.enter_context, (HandbookStandIn(), JwksStandIn()))
        env = settings(PIN_JWKS=jwks.url, **handbook.env)
        stack = cleanup.enter_context(factory.live([], env=env))
        published = json.loads(stack.identity.jwks.read_text())["keys"]
        jwks.keys = [SimpleNamespace(jwk=key) for key in published]
        disk = cleanup.enter_context(own_disk(stack.storage))
        cleanup.callback(stack.stop, *PROCESSES)
        stack.start(*PROCESSES)
        yield SimpleNamespace(stack=stack, handbook=handbook, jwks=jwks, disk=disk)


@pytest.fixture(scope="module")
def stack(neighbours):
    return neighbours.stack


@row("The handbook is down or hung")
@pytest.mark.parametrize("fault", [Fault.ERROR, Fault.HANG], ids=["down", "hung"])
def test_without_the_handbook_setting_a_country_is_red(neighbours, incident, investor, fault):
    path = f"/persons/{investor.self_id}"
    country = {"citizenshipCountryId": str(neighbours.handbook.ids["KZ"])}

    with neighbours.handbook.failing(fault):
        incident.clients.add(country=lambda: investor.patch(path, country))
        incident.clients.get(query=200, write=200, country=503)
        incident.shows("bad", DependencyDown="handbook", ServerErrors="HANDBOOK_UNAVAILABLE")

    incident.recovers()


@row("Identity's `PIN_JWKS` is unreachable")
def test_without_signing_keys_it_is_amber_and_red_at_a_new_web(stack, neighbours, incident):
    neighbours.jwks.fault = 503, b""
    incident.shows("warn", DependencyDown="Identity's keys")
    assert not incident.clients.failures()

    incident.may_show("ServiceSilent")
    with stopped(stack, "web"):
        pass
    incident.clients.get(query=503, write=503, snapshot=503)
    incident.cannot_see("DependencyDown")
    incident.shows("bad", ServerErrors="IDENTITY_UNAVAILABLE")

    neighbours.jwks.fault = None
    incident.recovers()


@row("Storage is down or hung")
def test_a_renamed_folder_is_red(stack, incident, investor):
    incident.clients.add(**scan_calls(stack, investor))
    incident.may_show("JobFailing")

    away = (stack.storage / "kept").rename(stack.storage / "away")
    incident.clients.get(query=200, write=200, upload=503, download=503)
    incident.shows("bad", DependencyDown="Storage", ServerErrors="STORAGE_UNAVAILABLE")

    away.rename(stack.storage / "kept")
    incident.recovers()


@row("Storage or `TMPDIR` is full, or refuses writes")
def test_a_full_disk_is_red(stack, neighbours, incident, investor):
    incident.clients.add(**scan_calls(stack, investor))

    neighbours.disk.fill()
    incident.clients.get(query=200, write=200, upload=503, download=200)
    incident.shows("bad", FilesNotWritten="full", ServerErrors="STORAGE_UNAVAILABLE")

    neighbours.disk.heal()
    incident.recovers()
