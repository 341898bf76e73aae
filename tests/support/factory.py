"""Builds stacks quickly, from what a test run prepares once."""

from contextlib import ExitStack, contextmanager
from functools import cached_property
from uuid import uuid4

import pytest

from infra.keyring import KeyFile, Keyring
from manage.local.broker import EmbeddedBroker
from manage.local.identity import Identity
from manage.local.postgres import Postgres
from manage.local.redis import Redis
from manage.local.service import PROCESSES
from models.orm.schema import migrate
from tests.support.clock import MAKE_MOVABLE, MOVE, START
from tests.support.inprocess import opened
from tests.support.kafka import ApacheKafka
from tests.support.live import LiveStack
from tests.support.stepped import SteppedStack
from tests.support.waiting import require_live


@contextmanager
def running(server):
    try:
        server.start()
        yield server
    finally:
        server.stop()


class QuickPostgres(Postgres):
    """It does not wait for the disk, which only a power cut would show."""

    def _settings(self):
        return [*super()._settings(), "--fsync=off", "--full_page_writes=off"]


class Factory:
    def __init__(self, postgres, new_folder):
        self._postgres = postgres
        self._new_folder = new_folder
        self._templates = set()

    @contextmanager
    def database(self, *, migrated=True, movable=False):
        """The name of a new database on the shared server. A `movable` one's time can be moved."""
        name = f"test_{uuid4().hex}"
        self._postgres.create_database(name, self._template(migrated, movable))
        try:
            yield name
        finally:
            self._postgres.sql(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")

    @contextmanager
    def stepped(self, *, env=None, at=START, started=True, migrated=True):
        """A stepped stack whose time begins `at` a moment. With None, it is the true time."""
        with ExitStack() as cleanup:
            database = cleanup.enter_context(self.database(migrated=migrated, movable=True))
            shared = self._postgres, database, self._identity, self._embedded_broker(cleanup)
            stack = SteppedStack(self._stack_folder(), *shared)
            cleanup.enter_context(stack.in_force(at))
            stack.env |= env or {}
            if started:
                stack.start()
            yield stack

    @contextmanager
    def live(
        self, processes=PROCESSES, *, env=None, broker=None, private_postgres=False, migrated=True
    ):
        """A running stack. It always has a Redis of its own, and by default an embedded broker."""
        require_live("a stack of real processes")
        folder = self._stack_folder()
        with ExitStack() as cleanup:
            redis = cleanup.enter_context(running(Redis(folder / "redis", folder / "redis.log")))
            servers = [redis]
            if private_postgres:
                postgres = Postgres(folder / "postgres", folder / "postgres.log")
                servers.append(cleanup.enter_context(running(postgres)))
                postgres.create_database(database := "profile")
                if migrated:
                    _migrate(postgres, database)
            else:
                postgres = self._postgres
                database = cleanup.enter_context(self.database(migrated=migrated))
            broker = broker or self._embedded_broker(cleanup)
            if isinstance(broker, ApacheKafka):
                servers.append(broker)
            shared = postgres, database, self._identity, broker
            stack = LiveStack(folder, *shared, redis=redis, servers=servers)
            cleanup.callback(stack.close)
            if isinstance(broker, ApacheKafka):
                stack.create_topics()
            stack.env |= env or {}
            stack.start(*processes)
            yield stack

    def _stack_folder(self):
        folder = self._new_folder("stack")
        KeyFile(folder / "keyring.json").create(Keyring.generate())
        return folder

    def _embedded_broker(self, cleanup):
        broker = EmbeddedBroker()
        cleanup.callback(broker.stop)
        return broker

    def _template(self, migrated, movable):
        name = f"template_{migrated:d}{movable:d}"
        if name not in self._templates:
            self._postgres.create_database(name)
            if movable:
                self._postgres.sql(MAKE_MOVABLE + MOVE.format(0), database=name)
            if migrated:
                _migrate(self._postgres, name)
            self._templates.add(name)
        return name

    @cached_property
    def _identity(self):
        return Identity.create(self._new_folder("identity"))


def _migrate(postgres, database):
    with opened(postgres.url(database)):
        migrate(on_busy=pytest.fail)
