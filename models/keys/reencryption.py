"""Moving stored data to the active master key and to padded ciphertexts.

It changes no version and publishes nothing. A record is stale until it has both.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from peewee import Expression, fn

from contracts.errors import RecordUnreadable
from contracts.kit.values import Value
from infra.cipher import UNPADDED
from infra.keys import bound_keys
from models.account import lock_account
from models.keys.key_version import KeyVersion
from models.ledger.position import Position
from models.orm.catalog import load_account, sealed_tables
from models.orm.sealed import (
    AccountRow,
    HolderSealed,
    KeyHolder,
    MasterSealed,
    Sealed,
    UnderMaster,
    is_unpadded,
)


class Moved(Value):
    """`unreadable` names rows by table and id. They keep `left_behind` records under an old key."""

    records: int
    unreadable: list[str]
    left_behind: int


def key_usage(only: list[int] | None = None) -> dict[int, dict[str, int]]:
    """How many rows of each table need each key version, or each of `only`."""
    versions = [row.version for row in KeyVersion.select()] if only is None else only
    usage: dict[int, dict[str, int]] = {version: {} for version in versions}
    tables: list[Any] = [*_versioned(Sealed), Position]
    for table in tables:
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
            table.select().where(table.key_version == row.version).exists()
            for table in _versioned(Sealed)
        )
    ]


def has_unpadded() -> bool:
    return any(table.select().where(_unpadded(table)).exists() for table in _versioned(UnderMaster))


def count_unpadded() -> int:
    return sum(table.select().where(_unpadded(table)).count() for table in _versioned(UnderMaster))


def stale_accounts(old: list[int], after: UUID, limit: int) -> list[UUID]:
    """A table and a cause at a time, so that each query walks an index and stops at the limit."""
    found: set[UUID] = set()
    for table in _versioned(AccountRow):
        owner = _owner(table)
        for is_stale in _causes(table, old):
            query = table.select(owner).where(is_stale, owner > after)
            found.update(query.distinct().order_by(owner).limit(limit).scalars())
    return sorted(found)[:limit]


def count_stale(old: list[int], account_id: UUID | None = None) -> int:
    """All stale records, or those under one account's keys, counted without loading any."""
    count = 0
    for table in _versioned(AccountRow if account_id else Sealed):
        stale = table.select().orwhere(*_causes(table, old))
        count += (stale.where(_owner(table) == account_id) if account_id else stale).count()
    return count


def move_account(account_id: UUID) -> Moved:
    """Give each of the account's records that needs it a fresh data key and fresh hashes."""
    lock_account(account_id)
    account = load_account(account_id, sealed_tables(AccountRow))
    by_holder: dict[KeyHolder | None, list[Sealed]] = defaultdict(list)
    for row in account.of_kind(HolderSealed):
        by_holder[row.holder].append(row)

    active = bound_keys().active().version
    records, unreadable, left_behind = 0, [], 0
    for holder in account.of_kind(KeyHolder):
        rows = [holder, *by_holder[holder]]
        if stale := _stale_among(rows, active):
            # A group with a damaged row stays as it is, so that a backup of the row still fits.
            if damaged := _unreadable_among(rows):
                unreadable += damaged
                left_behind += stale
            else:
                _rekey(holder, rows)
                records += stale
    strays = by_holder[None]  # their holder is not in this account
    unreadable += [row.label for row in strays]
    return Moved(records, unreadable, left_behind + _stale_among(strays, active))


def stale_rows(
    table: type[MasterSealed], old: list[int], after: UUID, limit: int
) -> list[MasterSealed]:
    """Locked until the transaction ends, so that no outcome or erasure is overwritten.

    A busy row is left for the next pass: waiting for it could deadlock with an erasure.
    """
    needed = (table.id, _owner(table), table.key_version, *table.sealed_columns())
    query = table.select(*needed).where(table.id > after).order_by(table.id).limit(limit)
    locking = query.for_update(skip_locked=True)
    found = {row.id: row for cause in _causes(table, old) for row in locking.where(cause)}
    return [found[row_id] for row_id in sorted(found)[:limit]]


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
        except RecordUnreadable:
            unreadable.append(row.label)
    return unreadable


def _versioned(kind: type[Sealed]) -> list[Any]:
    """The tables of this kind whose rows name a master key."""
    return [table for table in sealed_tables(kind) if "key_version" in table._meta.fields]


def _owner(table: type[Sealed]) -> Any:
    return table._meta.fields[table.owner_field]


def _stale_among(rows: Sequence[Sealed], active: int) -> int:
    return sum(
        getattr(row, "key_version", None) not in (None, active) or is_unpadded(row) for row in rows
    )


def _causes(table: Any, old: list[int]) -> list[Expression]:
    """The conditions that make a row stale."""
    padding = [_unpadded(table)] if issubclass(table, UnderMaster) else []
    return [table.key_version.in_(old), *padding]


def _unpadded(table: type[UnderMaster]) -> Any:
    """A padded data key is a new one, so whatever it encrypts is padded too."""
    return fn.substr(table.under_master(), 1, 1) == UNPADDED


def _rekey(holder: KeyHolder, rows: list[Sealed]) -> None:
    contents = [row.plaintexts() for row in rows]
    holder.take_new_key()
    for row, content in zip(rows, contents, strict=True):
        row.encrypt(content)
        row.update_later()
