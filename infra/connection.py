"""Talking to PostgreSQL: one connection a thread, few round trips, every wait bounded.

Nothing is kept in a session, since a pooler may give each transaction another one.
"""

import select
import threading
from collections.abc import Sequence
from typing import Any

import peewee
import psycopg2
from psycopg2 import extensions, extras

from infra.breaker import Breaker
from infra.gate import Gate
from infra.hosts import Server, servers_of
from infra.logs import log

SCHEMA = "profile"

_CONNECT_SECONDS = 3.0
_ANSWER_SECONDS = 5.0
SETTINGS = (
    f"SET LOCAL search_path = {SCHEMA}; SET LOCAL timezone = 'UTC'; SET LOCAL jit = off; "
    "SET LOCAL lock_timeout = '3s'; SET LOCAL statement_timeout = '4s'; "
    "SET LOCAL idle_in_transaction_session_timeout = '10s'"
)


class _Connection(extensions.connection):
    """To a server that takes writes."""

    def __init__(self, options: dict[str, str], server: Server) -> None:
        self.server = server
        given = options.get("connect_timeout", "")
        self.connecting: float | None = (given.isdecimal() and int(given)) or _CONNECT_SECONDS
        # We ask for ourselves: a pooler may greet us with what its server said long ago.
        ours = {"application_name": "pin-profile", "target_session_attrs": "any"}
        chosen: dict[str, Any] = options | ours | server.options()
        super().__init__(extensions.make_dsn(**chosen))
        self.autocommit = True
        cursor = self.cursor()
        cursor.execute("SHOW transaction_read_only")
        if cursor.fetchone() != ("off",):
            self.close()
            raise psycopg2.OperationalError("the server is read-only")
        self.connecting = None


def _await_server(connection: Any) -> None:
    """libpq alone would wait for ever on a server that is frozen but keeps its sockets open."""
    is_ours = isinstance(connection, _Connection)
    patience = (connection.connecting or db.current.patience) if is_ours else None
    while (state := connection.poll()) != extensions.POLL_OK:
        poll = select.poll()
        reading = state == extensions.POLL_READ
        poll.register(connection.fileno(), select.POLLIN if reading else select.POLLOUT)
        if not poll.poll(patience and patience * 1000):
            if not connection.connecting and connection.server == db.server:
                db.breaker.trip()
            raise psycopg2.OperationalError("the server did not answer")


class _Transaction(threading.local):
    """`unsent` statements go out with the next one whose answer is needed."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.is_open = self.has_begun = self.is_read_only = self.is_schema_checked = False
        self.epoch = 0  # the ledger's, read with the schema's check
        self.patience: float | None = _ANSWER_SECONDS
        self.locks: set[tuple[int, int]] = set()
        self.account: object = None  # the first whose lock it has asked for
        self.unsent: list[tuple[str, Sequence[object]]] = []


class _Database(peewee.PostgresqlDatabase):
    breaker = Breaker(0.25)
    current = _Transaction()
    migration = ""  # the last one that this release knows
    gate: Gate | None = None  # a tool that opens no personal data has none
    server: Server | None = None  # the last one that took a connection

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
        if not current.is_open:  # statements that are sent together are one transaction
            return super().execute_sql(f"{SETTINGS}; {sql}", params)
        batch, current.unsent = [*current.unsent, (sql, params or ())], []
        text = "; ".join(statement for statement, _ in batch)
        values = [value for _, given in batch for value in given]
        is_first, current.has_begun = not current.has_begun, True
        # Nothing of ours is on the connection yet, so it can be replaced: it may have died while
        # idle, or another thread may have found that the primary has moved.
        if is_first and not self.is_closed():
            connection = self.connection()
            try:
                if connection.server == self.server:
                    return super().execute_sql(text, values)
            except (peewee.PeeweeException, psycopg2.Error):
                if not connection.closed:
                    raise
            self.close()
        return super().execute_sql(text, values)

    def _connect(self) -> _Connection:
        # Peewee connects one thread at a time, so the others must not each wait in their turn.
        if self.breaker.is_open:
            raise psycopg2.OperationalError("the server has just failed")
        options, causes = extensions.parse_dsn(self.database), []
        for server in servers_of(options, first=self.server):
            try:
                connection = _Connection(options, server)
            except psycopg2.Error as error:
                # Before any query of ours, the text can hold only the address and the user name.
                causes.append(f"{server.host}:{server.port}: {str(error).strip()}")
            else:
                self.server = server
                return connection
        self.breaker.trip()
        log.warning("cannot connect to the database", cause="; ".join(causes))
        raise psycopg2.OperationalError("no server takes writes")


db = _Database(None)


def use_database(url: str, migration: str) -> None:
    """Point the models at `url`. Threads connect when they first need to."""
    db.migration, db.gate = migration, None
    if url != db.database:
        db.server = None
    extensions.set_wait_callback(_await_server)
    extras.register_uuid()
    db.init(url)
