"""Every neighbour is reached by the same proxy, and trusted by the same authorities."""

import asyncio
import os
from uuid import uuid4

import msgspec
import pytest

from contracts.errors import StorageUnavailable, Unavailable
from infra.handbook import open_handbook
from infra.keyring import Keyring, KeyringError
from infra.outgoing import AUTHORITY_VARIABLES
from infra.storage import open_storage
from manage.local.service import local_settings
from manage.local.system import HOST
from manage.settings import read_settings
from tests.support.jwks import SigningKey
from tests.support.neighbours import answering
from tests.support.redis_tls import write_certificate
from tests.support.vault import SECRET
from web.tokens.jwks import SigningKeys

pytestmark = pytest.mark.live

RING = Keyring.generate()
COUNTRY = {"id": str(uuid4()), "isoCode2": "KZ", "isArchived": False, "name": {"en": "", "ru": ""}}
ANSWERS = {
    "/jwks": {"keys": [SigningKey("published").jwk]},
    "/token": {"access_token": "specimen", "token_type": "Bearer"},
    "/countries": {"items": [COUNTRY]},
    SECRET: {"data": {"data": msgspec.json.decode(RING.encode()), "metadata": {"version": 1}}},
    "/scans/object": "content",
}
CALLS = {
    "identity": lambda settings: asyncio.run(SigningKeys(settings.tokens.jwks).known("published")),
    "handbook": lambda settings: open_handbook(settings.handbook).countries("en"),
    "vault": lambda settings: settings.key_source.read() == RING,
    "s3": lambda settings: list(open_storage(settings.storage).read("object")) == [b'"content"'],
}
each_neighbour = pytest.mark.parametrize("name", CALLS)


@pytest.fixture
def authority(tmp_path):
    write_certificate(tmp_path / "authority.pem", tmp_path / "key.pem")
    return tmp_path / "authority.pem"


@pytest.fixture
def server(authority):
    with answering(ANSWERS, authority, authority.with_name("key.pem")) as own:
        yield own


@pytest.fixture
def other():
    with answering({}) as own:
        yield own


@pytest.fixture
def call(server, other, tmp_path, monkeypatch):
    """Calls a neighbour with nothing of this machine's environment. `other` stands for EC2's."""

    def with_variables(name, url=server.url, **variables):
        places = {"database": "postgresql://", "redis": "redis://", "kafka": HOST, "port": 1}
        env = local_settings(tmp_path, **places) | {
            "HOME": tmp_path,
            "AWS_EC2_METADATA_SERVICE_ENDPOINT": other.url,
            "PIN_JWKS": f"{url}/jwks",
            "PIN_HANDBOOK_URL": url,
            "PIN_HANDBOOK_TOKEN_URL": f"{url}/token",
            "PIN_HANDBOOK_CLIENT_ID": "profile",
            "PIN_HANDBOOK_CLIENT_SECRET": "specimen",
            "PIN_KEYS": url + SECRET,
            "VAULT_TOKEN": "specimen",
            "PIN_STORAGE_URL": "s3://scans",
            "PIN_S3_ENDPOINT": url,
            "PIN_S3_ACCESS_KEY": uuid4().hex,  # boto3's session is kept for the same settings
            "PIN_S3_SECRET_KEY": "specimen",
        }
        monkeypatch.setattr(os, "environ", {k: str(v) for k, v in (env | variables).items()})
        return CALLS[name](read_settings())

    return with_variables


@each_neighbour
def test_a_certificate_of_an_unknown_authority_is_refused(call, server, name):
    with pytest.raises((Unavailable, KeyringError)):
        call(name)
    assert server.requests == []


@each_neighbour
@pytest.mark.parametrize("variable", AUTHORITY_VARIABLES)
def test_a_private_authority_is_trusted_once_it_is_named(call, authority, name, variable):
    assert call(name, **{variable: authority})


@pytest.mark.parametrize(("name", "own"), [("vault", "VAULT_CACERT"), ("s3", "AWS_CA_BUNDLE")])
def test_a_neighbours_own_authority_goes_first(call, authority, tmp_path, name, own):
    write_certificate(common := tmp_path / "common.pem", tmp_path / "unused.pem")

    assert call(name, REQUESTS_CA_BUNDLE=common, **{own: authority})


@each_neighbour
def test_https_goes_through_the_proxy_unless_it_is_excepted(call, server, other, authority, name):
    proxied = {"SSL_CERT_FILE": authority, "HTTPS_PROXY": other.url}
    for excepted in HOST, "127.0.0.0/8":
        assert call(name, **proxied, NO_PROXY=excepted)
    assert other.requests == []
    server.requests.clear()

    assert call(name, **proxied)

    assert [each.command for each in other.requests] == ["CONNECT"] * len(server.requests)


@each_neighbour
def test_plain_http_takes_no_proxy(call, other, name):
    with answering(ANSWERS) as plain:
        assert call(name, plain.url, HTTP_PROXY=other.url, ALL_PROXY=other.url)
    assert other.requests == []


@pytest.mark.parametrize(("ours", "signed"), [("", "eu-west-1"), ("eu-north-1", "eu-north-1")])
def test_s3_is_in_the_platforms_region_unless_we_name_one(call, server, authority, ours, signed):
    assert call("s3", SSL_CERT_FILE=authority, AWS_REGION="eu-west-1", PIN_S3_REGION=ours)

    assert f"/{signed}/s3/" in server.requests[0].headers["Authorization"]


def test_with_no_keys_s3_asks_for_the_machines_role(call, other):
    with pytest.raises(StorageUnavailable):
        call("s3", PIN_S3_ACCESS_KEY="", PIN_S3_SECRET_KEY="")

    assert other.requests
