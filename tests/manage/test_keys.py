"""The `keys` commands, as an operator runs them."""

import os
import stat
from pathlib import Path

import pytest
from msgspec.structs import replace

from infra.database import transaction
from infra.keyring import Keyring, KeyringError
from models.messaging.dead_letter import DeadLetter, KafkaRecord
from tests.support.full_account import decrypt_everything
from tests.support.inprocess import services_of
from tests.support.rotation import activate_new_key, key_file, key_status, reencrypt_now, retire


@pytest.fixture
def stack(new_stack):
    """No process runs, but one has: the database knows key 1."""
    idle = new_stack(started=False)
    with services_of(idle):
        return idle


def refusal(stack, *arguments, env=None):
    """The one line of a `keys` command that must fail and leave the keyring as it is."""
    path = Path(stack.env["PIN_KEYS"])
    before = path.read_bytes()
    run = stack.run("keys", *arguments, env=env, check=False)
    assert (run.returncode, run.stdout) == (1, "")
    assert path.read_bytes() == before
    return run.stderr.splitlines()[-1]


def leave_a_record(stack):
    with services_of(stack), transaction():
        DeadLetter.keep(KafkaRecord(0, 0, 0, None, b"specimen", ""), None, "NotJson")


def test_init_makes_a_private_keyring_once_and_needs_no_database(stack):
    path = stack.folder / "other.json"
    stack.run("keys", "init", env={"PIN_KEYS": path, "DATABASE_URL": None})
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert list(Keyring.decode(path.read_text()).keys) == [1]
    assert "never overwritten" in refusal(stack, "init")


def test_a_key_goes_from_added_to_retired_and_each_step_is_audited(stack):
    stack.env["PIN_OPERATOR"] = "specimen"
    assert stack.run("keys", "add").stdout == "2\n"
    assert key_file(stack).read().active == 1
    leave_a_record(stack)
    stack.run("keys", "activate", 2)
    assert key_status(stack) == [
        ("1", "inactive", "dead_letter 1, ledger 1"),
        ("2", "active", "nothing is under it"),
    ]
    assert "still needed (dead_letter: 1, ledger: 1)" in refusal(stack, "retire", 1)

    assert stack.run("reencrypt").stdout.endswith("Went through 1 records.\n")
    stack.run("keys", "retire", 1)

    assert list(key_file(stack).read().keys) == [2]
    assert key_status(stack)[0] == ("1", "retired", "nothing is under it")
    assert stack.sql("SELECT action, actor_id, fields FROM audit ORDER BY id") == [
        ("addKey", "specimen", ["version 2"]),
        ("activateKey", "specimen", ["version 2"]),
        ("runJob", "specimen", ["re-encrypt"]),
        ("retireKey", "specimen", ["version 1"]),
    ]


def test_unknown_and_active_versions_are_refused(stack):
    assert "no key version 7" in refusal(stack, "activate", 7)
    assert "no key version 7" in refusal(stack, "retire", 7)
    assert "is the active one" in refusal(stack, "retire", 1)
    assert stack.run("keys", "retire", 0, check=False).returncode == 2
    assert not stack.sql("SELECT 1 FROM audit")


def test_a_retired_number_is_never_given_out_or_activated_again(stack):
    stack.run("keys", "add")
    with_two = key_file(stack).read()
    retire(stack, 2)
    assert stack.run("keys", "add").stdout == "3\n"
    key_file(stack).update(lambda ring: replace(ring, keys=with_two.keys | ring.keys))
    assert "has been retired" in refusal(stack, "activate", 2)


def test_status_fails_on_an_old_copy_whose_active_key_is_retired(stack):
    activate_new_key(stack)
    both = key_file(stack).read()
    retire(stack, 1)
    key_file(stack).update(lambda _: replace(both, active=1))

    run = stack.run("keys", "status", check=False)

    assert run.returncode == 1
    assert "key version 1 has been retired, and cannot be active" in run.stderr


def test_init_names_a_missing_folder(stack, tmp_path):
    missing = {"PIN_KEYS": tmp_path / "unmounted" / "keyring.json"}
    assert refusal(stack, "init", env=missing).endswith("PIN_KEYS: its folder does not exist")


def test_another_installations_keyring_is_left_alone(stack):
    key_file(stack).update(lambda _: Keyring(1, 1, {1: os.urandom(32), 2: os.urandom(32)}))
    assert "is not the key that the data is under" in refusal(stack, "add")
    assert "is not the key that the data is under" in refusal(stack, "activate", 2)
    assert "never used this keyring" in refusal(stack, "retire", 2)
    assert stack.run("keys", "status", check=False).returncode == 1


def test_the_wrong_database_cannot_retire_a_key_that_the_right_one_needs(stack, database_url):
    leave_a_record(stack)
    activate_new_key(stack)
    wrong = {"DATABASE_URL": database_url}
    assert "never used this keyring" in refusal(stack, "retire", 1, env=wrong)
    with services_of(stack, wrong):
        pass
    assert "older than this database" in refusal(stack, "retire", 1, env=wrong)
    assert "still needed" in refusal(stack, "retire", 1, "--never-used")


def test_a_key_from_before_the_first_start_is_retired_on_the_operators_word(new_stack):
    stack = new_stack(started=False)
    activate_new_key(stack)
    stack.run("keys", "retire", 1, "--never-used")
    assert list(key_file(stack).read().keys) == [2]


def test_retiring_mends_an_unneeded_key_that_was_removed_too_early(stack):
    leave_a_record(stack)
    activate_new_key(stack)
    stack.start()
    stack.keep_ledger()
    key_file(stack).update(lambda ring: replace(ring, keys={2: ring.keys[2]}))
    broken = stack.run("keys", "status", check=False)
    assert (broken.returncode, broken.stdout.split()[:2]) == (1, ["1", "MISSING"])
    with pytest.raises(KeyringError, match="still needed"):
        retire(stack, 1)
    stack.sql("DELETE FROM dead_letter")

    stack.run("keys", "retire", 1)

    assert [line[1] for line in key_status(stack)] == ["retired", "active"]


def test_a_backup_from_before_a_rotation_opens_once_the_old_key_is_put_back(stack, postgres):
    leave_a_record(stack)
    (before,), old_keys = decrypt_everything(stack), key_file(stack).read().keys
    stack.disconnect()
    postgres.create_database(backup := f"{stack.database}_backup", stack.database)
    activate_new_key(stack)
    reencrypt_now(stack)
    retire(stack, 1)
    postgres.sql(f"DROP DATABASE {stack.database} WITH (FORCE)")
    postgres.sql(f"ALTER DATABASE {backup} RENAME TO {stack.database}")
    assert "lacks key version 1" in stack.run("reencrypt", check=False).stderr

    key_file(stack).update(lambda ring: replace(ring, keys=old_keys | ring.keys))
    stack.start()
    stack.catch_up()
    reencrypt_now(stack)
    retire(stack, 1)

    assert before.clear
    assert [cell.clear for cell in decrypt_everything(stack)] == [before.clear]


def test_a_missing_keyring_or_schema_is_told_in_one_line(stack, factory, postgres):
    assert "cannot read PIN_KEYS" in refusal(stack, "add", env={"PIN_KEYS": "absent.json"})
    with factory.database(migrated=False) as name:
        assert "not migrated" in refusal(stack, "add", env={"DATABASE_URL": postgres.url(name)})
