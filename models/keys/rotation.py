"""Adding, activating and retiring master keys, with the keyring and the database kept in step."""

import os

from msgspec.structs import replace

from contracts.access import Author
from infra.cipher import KEY_BYTES
from infra.database import Lock, StaleKeyring, lock, transaction
from infra.keyring import Keyring, KeyringError, KeySource
from models.keys.key_version import KeyVersion, RetiredKey, matching_versions, register_active
from models.keys.reencryption import key_usage
from models.privacy.audit import Audit


def add_key(source: KeySource, operator: Author) -> int:
    """Return the new version. A number is never used twice: backups may need the old key."""
    with transaction():
        lock(Lock.KEYS)
        retired = [row.version for row in RetiredKey.select()]

        def added(ring: Keyring) -> Keyring:
            matching_versions(ring)
            version = max(*ring.keys, *retired, 0) + 1
            return replace(ring, keys=ring.keys | {version: os.urandom(KEY_BYTES)})

        version = max(source.update(added).keys)
        Audit.add("addKey", operator, None, fields=[f"version {version}"])
    return version


def activate_key(source: KeySource, version: int, operator: Author) -> None:
    def activated(ring: Keyring) -> Keyring:
        if version not in ring.keys:
            raise KeyringError(f"the keyring has no key version {version}")
        ring = replace(ring, active=version)
        register_active(ring)
        return ring

    with transaction():
        lock(Lock.KEYS)
        Audit.add("activateKey", operator, None, fields=[f"version {version}"])
        source.update(activated)


def retire_key(
    source: KeySource, version: int, operator: Author, *, never_used: bool = False
) -> None:
    """Once this returns, the database accepts nothing under the version.

    The keyring may lack it already: that mends a key which was removed too early, but unneeded.
    """
    try:
        with transaction():
            lock(Lock.KEYS)
            ring = source.read()
            _require_known(ring, version, never_used=never_used)
            _require_unneeded(ring, version)
            KeyVersion.delete().where(KeyVersion.version == version).execute()
            RetiredKey.insert(version=version).on_conflict_ignore().execute()
            Audit.add("retireKey", operator, None, fields=[f"version {version}"])
    except StaleKeyring:
        raise KeyringError(f"a process has just written under version {version}") from None


def remove_key(source: KeySource, version: int) -> None:
    """Drop a retired version's bytes."""

    def without(ring: Keyring) -> Keyring:
        if ring.active == version:
            raise KeyringError(f"key version {version} is the active one")
        return replace(ring, keys={n: key for n, key in ring.keys.items() if n != version})

    source.update(without)


def _require_known(ring: Keyring, version: int, *, never_used: bool) -> None:
    """A database other than the service's would find any key unneeded."""
    known = {row.version for table in (KeyVersion, RetiredKey) for row in table.select()}
    if version not in known and version not in ring.keys:
        raise KeyringError(f"the keyring has no key version {version}")
    active = KeyVersion.get_or_none(KeyVersion.version == ring.active)
    if active is None or not active.is_in(ring):
        raise KeyringError("this database has never used this keyring; check DATABASE_URL")
    if version < min(known) and not never_used:
        raise KeyringError(
            f"key version {version} is older than this database, so another may need it; "
            "check DATABASE_URL, or say --never-used"
        )


def _require_unneeded(ring: Keyring, version: int) -> None:
    if version == ring.active:
        raise KeyringError(f"key version {version} is the active one; activate another first")
    if needs := key_usage([version]).get(version):
        listed = ", ".join(f"{table}: {count}" for table, count in needs.items())
        raise KeyringError(
            f"key version {version} is still needed ({listed}); run `pin-profile reencrypt`"
        )
