"""Talking to PostgreSQL: one connection a thread, few round trips, every wait bounded."""

import select
import threading
from collections.abc import Sequence
from typing import Any

import peewee
import psycopg2
from psycopg2 import errors, extensions, extras

from infra.breaker import Breaker
from infra.gate import Gate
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
# The code and the schema are of different releases. That must fail no command and no event.
OTHER_SCHEMA = (errors.UndefinedTable, errors.UndefinedColumn, errors.UndefinedFunction)
OUTAGES = (
    peewee.OperationalError,
    peewee.InterfaceError,
    psycopg2.OperationalError,
    psycopg2.InterfaceError,
    errors.ReadOnlySqlTransaction,
    *OTHER_SCHEMA,
)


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


class _Transaction(threading.local):
    """`unsent` statements go out with the next one whose answer is needed."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.is_open = self.has_begun = self.is_read_only = self.is_schema_checked = False
        self.epoch = 0  # the ledger's, read with the schema's check
        self.locks: set[tuple[int, int]] = set()
        self.unsent: list[tuple[str, Sequence[object]]] = []


class _Database(peewee.PostgresqlDatabase):
    breaker = Breaker(0.25)
    current = _Transaction()
    migration = ""  # the last one that this release knows
    gate: Gate | None = None  # a tool that opens no personal data has none

    def defer(self, sql: str, params: Sequence[object] = ()) -> None:
        """Save a round trip. In a transaction, a failure shows when it is sent."""
        if self.current.is_open:
            self.current.unsent.append((sql, params))
        else:
            self.execute_sql(sql, params)

    def has_failed(self) -> bool:
        """Whether PostgreSQL would answer a COMMIT by rolling back."""
        in_error = extensions.TRANSACTION_STATUS_INERROR
        return not self.is_closed() and self.connection().get_transaction_status() == in_error

    def flush(self) -> None:
        if self.current.unsent:
            self.execute_sql(*self.current.unsent.pop())

    def execute_sql(self, sql: str, params: Sequence[object] | None = None) -> Any:
        current = self.current
        batch, current.unsent = [*current.unsent, (sql, params or ())], []
        text = "; ".join(statement for statement, _ in batch)
        values = [value for _, given in batch for value in given]
        may_repeat = current.is_open and not current.has_begun
        current.has_begun = current.is_open
        # The connection may have died while idle. Nothing of ours is on it, so it can be replaced.
        if may_repeat and not self.is_closed():
            try:
                return super().execute_sql(text, values)
            except OUTAGES:
                if not self.connection().closed:
                    raise
                self.close()
        return super().execute_sql(text, values)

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


def use_database(url: str, migration: str) -> None:
    """Point the models at `url`. Threads connect when they first need to."""
    db.migration, db.gate = migration, None
    extensions.set_wait_callback(_await_server)
    extras.register_uuid()
    db.init(url)
