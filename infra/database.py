"""Transactions and locks. PostgreSQL's outages and conflicts become errors of ours."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from uuid import UUID

import peewee
import psycopg2.errors

from contracts.errors import (
    AccountStuck,
    CryptoUnavailable,
    DatabaseAhead,
    DatabaseBehind,
    DatabaseBusy,
    DatabaseUnavailable,
    Problem,
)
from infra.breaker import Breaker
from infra.connection import SCHEMA, SETTINGS, db, use_database
from infra.gate import Gate, Standing
from infra.logs import log
from infra.sqlstate import OTHER_SCHEMA, READ_ONLY, Trouble, cause_of, driver_error, trouble_of
from infra.stuck import Streaks

__all__ = [
    "SCHEMA",
    "Lock",
    "StaleKeyring",
    "Standing",
    "db",
    "holds_lock",
    "is_read_only",
    "ledger_epoch",
    "lift_time_limits",
    "lock",
    "longer_time_limits",
    "require_own_schema",
    "savepoint",
    "transaction",
    "try_lock",
    "use_database",
]


_SCHEMA = "SELECT max(name) FROM schema_migration"
_SCHEMA_AND_EPOCH = "SELECT max(name), (SELECT epoch FROM ledger) FROM schema_migration"
# Readers must leave a demoted primary too. SQL cannot raise, so this asks for what is refused.
_REQUIRE_PRIMARY = (
    "SELECT CASE WHEN pg_is_in_recovery() OR current_setting('default_transaction_read_only')::bool"
    " THEN set_config('transaction_read_only', 'off', true) END"
)
_GATE_CLOSED = "not compared with the ledger"
_IS_CROWDED = """
    SELECT EXISTS (
        SELECT FROM pg_stat_activity
        WHERE datname = current_database() AND application_name = 'pin-profile' AND state = 'active'
            AND query_start < statement_timestamp() - interval '1 second'
            AND wait_event_type IS DISTINCT FROM 'Lock'
    ) OR EXISTS (
        SELECT FROM pg_locks JOIN pg_database ON database = pg_database.oid
        WHERE datname = current_database() AND locktype = 'relation' AND mode IN
            ('ShareLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock')
    )
"""

_just_told = Breaker(60.0)
_outage_told = Breaker(10.0)
_streaks = Streaks()


class StaleKeyring(CryptoUnavailable):
    """A row was written under a master key that has been retired."""


class Lock(IntEnum):
    """Families of advisory locks. The numbers spell `pin`, to stay clear of other services."""

    ACCOUNT = 0x70696E01
    PARKING = 0x70696E02
    RELAY = 0x70696E03
    KEYS = 0x70696E04
    MIGRATIONS = 0x70696E05
    ERASURE = 0x70696E06
    LOOKUP = 0x70696E07


@contextmanager
def transaction(
    *, read_only: bool = False, any_schema: bool = False, needs: Standing = Standing.OPEN
) -> Iterator[None]:
    """Commit on the way out. A read-only one sees the whole database as of one moment.

    Any other commits only on this release's schema, unless it says `any_schema`. Until the
    database has the standing that it `needs`, it raises `Recovering`.
    """
    if db.current.is_open:
        raise RuntimeError("an inner commit would end the outer transaction and free its locks")
    if gate := db.gate if needs and not any_schema else None:
        gate.require(needs)
    db.current.is_open, db.current.is_read_only = True, read_only
    try:
        level = "REPEATABLE READ READ ONLY" if read_only else "READ COMMITTED"
        db.defer(f"BEGIN ISOLATION LEVEL {level}; {SETTINGS}")
        if gate:
            db.defer(f"{_REQUIRE_PRIMARY}, require_standing(%s, %s)", (gate.deployment, int(needs)))
        else:
            db.defer(_REQUIRE_PRIMARY)
        yield
        if db.has_failed():
            raise RuntimeError("an error was swallowed, so the transaction is rolled back")
        if not (read_only or any_schema or db.current.is_schema_checked):
            require_own_schema()
        db.flush()  # COMMIT goes alone, so that nothing is committed once we have given up
        db.execute_sql("COMMIT")
        if db.current.account:
            _streaks.end(db.current.account)
    except BaseException as error:
        is_lost, account = not db.is_closed() and db.connection().closed, db.current.account
        _roll_back()
        db.current.reset()
        if (cause := driver_error(error)) and not isinstance(error, Problem):
            if read_only and isinstance(cause, psycopg2.errors.ReadOnlySqlTransaction):
                raise RuntimeError("a read-only transaction tried to write") from error
            _explain(cause, gate, needs, account)
        if is_lost:
            raise DatabaseUnavailable from error
        raise
    finally:
        db.current.reset()


@contextmanager
def savepoint() -> Iterator[None]:
    """After a lasting error in this block, its transaction can go on."""
    db.defer("SAVEPOINT block")
    try:
        yield
    except peewee.PeeweeException as error:
        if trouble_of(error) is Trouble.LASTING:
            db.execute_sql("ROLLBACK TO block; RELEASE block")
        raise
    db.defer("RELEASE block")


def _explain(error: psycopg2.Error, gate: Gate | None, needs: Standing, account: object) -> None:
    """Raise what the error means, unless it is a record's lasting one."""
    if gate and error.diag.message_primary == _GATE_CLOSED:
        gate.forget()
        gate.require(needs)  # it passes if the server has only been restarted
        raise DatabaseUnavailable from error
    if error.pgcode in READ_ONLY:
        db.close()  # the next connection finds the new primary
    if error.pgcode in OTHER_SCHEMA:
        with suppress(peewee.PeeweeException):
            _require_migration(db.execute_sql(_SCHEMA).fetchone()[0] or "")  # it says why
    if isinstance(error, psycopg2.errors.ForeignKeyViolation) and "key_version" in (
        error.diag.constraint_name or ""
    ):
        raise StaleKeyring from error
    if (trouble := trouble_of(error)) is Trouble.LASTING:
        return
    if error.pgcode and not _outage_told.is_open:
        _outage_told.trip()
        log.warning("the database refuses work", cause=cause_of(error))
    if trouble is Trouble.OUTAGE:
        raise DatabaseUnavailable from error
    is_stuck = account and _streaks.is_stuck(account, is_crowded=_is_crowded())
    raise (AccountStuck if is_stuck else DatabaseBusy) from error


