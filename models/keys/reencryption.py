"""Moving stored data to the active master key. It changes no version and publishes nothing."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from peewee import fn

from contracts.errors import RecordUnreadable
from contracts.kit.values import Value
from infra.keys import bound_keys
from models.account import lock_account
from models.document import Document
from models.keys.key_version import KeyVersion
from models.messaging.command import CommandRow
from models.messaging.dead_letter import DeadLetter
from models.orm.sealed import HolderSealed, KeyHolder, MasterSealed, Sealed
from models.orm.statements import rows_with
from models.person import Person
from models.privacy.erasure import ErasureRecord
from models.profile import Profile
from models.scan import Scan
from models.template import Template
from models.verification import Verification

MASTER_SEALED: tuple[type[MasterSealed], ...] = (CommandRow, DeadLetter, ErasureRecord)
_OWNERS: dict[Any, Any] = {
    Profile: Profile.id,
    Person: Person.owner_id,
    Document: Document.owner_id,
    Verification: Verification.owner_id,
}
_VERSIONED: tuple[Any, ...] = (*_OWNERS, *MASTER_SEALED)


class Moved(Value):
    """`unreadable` names rows by table and id. They keep `left_behind` records under an old key."""

    records: int
    unreadable: list[str]
    left_behind: int


def key_usage(only: list[int] | None = None) -> dict[int, dict[str, int]]:
    """How many rows of each table need each key version, or each of `only`."""
    versions = [row.version for row in KeyVersion.select()] if only is None else only
    usage: dict[int, dict[str, int]] = {version: {} for version in versions}
    for table in _VERSIONED:
        counts = table.select(table.key_version, fn.COUNT(table.key_version))
        wanted = counts.where(table.key_version.in_(versions)).group_by(table.key_version)
        for version, count in wanted.tuples():
            usage[version][table._meta.table_name] = count
    return usage


def old_versions() -> list[int]:
    """The versions, other than the active one, that something is still under."""
    active = bound_keys().active().version
    return [
        row.version
        for row in KeyVersion.select().where(KeyVersion.version != active)
        if any(
            table.select().where(table.key_version == row.version).exists() for table in _VERSIONED
        )
    ]


def accounts_under(old: list[int], after: UUID, limit: int) -> list[UUID]:
    """Table by table, so that each query walks an index and stops at the limit."""
    found: set[UUID] = set()
    for table, owner in _OWNERS.items():
        query = table.select(owner).where(table.key_version.in_(old), owner > after)
        found.update(query.distinct().order_by(owner).limit(limit).scalars())
    return sorted(found)[:limit]


def count_under(old: list[int], account_id: UUID) -> int:
    """The account's records under these versions, counted without loading any."""
    return sum(
        table.select().where(table.key_version.in_(old), owner == account_id).count()
        for table, owner in _OWNERS.items()
    )


def move_account(account_id: UUID) -> Moved:
    """Give each of the account's records that needs it a fresh data key and fresh hashes."""
    lock_account(account_id)
    holders: list[KeyHolder] = [
        *rows_with(Profile, "id", account_id),
        *rows_with(Person, "owner_id", account_id),
        *rows_with(Verification, "owner_id", account_id),
    ]
    held: dict[UUID, list[HolderSealed]] = defaultdict(list)
    held[account_id].extend(rows_with(Template, "owner_id", account_id))
    for document in rows_with(Document, "owner_id", account_id):
        held[document.person_id].append(document)
    for scan in rows_with(Scan, "owner_id", account_id):
        held[scan.person_id].append(scan)

    active = bound_keys().active().version
    records, unreadable, left_behind = 0, [], 0
    for holder in holders:
        rows: list[Sealed] = [holder, *holder.holding(held.pop(holder.id, []))]
        if stale := _count_stale(rows, active):
            # A group with a damaged row stays as it is, so that a backup of the row still fits.
            if damaged := _unreadable_among(rows):
                unreadable += damaged
                left_behind += stale
            else:
                _rekey(holder, rows)
                records += stale
    strays = [row for rows in held.values() for row in rows]  # their person is not in this account
    unreadable += map(_named, strays)
    return Moved(records, unreadable, left_behind + _count_stale(strays, active))


def rows_under(
    table: type[MasterSealed], old: list[int], after: UUID, limit: int
) -> list[MasterSealed]:
    """Locked until the transaction ends, so that no outcome or erasure is overwritten.

    A busy row is left for the next pass: waiting for it could deadlock with an erasure.
    """
    needed = (table.id, table._meta.fields["owner_id"], table.key_version, *table.sealed_columns())
    query = table.select(*needed).where(table.key_version.in_(old), table.id > after)
    return list(query.order_by(table.id).limit(limit).for_update(skip_locked=True))


def move_rows(rows: Sequence[MasterSealed]) -> Moved:
    unreadable = []
    for row in rows:
        if damaged := _unreadable_among([row]):
            unreadable += damaged
            continue
        contents = row.plaintexts()
        row.key_version = bound_keys().active().version
        row.encrypt(contents)
        row.update_later()
    return Moved(len(rows) - len(unreadable), unreadable, len(unreadable))


def _unreadable_among(rows: Sequence[Sealed]) -> list[str]:
    unreadable = []
    for row in rows:
        try:
            row.plaintexts()
            if isinstance(row, Document):
                row.read(Document.details)  # its hash is made from them, so they must be there
        except RecordUnreadable:
            unreadable.append(_named(row))
    return unreadable


def _named(row: Sealed) -> str:
    return f"{row._meta.table_name} {row.id}"


def _count_stale(rows: Sequence[Sealed], active: int) -> int:
    return sum(getattr(row, "key_version", None) not in (None, active) for row in rows)


def _rekey(holder: KeyHolder, rows: list[Sealed]) -> None:
    contents = [row.plaintexts() for row in rows]
    holder.take_new_key()
    for row, content in zip(rows, contents, strict=True):
        row.encrypt(content)
        if isinstance(row, Document):
            row.refresh_fingerprint()
        row.update_later()
