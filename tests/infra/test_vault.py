"""The keyring in Vault. Tests that take `vault` run on the real server and on the stand-in."""

import pytest
from structlog.testing import capture_logs

from infra.keyring import Keyring, KeyringError
from infra.vault import VaultKeys, VaultSettings
from manage.local.system import HOST, free_port
from tests.support.rotation import with_new_key
from tests.support.vault import POLICIES, ROLE, SECRET, real_vault, stand_in
from tests.support.waiting import eventually

pytestmark = pytest.mark.live

RING = Keyring.generate()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with real_vault(tmp_path_factory.mktemp("vault")) as running:
        yield running


@pytest.fixture
def real(server):
    server.forget()
    return server


@pytest.fixture
def imitation():
    with stand_in() as running:
        yield running


@pytest.fixture(params=["imitation", "real"])
def vault(request):
    return request.getfixturevalue(request.param)


def source(vault, **changes):
    settings = {"address": vault.address, "token": vault.token, "role": None, "jwt_file": None}
    return VaultKeys(
        VaultSettings(**settings | {"auth_mount": "kubernetes", "namespace": None} | changes)
    )


def filled(vault, **changes):
    source(vault).create(RING)
    return source(vault, **changes)


def has_expired(vault, token):
    return vault.call("GET", SECRET, token=token).status_code == 403


def fails(call, text):
    with pytest.raises(KeyringError, match=text):
        call()


@pytest.fixture
def jwt_file(imitation, tmp_path):
    (tmp_path / "token").write_text(imitation.jwt + "\n")
    return tmp_path / "token"


def test_a_keyring_is_created_once_and_read_back(vault):
    fails(source(vault).read, "has no secret")
    keys = filled(vault)
    fails(lambda: keys.create(Keyring.generate()), "never overwritten")
    assert keys.read() == RING


def test_a_change_made_meanwhile_is_not_lost(vault):
    keys, rival = filled(vault), []

    def add_after_a_rival(ring):
        if not rival:
            rival.append(source(vault).update(with_new_key))
        return with_new_key(ring)

    final = keys.update(add_after_a_rival)
    assert keys.read() == final
    assert sorted(final.keys) == [1, 2, 3]
    assert final.keys[2] == rival[0].keys[2]


def test_an_update_gives_up_on_a_keyring_that_keeps_changing(vault):
    keys = filled(vault)
    fails(
        lambda: keys.update(lambda ring: source(vault).update(with_new_key) and ring),
        "keeps changing",
    )
    assert len(keys.read().keys) > 1


def test_a_sealed_vault_is_named_and_outlasted(vault):
    keys = filled(vault)
    with vault.sealed():
        fails(keys.read, "is sealed")
        fails(lambda: keys.update(with_new_key), "is sealed")
    assert keys.read() == RING


def test_a_wrong_or_expired_token_is_denied(vault):
    fails(filled(vault, token="wrong").read, "denies access")
    token = vault.new_token(seconds=1)
    eventually(lambda: has_expired(vault, token))
    fails(source(vault, token=token).read, "denies access")


def test_a_token_in_use_outlives_its_first_lease(vault):
    keys, unused = filled(vault, token=vault.new_token(seconds=4)), vault.new_token(seconds=4)

    def is_in_use_still():
        assert keys.read() == RING
        return has_expired(vault, unused)

    eventually(is_in_use_still)
    assert keys.read() == RING


def test_a_token_that_may_not_renew_itself_reads_and_the_log_says_why_it_will_end(real):
    keys = filled(real, token=real.new_token(policy=POLICIES[0].splitlines()[0]))

    with capture_logs() as records:
        assert keys.read() == keys.read() == RING

    (record,) = records
    assert "auth/token/renew-self" in record["cause"]


def test_a_node_that_is_a_moment_behind_is_asked_again(imitation):
    """Only Vault Enterprise has such nodes."""
    keys = filled(imitation)
    for call in keys.read, keys.read, lambda: keys.update(with_new_key):
        imitation.answers_behind = 2
        assert call().keys[1] == RING.keys[1]

    imitation.answers_behind = 100
    fails(keys.read, "cannot be used")


