"""The `keys` commands side by side, without the right to write, and on Vault."""

import json
import os
import subprocess
from functools import partial
from pathlib import Path

import pytest

from manage.local.service import PIN_PROFILE
from tests.support.commands import at_once
from tests.support.programs import program
from tests.support.rotation import key_file, key_status, reencrypt_now
from tests.support.vault import real_vault

pytestmark = pytest.mark.live


@pytest.fixture
def stack(new_stack):
    """The database knows key 1."""
    stack = new_stack()
    stack.stop()
    return stack


def test_two_adds_at_once_give_two_keys(stack):
    runs = at_once([partial(stack.spawn, "keys", "add")] * 2)
    assert sorted(run.stdout for run in runs) == ["2\n", "3\n"]
    assert len(set(key_file(stack).read().keys.values())) == 3


def test_a_read_only_secret_is_rotated_through_a_copy(stack):
    """The runbook's steps. `publish` plays the platform's secret store."""
    folder, copy = stack.folder / "secret", Path(stack.env["PIN_KEYS"])
    folder.mkdir()
    mounted = folder / "keyring.json"
    # Root gives up its right to ignore file modes.
    as_user = [] if os.getuid() else [program("setpriv"), "--bounding-set=-dac_override"]

    def publish():
        folder.chmod(0o700)
        mounted.unlink(missing_ok=True)
        mounted.write_bytes(copy.read_bytes())
        mounted.chmod(0o400)
        folder.chmod(0o500)

    def in_the_pod(*arguments):
        command, env = (
            [*as_user, *PIN_PROFILE, *arguments],
            stack.environment({"PIN_KEYS": mounted}),
        )
        run = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
        return run.returncode, run.stdout + run.stderr

    publish()
    assert in_the_pod("keys", "add") == (1, "Error: cannot write PIN_KEYS: Permission denied\n")
    stack.run("keys", "add")
    publish()
    assert in_the_pod("keys", "activate", "2")[0] == 1
    assert stack.sql("SELECT version FROM key_version") == [(1,)]
    stack.run("keys", "activate", 2)
    publish()
    assert in_the_pod("reencrypt")[0] == 0
    assert "is retired, but is still in the keyring" in in_the_pod("keys", "retire", "1")[1]
    assert key_status(stack)[0] == ("1", "retired", "still in the keyring")
    stack.run("keys", "retire", 1)
    publish()
    assert list(json.loads(mounted.read_text())["keys"]) == ["2"]

    folder.chmod(0o700)  # the file's own mode is no obstacle
    assert in_the_pod("keys", "add") == (0, "3\n")


def test_a_service_moves_its_keyring_to_vault_and_rotates_it_there(live_stack, tmp_path):
    stack = live_stack(["web", "identity"])
    user, file = stack.new_investor(), stack.env["PIN_KEYS"]
    before = user.profile()
    with real_vault(tmp_path) as vault:
        shell = {"HOME": tmp_path, "VAULT_ADDR": vault.url, "VAULT_TOKEN": vault.token}
        put = ["kv", "put", "-mount=secret", "-cas=0", "pin-profile/keyring", f"@{file}"]
        subprocess.run([program("vault"), *put], env=shell, check=True, capture_output=True)
        stack.stop("web", "identity")
        Path(file).unlink()
        stack.env |= vault.settings
        stack.start("web")

        runs = at_once([partial(stack.spawn, "keys", "add")] * 2)
        assert sorted(run.stdout for run in runs) == ["2\n", "3\n"]
        stack.run("keys", "activate", 3)
        assert reencrypt_now(stack).done == 2
        stack.run("keys", "retire", 1)

        assert [line[1] for line in key_status(stack)] == ["retired", "inactive", "active"]
        assert user.profile() == before
        assert vault.token not in stack.logs()
