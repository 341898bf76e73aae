"""Builds stacks quickly, from what a test run prepares once."""

import shutil
from contextlib import ExitStack, contextmanager
from functools import cached_property
from uuid import uuid4

from manage.local.broker import EmbeddedBroker
from manage.local.identity import Identity
from manage.local.postgres import Postgres
from manage.local.redis import Redis
from manage.local.service import PROCESSES, ServiceProcess, local_settings
from manage.local.system import HOST, free_port
from tests.support.kafka import ApacheKafka
from tests.support.stack import Stack, clean_environment

TEMPLATE = "migrated"


@contextmanager
def running(server):
    try:
        server.start()
        yield server
    finally:
        server.stop()


class Factory:
    def __init__(self, postgres, new_folder):
        self._postgres = postgres
        self._new_folder = new_folder

    @contextmanager
    def database(self, *, migrated=True):
        """The name of a new database on the shared server."""
        name = f"test_{uuid4().hex}"
        self._postgres.create_database(name, self._template if migrated else "template1")
        try:
            yield name
        finally:
            self._postgres.sql(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")

    @contextmanager
    def stack(
        self, processes=PROCESSES, *, env=None, broker=None, private_postgres=False, migrated=True
    ):
        """A running stack. It always has a Redis of its own, and by default an embedded broker."""
        folder = self._new_folder("stack")
        with ExitStack() as cleanup:
            redis = cleanup.enter_context(running(Redis(folder / "redis", folder / "redis.log")))
            servers = [redis]
            if private_postgres:
                postgres = Postgres(folder / "postgres", folder / "postgres.log")
                servers.append(cleanup.enter_context(running(postgres)))
                postgres.create_database(database := "profile")
            else:
                postgres = self._postgres
                database = cleanup.enter_context(self.database(migrated=migrated))
            if broker is None:
                broker = EmbeddedBroker()
                cleanup.callback(broker.stop)
            if isinstance(broker, ApacheKafka):
                servers.append(broker)
            stack = Stack(folder, postgres, database, redis, broker, servers)
            cleanup.callback(stack.close)
            self._prepare(stack, migrate=private_postgres and migrated)
            stack.env |= env or {}
            stack.start(*processes)
            yield stack

    def _prepare(self, stack, *, migrate):
        shutil.copy(self._settings["PIN_KEYS"], stack.env["PIN_KEYS"])
        if migrate:
            stack.run("migrate")
        if isinstance(stack.broker, ApacheKafka):
            stack.create_topics()

    @cached_property
    def _template(self):
        self._postgres.create_database(TEMPLATE)
        self._run(self._settings, "migrate")
        return TEMPLATE

    @cached_property
    def _settings(self):
        """Settings for the template, with the keyring of which every stack gets a copy."""
        folder = self._new_folder("template")
        Identity.create(folder)
        unused = free_port()  # neither command talks to Redis or Kafka
        settings = local_settings(
            folder,
            database=self._postgres.url(TEMPLATE),
            redis=f"redis://{HOST}:{unused}",
            kafka=f"{HOST}:{unused}",
            port=unused,
        )
        self._run(settings, "keys", "init")
        return settings

    def _run(self, settings, *arguments):
        logs = self._new_folder(arguments[0])
        ServiceProcess(arguments[0], arguments, logs, clean_environment() | settings).run()