def test_a_secret_that_is_no_keyring_is_refused_unquoted(vault):
    vault.call("POST", SECRET, {"data": {"password": "specimen"}}).raise_for_status()
    fails(source(vault).read, "^PIN_KEYS does not hold a valid keyring$")


def test_a_deleted_keyring_is_not_replaced_and_can_be_brought_back(real):
    keys = filled(real)
    real.call("DELETE", SECRET).raise_for_status()
    fails(keys.read, "has no secret")
    fails(lambda: keys.create(Keyring.generate()), "never overwritten")
    real.call("POST", SECRET.replace("/data/", "/undelete/"), {"versions": [1]}).raise_for_status()
    assert keys.read() == RING


def test_an_engine_without_check_and_set_is_refused(real):
    real.call("POST", "/v1/sys/mounts/plain", {"type": "kv"}).raise_for_status()
    keys = source(real, address=f"{real.url}/v1/plain/data/keyring")
    fails(lambda: keys.create(RING), "not in a KV version 2 engine")


def test_the_runbooks_policies_let_the_service_read_and_the_operator_write(real):
    service, operator = (source(real, token=real.new_token(policy=each)) for each in POLICIES)
    operator.create(RING)
    assert operator.update(with_new_key) == service.read()
    fails(lambda: service.update(with_new_key), "denies access")


def test_a_slow_answer_is_given_up_on(imitation):
    keys = filled(imitation)
    with imitation.slow():
        fails(keys.read, "ReadTimeout")
    assert keys.read() == RING


def test_an_absent_vault_is_named(imitation):
    fails(source(imitation, address=f"http://{HOST}:{free_port()}{SECRET}").read, "ConnectionError")


def test_kubernetes_login_is_made_once_and_again_when_the_token_ends(imitation, jwt_file):
    keys = filled(imitation, token=None, role=ROLE, jwt_file=jwt_file)
    assert keys.read() == keys.read() == RING
    assert imitation.logins == 1

    imitation.login_seconds = 2
    keys = source(imitation, token=None, role=ROLE, jwt_file=jwt_file)
    keys.read()
    imitation.jwt = "the next one"
    jwt_file.write_text(imitation.jwt)
    eventually(lambda: keys.read() == RING and imitation.logins == 3)


def test_a_denying_policy_does_not_cause_a_login_for_every_read(imitation, jwt_file):
    keys = filled(imitation, token=None, role=ROLE, jwt_file=jwt_file)
    imitation.is_denying = True
    for _ in range(5):
        fails(keys.read, "denies access")
    assert imitation.logins == 1
    imitation.is_denying = False
    assert keys.read() == RING


def test_a_failed_login_names_the_setting(imitation, jwt_file):
    fails(filled(imitation, role="other", jwt_file=jwt_file).read, "PIN_VAULT_ROLE")
    keys = source(imitation, role=ROLE, jwt_file=jwt_file)
    jwt_file.write_text("wrong")
    fails(keys.read, "refuses the login")
    jwt_file.unlink()
    fails(keys.read, "cannot read PIN_VAULT_JWT_FILE")


def test_the_namespace_is_sent(imitation):
    filled(imitation, namespace="pin").read()
    assert imitation.headers["X-Vault-Namespace"] == "pin"


def test_plain_http_never_goes_through_a_proxy(imitation, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://{HOST}:{free_port()}")
    for name in "no_proxy", "NO_PROXY":
        monkeypatch.delenv(name, raising=False)
    assert filled(imitation).read() == RING


@pytest.mark.parametrize(
    ("changes", "text"),
    [
        ({"address": f"http://vault.invalid{SECRET}"}, "must use https"),
        ({"address": "https://vault.invalid/secret/keyring"}, "must look like"),
        ({"token": None}, "VAULT_TOKEN or PIN_VAULT_ROLE"),
    ],
)
def test_a_bad_setting_is_refused_before_any_call(imitation, changes, text):
    with pytest.raises(ValueError, match=text):
        source(imitation, **changes)
