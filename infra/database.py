"""PostgreSQL: one connection a thread, every wait bounded, every outage one error."""

import select
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from typing import Any
from uuid import UUID

import peewee
import psycopg2
from psycopg2 import errors, extensions, extras

from contracts.errors import CryptoUnavailable, DatabaseUnavailable
from infra.breaker import Breaker
from infra.logs import log

SCHEMA = "profile"

_CONNECT_SECONDS = 3.0
_ANSWER_SECONDS = 5.0
_SESSION = f"""
    SET search_path = {SCHEMA};
    SET timezone = 'UTC';
    SET lock_timeout = '3s';
    SET statement_timeout = '4s';
    SET idle_in_transaction_session_timeout = '10s';
    SET default_transaction_isolation = 'read committed';
    SET jit = off
"""
_OUTAGES = (
    peewee.OperationalError,
    peewee.InterfaceError,
    psycopg2.OperationalError,
    psycopg2.InterfaceError,
    errors.ReadOnlySqlTransaction,
    # The code has started ahead of its migration. That must fail no command and no event.
    errors.UndefinedTable,
    errors.UndefinedColumn,
)


class StaleKeyring(CryptoUnavailable):
    """A row was written under a master key that has been retired."""


class Lock(IntEnum):
    """Families of advisory locks. The numbers spell `pin`, to stay clear of other services."""

    ACCOUNT = 0x70696E01
    PARKING = 0x70696E02
    RELAY = 0x70696E03
    KEYS = 0x70696E04
    MIGRATIONS = 0x70696E05


class _Connection(extensions.connection):
    patience: float | None = _CONNECT_SECONDS


def _await_server(connection: Any) -> None:
    """libpq alone would wait for ever on a server that is frozen but keeps its sockets open."""
    patience = getattr(connection, "patience", None)
    while (state := connection.poll()) != extensions.POLL_OK:
        poll = select.poll()
        reading = state == extensions.POLL_READ
        poll.register(connection.fileno(), select.POLLIN if reading else select.POLLOUT)
        if not poll.poll(patience and patience * 1000):
            db.breaker.trip()
            raise psycopg2.OperationalError("the server did not answer")


class _Database(peewee.PostgresqlDatabase):
    breaker = Breaker(0.25)

    def _connect(self) -> _Connection:
        # Peewee connects one thread at a time, so the others must not each wait in their turn.
        if self.breaker.is_open:
            raise psycopg2.OperationalError("the server has just failed")
        try:
            connection = psycopg2.connect(
                self.database, connection_factory=_Connection, application_name="pin-profile"
            )
            connection.autocommit = True
            connection.cursor().execute(_SESSION)
        except psycopg2.OperationalError as error:
            self.breaker.trip()
            # Before any query, the driver's text can hold only the address and the user name.
            log.warning("cannot connect to the database", cause=str(error).strip())
            raise
        connection.patience = _ANSWER_SECONDS
        return connection


db = _Database(None)


def open_database(url: str) -> None:
    """Point the models at `url`. Threads connect when they first need to."""
    extensions.set_wait_callback(_await_server)
    extras.register_uuid()  # type: ignore[no-untyped-call]
    db.init(url)


@contextmanager
def transaction(*, read_only: bool = False) -> Iterator[None]:
    """Commit on the way out. A read-only one sees the whole database as of one moment."""
    if db.in_transaction():
        raise RuntimeError("an inner commit would end the outer transaction and free its locks")
    try:
        _begin("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" if read_only else "BEGIN")
        with db.manual_commit():
            yield
        if db.execute_sql("COMMIT").statusmessage != "COMMIT":
            raise RuntimeError("an error was swallowed, so PostgreSQL rolled the transaction back")
    except BaseException as error:
        cause = getattr(error, "orig", error)
        lost = not db.is_closed() and db.connection().closed
        _roll_back()
        if isinstance(cause, errors.ReadOnlySqlTransaction):
            db.close()  # after a failover, the next connection finds the new primary
        if lost or isinstance(error, _OUTAGES) or isinstance(cause, _OUTAGES):
            raise DatabaseUnavailable from error
        if isinstance(cause, errors.ForeignKeyViolation) and "key_version" in (
            cause.diag.constraint_name or ""
        ):
            raise StaleKeyring from error
        raise


def lock(family: Lock, record_id: UUID | None = None) -> None:
    """Wait for a lock that is held until the transaction ends."""
    slot = int.from_bytes(record_id.bytes[:4]) ^ (record_id.int & 0xFFFFFFFF) if record_id else 0
    db.execute_sql("SELECT pg_advisory_xact_lock(%s, %s)", (int(family), slot >> 1))


def try_lock(family: Lock) -> bool:
    cursor = db.execute_sql("SELECT pg_try_advisory_xact_lock(%s, 0)", (int(family),))
    return bool(cursor.fetchone()[0])


def lift_time_limits() -> None:
    """Let this thread's statements take as long as they need, as a migration's may."""
    db.connection().patience = None
    db.execute_sql("SET statement_timeout = 0; SET lock_timeout = 0")


def _begin(statement: str) -> None:
    if not db.is_closed():
        # The connection may have died while idle. Nothing has run yet, so it can be replaced.
        with suppress(*_OUTAGES):
            db.execute_sql(statement)
            return
        db.close()
    db.execute_sql(statement)


def _roll_back() -> None:
    if db.is_closed():
        return
    with suppress(peewee.PeeweeException):
        db.execute_sql("ROLLBACK")
        return
    db.close()
