"""The master keys that data was written under, so that a wrong keyring is noticed."""

import os
from datetime import datetime

from peewee import IntegerField

from contracts.errors import RecordUnreadable
from contracts.kit.clock import now
from infra.cipher import KEY_BYTES
from infra.database import Lock, Standing, lock, transaction
from infra.keyring import Keyring, KeyringError, MasterKey
from infra.keys import Vouched
from models.messaging.command import put_keys_under
from models.orm.base import BytesColumn, Column, Row

_SECRET_PLACE = "key_version.wrapped_secret"  # noqa: S105 - a column's name


class KeyVersion(Row):
    """Whatever is encrypted under a master key refers to this row by foreign key.

    Every version wraps the same secret, for the hashes that must stay equal through a rotation.
    """

    version = IntegerField(primary_key=True)
    check_value = BytesColumn[bytes]()
    wrapped_secret = BytesColumn[bytes | None](null=True)
    first_used_at = Column[datetime](default=now)

    def is_in(self, ring: Keyring) -> bool:
        """Whether the keyring holds these very bytes under this version."""
        return (
            self.version in ring.keys
            and self.check_value == _master(ring, self.version).check_value
        )

    def wrap_secret(self, ring: Keyring, secret: bytes) -> None:
        wrapped = _master(ring, self.version).cipher.encrypt(secret, _SECRET_PLACE, KEY_BYTES)
        KeyVersion.update(wrapped_secret=wrapped).where(
            KeyVersion.version == self.version
        ).execute()

    def unwrap_secret(self, ring: Keyring) -> bytes:
        try:
            cipher = _master(ring, self.version).cipher
            return cipher.decrypt(self.wrapped_secret or b"", _SECRET_PLACE)
        except RecordUnreadable:
            raise KeyringError(f"key version {self.version} has a damaged wrapped_secret") from None


class RetiredKey(Row):
    """Keeps a process with a stale keyring from bringing a retired version back."""

    version = IntegerField(primary_key=True)
    retired_at = Column[datetime](default=now)


def verify_keyring(ring: Keyring) -> Vouched:
    """Refuse a keyring that cannot read what is stored, and register its active version."""
    with transaction(needs=Standing.UNKNOWN):
        used = matching_versions(ring)
        if ring.active not in used or used[ring.active].wrapped_secret is None:
            lock(Lock.KEYS)
            register_active(ring)
            used = matching_versions(ring)
    return Vouched(frozenset(used), used[ring.active].unwrap_secret(ring))


def register_active(ring: Keyring) -> None:
    """Call it under the keys lock."""
    refuse_retired_active(ring)
    used = matching_versions(ring)
    holder = next((row for row in used.values() if row.wrapped_secret), None)
    secret = holder.unwrap_secret(ring) if holder else _first_secret()
    if ring.active not in used:
        new = KeyVersion(version=ring.active, check_value=_master(ring, ring.active).check_value)
        new.insert_later()
        used[ring.active] = new
    for row in used.values():
        if row.wrapped_secret is None:
            row.wrap_secret(ring, secret)


def refuse_retired_active(ring: Keyring) -> None:
    if RetiredKey.get_or_none(RetiredKey.version == ring.active):
        raise KeyringError(f"key version {ring.active} has been retired, and cannot be active")


def matching_versions(ring: Keyring) -> dict[int, KeyVersion]:
    """The versions in use. Raises `KeyringError` unless the keyring holds exactly those keys."""
    used = list(KeyVersion.select())
    for row in used:
        if row.version not in ring.keys:
            raise KeyringError(f"the keyring lacks key version {row.version}, which is in use")
        if not row.is_in(ring):
            raise KeyringError(f"key version {row.version} is not the key that the data is under")
    return {row.version: row for row in used}


def _first_secret() -> bytes:
    """It commits together with the stored hashes under it, so no process sees both kinds."""
    secret = os.urandom(KEY_BYTES)
    put_keys_under(secret)
    return secret


def _master(ring: Keyring, version: int) -> MasterKey:
    return MasterKey(version, ring.keys[version])
