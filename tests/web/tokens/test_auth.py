"""Which tokens are believed."""

import hmac
import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

import jwt
import pytest
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from jwt.utils import base64url_encode

from contracts.access import Permission, Scope
from manage.local.identity import AUDIENCE, ISSUER, KEY_ID, SUBJECTS
from tests.support.clients import INTERNAL, SELF_SERVICE, Client, Crm, succeeded
from tests.support.clock import skip
from tests.support.jwks import JwksStandIn, SigningKey
from tests.support.problems import refused
from tests.support.waiting import eventually
from web.tokens.jwks import FRESH_SECONDS, REFRESH_SECONDS, RETRY_SECONDS


def claims():
    expiry = int(time.time()) + 3600
    return {"iss": ISSUER, "aud": AUDIENCE, "sub": str(uuid4()), "exp": expiry, "permissions": []}


def call(stack, token):
    skip(timedelta(seconds=RETRY_SECONDS))  # or `web` would wait that long to ask identity again
    return send(stack, token)


def send(stack, token):
    return Client(stack.url, token, SELF_SERVICE).get("/countries")


def assert_unauthenticated(response):
    refused(response, 401, "UNAUTHENTICATED")
    assert response.headers["WWW-Authenticate"] == "Bearer"


def assembled(header, sign):
    """A token that PyJWT would refuse to make."""
    signed = b".".join(base64url_encode(json.dumps(part).encode()) for part in (header, claims()))
    return (signed + b"." + base64url_encode(sign(signed))).decode()


@pytest.mark.parametrize(
    "change",
    [
        {"exp": 1_700_000_000},
        {"exp": None},
        {"exp": "never"},
        {"exp": [1]},
        {"nbf": 2**33},
        {"sub": 7},
        {"aud": "pin-crm"},
        {"aud": None},
        {"iss": ISSUER[:-1]},
        {"iss": None},
        {"sub": None},
    ],
    ids=str,
)
def test_a_token_with_a_wrong_claim_is_refused(stack, change):
    assert_unauthenticated(call(stack, stack.identity.token("investor", **change)))


def test_several_audiences_and_a_clock_that_runs_ahead_are_ordinary(stack):
    token = stack.identity.token("investor", aud=["pin-crm", AUDIENCE], iat=int(time.time()) + 30)
    succeeded(call(stack, token))


def test_only_identitys_key_with_its_own_algorithm_signs(stack):
    key = stack.identity.key
    public = key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    named = {"kid": KEY_ID}
    good = jwt.encode(claims(), key, "RS256", named)
    succeeded(call(stack, good))

    for token in (
        assembled({"alg": "none"} | named, lambda _: b""),
        assembled({"alg": "RS256"} | named, lambda _: b""),
        assembled({"alg": "HS256"} | named, lambda signed: hmac.digest(public, signed, "sha256")),
        assembled({"alg": ["RS256"], "kid": [KEY_ID]}, lambda _: b"x"),
        jwt.encode(claims(), key, "RS512", named),
        jwt.encode(claims(), key, "PS256", named),
        SigningKey(KEY_ID, "RS256").sign(claims()),
        SigningKey(KEY_ID, "ES256").sign(claims()),
        assembled({"alg": "RS256"} | named, lambda _: b"") + good.rpartition(".")[2],
    ):
        assert_unauthenticated(call(stack, token))


def test_a_token_comes_only_as_a_bearer_header(stack):
    token = stack.identity.token("investor")
    nobody = Client(stack.url, None, SELF_SERVICE)
    succeeded(nobody.get("/countries", headers={"Authorization": f"bearer  {token}"}))

    for header in token, f"Basic {token}", "Bearer", "Bearer a.b.c", "Bearer я".encode():
        assert_unauthenticated(nobody.get("/countries", headers={"Authorization": header}))
    assert_unauthenticated(nobody.get(f"/countries?access_token={token}"))


