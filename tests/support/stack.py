"""What both kinds of stack have: a database, a keyring, storage, a broker and callers."""

import logging
import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from subprocess import CompletedProcess
from threading import Lock
from unittest import mock
from uuid import uuid4

import psycopg2
from click.testing import CliRunner

from infra.logs import write_logs
from manage import cli
from manage.local.identity import user_upserted
from manage.local.service import PIN_PROFILE, inherited_environment, local_settings
from manage.local.system import HOST
from tests.support.clients import ADMIN, Client, Crm, User
from tests.support.inprocess import globals_kept
from tests.support.kafka import read_topic
from tests.support.waiting import require_live

PERSONS_TOPIC = "pin.profile.persons.v1"

# A busy machine must not turn an answer into 202, nor a quick test into 429.
PATIENT = {"PIN_COMMAND_WAIT": "30", "PIN_RATE_LIMIT": "1000000"}


def clean_environment():
    """The caller's environment without any setting of the service."""
    kept = {name: value for name, value in inherited_environment().items() if name[:4] != "PIN_"}
    # Hundreds of processes start in a run, and each would compile everything that it imports.
    kept.pop("PYTHONDONTWRITEBYTECODE", None)
    return kept | {"AWS_EC2_METADATA_DISABLED": "true"}


class Stack:
    """`env` may be changed at any time, and is read at each start. None unsets a variable."""

    def __init__(self, folder, postgres, database, identity, broker, *, redis_url, port):
        self.folder = folder
        self.postgres = postgres
        self.database = database
        self.identity = identity
        self.broker = broker
        self.storage = folder / "storage"
        self.storage.mkdir()
        self.url = f"http://{HOST}:{port}"
        places = {"database": postgres.url(database), "redis": redis_url, "kafka": broker.address}
        self.env = PATIENT | local_settings(folder, port=port, **places)
        self.env |= {"PIN_METRICS_PORT": "0", "PIN_JWKS": str(identity.jwks)}
        self.env["PIN_DEPLOYMENT"] = folder.name  # stacks may share a bucket
        self._connection, self._turn = None, Lock()

    def environment(self, overrides=None):
        merged = clean_environment() | self.env | (overrides or {})
        return {name: str(value) for name, value in merged.items() if value is not None}

    def settings_set(self, overrides=None):
        """A block in which this process's own environment is the stack's."""
        return mock.patch.dict(os.environ, self.environment(overrides), clear=True)

    # The operator's commands

    def run(self, *arguments, env=None, check=True, stdin=""):
        """Run `pin-profile <arguments>` in this process, one at a time."""

        def logs_to_stderr(process, level=logging.INFO):
            write_logs(sys.stderr, process, level)

        words = list(map(str, arguments))
        logs = mock.patch.object(cli, "configure_logs", logs_to_stderr)
        with self.settings_set(env), globals_kept(), logs:
            ended = CliRunner().invoke(cli.main, words, stdin, catch_exceptions=False)
        return _checked(CompletedProcess(words, ended.exit_code, ended.stdout, ended.stderr), check)

    def spawn(self, *arguments, env=None, check=True):
        """The same in a process of its own, for a test in which others act meanwhile."""
        require_live("a real process")
        command, env = [*PIN_PROFILE, *map(str, arguments)], self.environment(env)
        options = {"input": "", "capture_output": True, "text": True, "timeout": 300}
        return _checked(subprocess.run(command, env=env, cwd=self.folder, **options), check)

    # PostgreSQL and Kafka

    def sql(self, query, *values):
        """Run and commit a statement, with schema `profile` on the path. Returns its rows."""
        with self._own_connection() as connection, connection.cursor() as cursor:
            cursor.execute(query, values or None)
            return cursor.fetchall() if cursor.description else []

    def connect(self):
        """A connection of the test's own, say to hold a lock. Close it."""
        return self.postgres.connect(self.database)

    def move_to(self, postgres):
        """After a failover, the test's own statements go to this server."""
        with self._turn:
            self.disconnect()
            self.postgres = postgres

    def disconnect(self):
        if self._connection:
            self._connection.close()

    def topic(self, name):
        return self.env.get("KAFKA_PREFIX", "") + name

    def read(self, topic=PERSONS_TOPIC, key=None):
        """The records now on a topic: all of them, or one key's."""
        records = read_topic(self.broker.address, self.topic(topic))
        return [record for record in records if key is None or record.key == key]

    @contextmanager
    def _own_connection(self):
        """Connecting costs far more than a query, so it is done again only after a restart."""
        with self._turn:
            if self._connection and not self._connection.closed:
                with suppress(psycopg2.OperationalError):
                    self._connection.cursor().execute("SELECT")
            if self._connection is None or self._connection.closed:
                self._connection = self.connect()
                self._connection.autocommit = True
            yield self._connection

    # Callers

    def user(self, user_id=None, **claims):
        """A client with an investor's token. Identity has said nothing about this user."""
        user_id = str(user_id or uuid4())
        return User(self.url, self.identity.token("investor", user_id, **claims), user_id)

    def new_investor(self, **fields):
        """A new user, through identity's event. `fields` are the event's, such as LastName."""
        user = self.user()
        self.publish(user_upserted(user.id, **fields))
        self.until(user.profile)
        return user

    def staff(self, role, user_id=None):
        """A new member of staff under the admin API, or "ops" at the root."""
        user_id = str(user_id or uuid4())
        base = "" if role == "ops" else ADMIN
        return Client(self.url, self.identity.token(role, user_id), base, user_id)

    def crm(self):
        return Crm(self.url, self.identity.token("crm"))

    def anonymous(self):
        return Client(self.url)


def _checked(ended, check):
    __tracebackhide__ = True
    assert not check or ended.returncode == 0, ended.stdout + ended.stderr
    return ended
