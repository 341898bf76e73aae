"""The keyring's format and file, and a process's view of it."""

import json
import os
import stat
from base64 import b64encode
from datetime import timedelta
from functools import partial

import pytest
from prometheus_client import REGISTRY

from contracts.errors import CryptoUnavailable, DatabaseUnavailable
from infra.keyring import KeyFile, Keyring, KeyringError, MasterKey
from infra.keys import PASSING_SECONDS, Keys, Vouched
from tests.support.clock import skip
from tests.support.commands import at_once
from tests.support.rotation import with_new_key

KEY = b64encode(bytes(range(32))).decode()
VALID = {"format": 1, "active": 1, "keys": {"1": KEY}}


@pytest.fixture
def path(tmp_path):
    KeyFile(tmp_path / "keyring.json").create(Keyring.generate())
    return tmp_path / "keyring.json"


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_the_documented_form_is_read_and_written():
    ring = Keyring.decode(json.dumps(VALID))
    assert ring.keys == {1: bytes(range(32))}
    assert json.loads(ring.encode()) == VALID


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        json.dumps(VALID)[:-3],
        json.dumps(VALID | {"format": 2}),
        json.dumps(VALID | {"active": 2}),
        json.dumps(VALID | {"keys": {"1": KEY[:24]}}),
        json.dumps(VALID | {"keys": {"1": KEY, "0": KEY}}),
        json.dumps(VALID | {"old": {"7": KEY}}),
        json.dumps(VALID | {"keys": {"1": KEY, "2": KEY}}).replace('"2"', '"1"'),
    ],
)
def test_a_faulty_keyring_is_refused_without_showing_a_key(text):
    with pytest.raises(KeyringError) as refusal:
        Keyring.decode(text)
    assert KEY[:24] not in str(refusal.value)


def test_a_keyring_does_not_print_its_keys():
    ring = Keyring.decode(json.dumps(VALID))
    assert KEY not in repr(ring)
    assert repr(ring.keys[1]) not in repr(ring)


def test_the_stored_check_value_is_no_key():
    secret = os.urandom(32)
    master = MasterKey(1, secret)
    assert len({secret, master.check_value, master.cipher.key, master.fingerprint("")}) == 4


def test_a_file_saved_by_a_windows_editor_is_read(path):
    path.write_bytes(json.dumps(VALID, indent=2).replace("\n", "\r\n").encode("utf-8-sig"))
    assert KeyFile(path).read().active == 1


def test_a_new_file_is_private_and_never_overwritten(path):
    before = path.read_bytes()
    with pytest.raises(KeyringError, match="never overwritten"):
        KeyFile(path).create(Keyring.generate())
    assert (path.read_bytes(), mode(path)) == (before, 0o600)


@pytest.mark.parametrize("chosen", [0o400, 0o600, 0o640])
def test_a_change_keeps_the_mode_and_the_owner(path, chosen):
    owner = (65534, 65534) if os.getuid() == 0 else (path.stat().st_uid, path.stat().st_gid)
    os.chown(path, *owner)
    path.chmod(chosen)
    KeyFile(path).update(with_new_key)
    assert (mode(path), path.stat().st_uid, path.stat().st_gid) == (chosen, *owner)


def test_a_change_goes_through_a_link(path):
    link = path.with_name("link")
    link.symlink_to(path)
    assert KeyFile(link).update(with_new_key) == KeyFile(path).read()
    assert link.is_symlink()


def test_a_change_leaves_no_other_copy_not_even_a_killed_writers(path):
    path.with_name(".keyring.json.draft").write_text(path.read_text())
    KeyFile(path).update(with_new_key)
    assert list(path.parent.iterdir()) == [path]


def test_changes_at_once_lose_no_key_and_readers_see_whole_files(path):
    results = at_once([partial(KeyFile(path).update, with_new_key), KeyFile(path).read] * 8)
    final = KeyFile(path).read()
    assert sorted(final.keys) == list(range(1, 10))
    assert all(ring.keys.items() <= final.keys.items() for ring in results)


def vouch(*versions):
    return Vouched(frozenset(versions), b"specimen")


def test_an_unknown_version_is_loaded_at_once(path):
    with Keys(KeyFile(path), lambda ring: vouch(*ring.keys), 60) as keys:
        KeyFile(path).update(with_new_key)
        assert keys.version(2).version == 2
        with pytest.raises(CryptoUnavailable):
            keys.version(3)


def test_a_key_that_the_database_has_not_vouched_for_is_not_used(path):
    KeyFile(path).update(with_new_key)
    with Keys(KeyFile(path), lambda _: vouch(1), 60) as keys, pytest.raises(CryptoUnavailable):
        keys.version(2)


def test_a_short_outage_of_the_source_goes_unnoticed(path):
    with Keys(KeyFile(path), lambda ring: vouch(*ring.keys), 600) as keys:
        path.unlink()
        keys.reload(60)
        assert keys.failure
        assert keys.active().version == 1


def test_only_a_failure_that_lasts_counts_towards_the_alert(path):
    counted = partial(REGISTRY.get_sample_value, "pin_crypto_errors_total", {"kind": "keys"})
    ring, before = KeyFile(path).read(), counted()
    answers = [ring]

    class Source:
        def read(self):
            if (answer := answers.pop(0) if answers[1:] else answers[0]) is None:
                raise KeyringError("Vault is sealed or down")
            return answer

    with Keys(Source(), lambda _: vouch(1), 600) as keys:
        for _ in range(2):
            answers[:] = None, ring
            keys.reload(60)
            keys.reload(60)
            skip(timedelta(seconds=PASSING_SECONDS))
        assert counted() == before

        answers[:] = [None]
        keys.reload(60)
        skip(timedelta(seconds=PASSING_SECONDS))
        keys.reload(60)
        assert counted() > before
        assert keys.ready


def test_without_the_database_a_known_keyring_serves_on_and_a_changed_one_does_not(path):
    checks = []

    def verify(ring):
        checks.append(ring)
        if len(checks) > 1:
            raise DatabaseUnavailable
        return vouch(1)

    with Keys(KeyFile(path), verify, 60) as keys:
        for _ in range(3):
            skip(timedelta(seconds=40))
            keys.reload(60)
        assert len(checks) > 3
        assert keys.ready
        KeyFile(path).update(with_new_key)
        keys.reload(60)
        skip(timedelta(seconds=60))
        assert not keys.ready
        with pytest.raises(DatabaseUnavailable):
            keys.active()