def test_a_users_and_a_services_tokens_do_not_stand_in_for_each_other(stack, investor):
    token = stack.identity.token
    for impostor in (
        token("crm", investor.id, scope=Permission.PERSONAL_VIEW),
        token("crm", permissions=[Permission.PERSONAL_VIEW]),
        token("investor", "not-a-user-id"),
    ):
        refused(Client(stack.url, impostor, SELF_SERVICE).get("/me"), 403, "FORBIDDEN")

    user = token("investor", investor.id, permissions=[Scope.SNAPSHOT], scope=Scope.SNAPSHOT)
    response = Client(stack.url, user, INTERNAL).get(f"/users/{investor.id}/requisite-templates")
    refused(response, 403, "FORBIDDEN")


def snapshot_with(stack, investor, token):
    return Crm(stack.url, token).snapshot(investor.id, investor.add_template()["id"])


@pytest.mark.parametrize("name", [SUBJECTS["investor"], "reports"], ids=["user", "other service"])
def test_the_scope_alone_gives_nobody_a_snapshot(stack, investor, name):
    token = stack.identity.token("crm", name, client_id="crm")

    refused(snapshot_with(stack, investor, token), 403, "FORBIDDEN")


@pytest.mark.parametrize(
    "shape",
    [{"sub": None, "client_id": "crm", "scope": [Scope.SNAPSHOT]}, {"permissions": []}],
    ids=["client_id and an array", "empty permissions"],
)
def test_a_listed_service_gets_a_snapshot_and_is_audited_by_its_name(stack, investor, shape):
    succeeded(snapshot_with(stack, investor, stack.identity.token("crm", **shape)))

    disclosed = "SELECT actor_id FROM audit WHERE owner_id = %s AND discloses"
    assert stack.sql(disclosed, investor.id) == [("crm",)]


def test_permissions_may_be_one_string(stack, investor):
    listed = f"{Permission.OPS} {Permission.PERSONAL_VIEW}"
    user = stack.user(investor.id, permissions=listed)

    succeeded(user.get("/me"))
    refused(user.get("/verification"), 403, "FORBIDDEN")


def test_only_nbf_has_a_minutes_leeway(stack):
    token, now = stack.identity.token, int(time.time())

    succeeded(call(stack, token("investor", nbf=now + 60)))
    assert_unauthenticated(call(stack, token("investor", nbf=now + 3600)))
    assert_unauthenticated(call(stack, token("investor", exp=now - 1)))


def test_a_token_may_be_32_kib(stack):
    def of_length(length):
        bare = len(stack.identity.token("investor", groups=""))
        return stack.identity.token("investor", groups="g" * ((length - bare) * 3 // 4 - 1))

    longest = of_length(32 * 1024)
    assert 32 * 1024 - 4 <= len(longest) <= 32 * 1024
    succeeded(call(stack, longest))
    assert_unauthenticated(call(stack, of_length(32 * 1024 + 8)))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"exp": 1_700_000_000}, "expired"),
        ({"nbf": 2**33}, "nbf"),
        ({"aud": "Secret"}, "PIN_JWT_AUDIENCE"),
        ({"iss": "Secret"}, "PIN_JWT_ISSUER"),
        ({"sub": "Secret"}, "PIN_SERVICES"),
        ({"scope": "Secret"}, Scope.VERIFICATION_STATUS),
    ],
    ids=str,
)
def test_a_refused_token_logs_its_reason_and_nothing_of_itself(stack, change, reason):
    token, before = stack.identity.token("crm", **change), len(stack.records())

    answer = Crm(stack.url, token).get(f"/users/{uuid4()}/verification-status")

    assert answer.status_code in (401, 403)
    [line] = [each for each in stack.records()[before:] if each["event"] == "token refused"]
    assert reason in line["reason"]
    assert line["trace_id"] == answer.json()["traceId"]
    assert not any(part in stack.logs() for part in ["Secret", *token.split(".")])


@pytest.fixture
def by_url(new_stack):
    with JwksStandIn() as jwks:
        yield new_stack(env={"PIN_JWKS": jwks.url}), jwks


