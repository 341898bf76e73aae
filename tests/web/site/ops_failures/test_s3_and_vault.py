"""Scans in a real S3 server, and keys in a real Vault."""

from urllib.parse import urlsplit

import pytest

from manage.local.service import PROCESSES
from manage.local.system import HOST
from tests.support.on_call import row, settings
from tests.support.tap import Tap
from tests.support.traffic import scan_calls
from tests.support.vault import real_vault

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def s3(weed):
    with Tap(urlsplit(weed.endpoint).port) as tap:
        yield tap


@pytest.fixture(scope="module")
def vault(tmp_path_factory):
    with real_vault(tmp_path_factory.mktemp("vault")) as server:
        yield server


@pytest.fixture(scope="module")
def stack(factory, weed, s3, vault):
    own = settings(PIN_S3_ENDPOINT=f"http://{HOST}:{s3.port}", PIN_KEYS_CACHE_SECONDS=8)
    with factory.live([], env=weed.env | vault.settings | own) as stack:
        stack.run("keys", "init")
        stack.start(*PROCESSES)
        yield stack


@row("Storage is down or hung")
@pytest.mark.parametrize("away", [Tap.shut, Tap.stalled], ids=["down", "hung"])
def test_without_s3_scans_are_red(stack, s3, incident, investor, away):
    incident.clients.add(**scan_calls(stack, investor))

    with away(s3):
        incident.clients.get(query=200, write=200, upload=503, download=503)
        incident.shows("bad", DependencyDown="Storage", ServerErrors="STORAGE_UNAVAILABLE")

    incident.recovers()


@row("The keyring is unreadable or wrong")
def test_a_sealed_vault_is_red(vault, incident):
    with vault.sealed():
        incident.clients.get(query=503, write=503, snapshot=503)
        incident.shows(
            "bad", DependencyDown="keyring", CryptoErrors="load the keys", ServerErrors="CRYPTO"
        )

    incident.recovers()