def _is_crowded() -> bool:
    """Whether other statements are slow too, or a whole table is locked."""
    with suppress(peewee.PeeweeException):
        return bool(db.execute_sql(_IS_CROWDED).fetchone()[0])
    return True


def require_own_schema() -> None:
    """On a later schema this release would drop the fields and tables that it does not know."""
    stored, db.current.epoch = db.execute_sql(_SCHEMA_AND_EPOCH).fetchone()
    _require_migration(stored or "")
    db.current.is_schema_checked = True


def _require_migration(stored: str) -> None:
    if stored != db.migration:
        refusal = DatabaseAhead() if stored > db.migration else DatabaseBehind()
        if not _just_told.is_open:
            _just_told.trip()
            log.error("writes refused", cause=refusal.title.en, database=stored, ours=db.migration)
        raise refusal


def ledger_epoch() -> int:
    if not db.current.is_schema_checked:
        require_own_schema()
    return db.current.epoch


def is_read_only() -> bool:
    return db.current.is_read_only


def lock(family: Lock, record_id: UUID | None = None) -> None:
    """Wait for a lock that is held until the transaction ends. Asking again costs nothing."""
    if not db.current.is_open or db.current.is_read_only:
        raise RuntimeError("only a transaction that may write sees what a lock was waited for")
    if (key := _lock_key(family, record_id)) not in db.current.locks:
        if family is Lock.ACCOUNT:
            db.current.account = db.current.account or record_id
        db.defer("SELECT pg_advisory_xact_lock(%s, %s)", key)
        # After the wait, in which a later release may have migrated and changed these very rows.
        require_own_schema()
        db.current.locks.add(key)


def holds_lock(family: Lock, record_id: UUID | None = None) -> bool:
    return _lock_key(family, record_id) in db.current.locks


def try_lock(family: Lock) -> bool:
    require_own_schema()
    cursor = db.execute_sql("SELECT pg_try_advisory_xact_lock(%s, 0)", (int(family),))
    return bool(cursor.fetchone()[0])


def lift_time_limits() -> None:
    """Let this transaction's statements take as long as they need, as a migration's may."""
    db.defer("SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0")
    db.current.patience = None


@contextmanager
def longer_time_limits(seconds: int) -> Iterator[None]:
    """For the rest of this transaction, in a process that must still give up in the end."""
    for limit in "statement_timeout", "lock_timeout", "idle_in_transaction_session_timeout":
        db.defer("SELECT set_config(%s, %s, true)", (limit, f"{seconds}s"))
    db.flush()
    usual, db.current.patience = db.current.patience, seconds + 1
    try:
        yield
        db.flush()
    finally:
        db.current.patience = usual


def _lock_key(family: Lock, record_id: UUID | None) -> tuple[int, int]:
    slot = int.from_bytes(record_id.bytes[:4]) ^ (record_id.int & 0xFFFFFFFF) if record_id else 0
    return int(family), slot >> 1


def _roll_back() -> None:
    db.current.unsent = []
    if db.is_closed() or not db.current.has_begun:
        return
    with suppress(peewee.PeeweeException):
        db.execute_sql("ROLLBACK")
        return
    db.close()