@pytest.mark.parametrize("algorithm", ["RS256", "PS256", "ES256"])
@pytest.mark.parametrize("names", [("old", "new"), ("same", "same"), (None, None)], ids=str)
def test_a_key_rollover_needs_no_restart(by_url, algorithm, names):
    stack, jwks = by_url
    old, new = (SigningKey(name, algorithm) for name in names)
    jwks.keys = [old]
    succeeded(call(stack, old.sign(claims())))

    jwks.keys = [new]

    succeeded(call(stack, new.sign(claims())))
    assert_unauthenticated(call(stack, old.sign(claims())))


def test_a_published_key_of_another_algorithm_or_use_signs_nothing(by_url):
    stack, jwks = by_url
    good, *others = jwks.keys = [
        SigningKey("good"),
        SigningKey("long", "RS512"),
        SigningKey("wrapping", use="enc"),
    ]
    succeeded(call(stack, good.sign(claims())))
    for key in others:
        assert_unauthenticated(call(stack, key.sign(claims())))


@pytest.mark.parametrize(
    "published",
    [[], [SigningKey("old").jwk], [SigningKey("wrapping", use="enc").jwk], [{"alg": "none"}, 7]],
    ids=["none", "replaced", "none that signs", "none that can be read"],
)
def test_a_key_that_was_withdrawn_while_we_were_idle_is_not_believed_even_once(by_url, published):
    stack, jwks = by_url
    jwks.keys = [key := SigningKey("old")]
    seen, unseen = key.sign(claims()), key.sign(claims())

    for token in seen, unseen:
        jwks.fault = None
        succeeded(call(stack, seen))
        jwks.fault = 200, json.dumps({"keys": published}).encode()
        skip(timedelta(seconds=FRESH_SECONDS))
        assert_unauthenticated(call(stack, token))


@pytest.mark.live
def test_a_busy_process_reads_the_keys_again_without_waiting_for_them(by_url):
    stack, jwks = by_url
    jwks.keys = [key := SigningKey("busy")]
    succeeded(call(stack, token := key.sign(claims())))
    jwks.keys = []
    skip(timedelta(seconds=REFRESH_SECONDS))

    succeeded(send(stack, token))
    # Well before FRESH_SECONDS, from which a request would wait for them.
    eventually(lambda: send(stack, token).status_code == 401, 20)


def test_an_rsa_key_that_names_no_algorithm_signs_with_either(by_url):
    stack, jwks = by_url
    jwks.keys = [key := SigningKey("plain", "RS256")]
    del key.jwk["alg"]

    for key.algorithm in "RS256", "PS256":
        succeeded(call(stack, key.sign(claims())))
    key.algorithm = "RS512"
    assert_unauthenticated(call(stack, key.sign(claims())))


def test_known_keys_last_through_an_outage(by_url):
    stack, jwks = by_url
    jwks.keys = [key := SigningKey("lasting")]
    succeeded(call(stack, key.sign(claims())))

    for jwks.fault in (503, b""), (200, b"<h1>Welcome</h1>"), (200, b"{}"):
        skip(timedelta(seconds=FRESH_SECONDS))
        asked = jwks.requests
        assert_unauthenticated(call(stack, SigningKey("unknown").sign(claims())))
        assert jwks.requests > asked
        succeeded(call(stack, key.sign(claims())))
    jwks.fault = None


def test_unknown_keys_do_not_each_cost_identity_a_request(by_url):
    stack, jwks = by_url
    jwks.keys = [SigningKey("known")]
    tokens = [SigningKey(f"unknown-{number}").sign(claims()) for number in range(20)]
    asked = jwks.requests

    with ThreadPoolExecutor(len(tokens)) as pool:
        assert {each.status_code for each in pool.map(lambda t: send(stack, t), tokens)} == {401}
    assert jwks.requests - asked < len(tokens) / 2


def test_a_process_that_has_no_keys_yet_says_so_and_recovers(by_url):
    stack, jwks = by_url
    jwks.keys, jwks.fault = [key := SigningKey("late")], (503, b"")
    refused(call(stack, key.sign(claims())), 503, "IDENTITY_UNAVAILABLE")

    jwks.fault = None
    succeeded(call(stack, key.sign(claims())))
