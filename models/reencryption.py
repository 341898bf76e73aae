"""Moving stored data to the active master key. It changes no version and publishes nothing."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from peewee import fn

from contracts.errors import RecordUnreadable
from contracts.values import Value
from infra.keys import Keys
from models.account import lock_account
from models.command import CommandRow
from models.dead_letter import DeadLetter
from models.document import Document
from models.erasure import ErasureRecord
from models.key_version import KeyVersion
from models.person import Person
from models.profile import Profile
from models.scan import Scan
from models.sealed import Held, KeyHolder, MasterSealed, Sealed
from models.template import Template
from models.verification import Verification

MASTER_SEALED: tuple[type[MasterSealed], ...] = (CommandRow, DeadLetter, ErasureRecord)
_IN_ACCOUNTS: tuple[Any, ...] = (Person, Document, Verification)
_VERSIONED: tuple[Any, ...] = (Profile, *_IN_ACCOUNTS, *MASTER_SEALED)


class Moved(Value):
    """`unreadable` names, as table and id, the rows that stay under their old key."""

    records: int
    unreadable: list[str]


def key_usage() -> dict[int, dict[str, int]]:
    """How many rows of each table need each key version."""
    usage: dict[int, dict[str, int]] = {row.version: {} for row in KeyVersion.select()}
    for table in _VERSIONED:
        counts = table.select(table.key_version, fn.COUNT(table.key_version))
        for version, count in counts.group_by(table.key_version).tuples():
            if version is not None:
                usage.setdefault(version, {})[table._meta.table_name] = count
    return usage


def old_versions(keys: Keys) -> list[int]:
    """The versions, other than the active one, that something is still under."""
    active = keys.active().version
    return [
        row.version
        for row in KeyVersion.select().where(KeyVersion.version != active)
        if any(
            table.select().where(table.key_version == row.version).exists() for table in _VERSIONED
        )
    ]


def accounts_under(old: list[int], after: UUID, limit: int) -> list[UUID]:
    condition = Profile.key_version.in_(old)
    for table in _IN_ACCOUNTS:
        own = table.select().where(table.owner_id == Profile.id, table.key_version.in_(old))
        condition |= fn.EXISTS(own)
    query = Profile.select(Profile.id).where(Profile.id > after, condition)
    return [profile.id for profile in query.order_by(Profile.id).limit(limit)]


def move_account(keys: Keys, account_id: UUID) -> Moved:
    """Give each of the account's records that needs it a fresh data key and fresh hashes."""
    lock_account(account_id)
    holders: list[KeyHolder] = [
        *Profile.select().where(Profile.id == account_id),
        *Person.select().where(Person.owner_id == account_id),
        *Verification.select().where(Verification.owner_id == account_id),
    ]
    held: dict[UUID, list[Held]] = defaultdict(list)
    held[account_id] += Template.select().where(Template.owner_id == account_id)
    for table in (Document, Scan):
        for row in table.select().where(table.owner_id == account_id):
            held[row.person_id].append(row)

    active = keys.active().version
    records, unreadable = 0, []
    for holder in holders:
        holder.keys = keys
        rows: list[Sealed] = [holder, *holder.holding(held[holder.id])]
        if stale := sum(getattr(row, "key_version", None) not in (None, active) for row in rows):
            # A group with a damaged row stays as it is, so that a backup of the row still fits.
            damaged = _unreadable_among(rows)
            unreadable += damaged
            if not damaged:
                _rekey(keys, holder, rows)
                records += stale
    return Moved(records, unreadable)


def rows_under(
    table: type[MasterSealed], old: list[int], after: UUID, limit: int
) -> list[MasterSealed]:
    """Locked until the transaction ends, so that no outcome or erasure is overwritten.

    A busy row is left for the next pass: waiting for it could deadlock with an erasure.
    """
    query = table.select().where(table.key_version.in_(old), table.id > after)
    return list(query.order_by(table.id).limit(limit).for_update(skip_locked=True))


def move_rows(keys: Keys, rows: Sequence[MasterSealed]) -> Moved:
    unreadable = []
    for row in rows:
        row.keys = keys
        if damaged := _unreadable_among([row]):
            unreadable += damaged
            continue
        contents = row.decrypted()
        row.key_version = keys.active().version
        row.encrypt(contents)
        row.save()
    return Moved(len(rows) - len(unreadable), unreadable)


def _unreadable_among(rows: Sequence[Sealed]) -> list[str]:
    unreadable = []
    for row in rows:
        try:
            row.decrypted()
        except RecordUnreadable:
            unreadable.append(f"{row._meta.table_name} {row.id}")
    return unreadable


def _rekey(keys: Keys, holder: KeyHolder, rows: list[Sealed]) -> None:
    contents = [row.decrypted() for row in rows]
    holder.take_new_key(keys)
    for row, content in zip(rows, contents, strict=True):
        row.encrypt(content)
        if isinstance(row, Document):
            row.refresh_fingerprint()
        row.save()
