"""The master keys that data was written under, so that a wrong keyring is noticed."""

from datetime import datetime

from peewee import IntegerField

from contracts.kit.clock import now
from infra.database import Lock, lock, transaction
from infra.keyring import Keyring, KeyringError, MasterKey
from models.orm.base import BytesColumn, Column, Row


class KeyVersion(Row):
    """Whatever is encrypted under a master key refers to this row by foreign key."""

    version = IntegerField(primary_key=True)
    check_value = BytesColumn[bytes]()
    wrapped_secret = BytesColumn[bytes | None](null=True)
    first_used_at = Column[datetime](default=now)

    def is_in(self, ring: Keyring) -> bool:
        """Whether the keyring holds these very bytes under this version."""
        return self.version in ring.keys and self.check_value == _check_value(ring, self.version)


class RetiredKey(Row):
    """Keeps a process with a stale keyring from bringing a retired version back."""

    version = IntegerField(primary_key=True)
    retired_at = Column[datetime](default=now)


def verify_keyring(ring: Keyring) -> set[int]:
    """Refuse a keyring that cannot read what is stored, and register its active version.

    Returns the versions whose bytes the database vouches for.
    """
    with transaction():
        versions = matching_versions(ring)
        if ring.active not in versions:
            lock(Lock.KEYS)
            register_active(ring)
    return versions | {ring.active}


def register_active(ring: Keyring) -> None:
    """Call it under the keys lock."""
    refuse_retired_active(ring)
    if ring.active not in matching_versions(ring):
        KeyVersion(version=ring.active, check_value=_check_value(ring, ring.active)).insert_later()


def refuse_retired_active(ring: Keyring) -> None:
    if RetiredKey.get_or_none(RetiredKey.version == ring.active):
        raise KeyringError(f"key version {ring.active} has been retired, and cannot be active")


def matching_versions(ring: Keyring) -> set[int]:
    """The versions in use. Raises `KeyringError` unless the keyring holds exactly those keys."""
    used = list(KeyVersion.select())
    for row in used:
        if row.version not in ring.keys:
            raise KeyringError(f"the keyring lacks key version {row.version}, which is in use")
        if not row.is_in(ring):
            raise KeyringError(f"key version {row.version} is not the key that the data is under")
    return {row.version for row in used}


def _check_value(ring: Keyring, version: int) -> bytes:
    return MasterKey(version, ring.keys[version]).check_value
