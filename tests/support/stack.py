"""Real processes of the service, on a database, Redis, broker, keyring and storage of their own."""

import subprocess
from uuid import uuid4

from manage.local.broker import IDENTITY_TOPIC, Publisher, create_topic
from manage.local.identity import Identity, announce, user_upserted
from manage.local.service import (
    PIN_PROFILE,
    ServiceProcess,
    inherited_environment,
    local_settings,
    stop_together,
)
from manage.local.system import HOST, free_port
from tests.support import faults
from tests.support.clients import ADMIN, Client, Crm, User
from tests.support.kafka import read_topic

PERSONS_TOPIC = "pin.profile.persons.v1"

# A busy machine must not turn an answer into 202, nor a quick test into 429.
PATIENT = {"PIN_COMMAND_WAIT": "30", "PIN_RATE_LIMIT": "1000000"}


def clean_environment():
    """The caller's environment without any setting of the service."""
    kept = {name: value for name, value in inherited_environment().items() if name[:4] != "PIN_"}
    # Hundreds of processes start in a run, and each would compile everything that it imports.
    kept.pop("PYTHONDONTWRITEBYTECODE", None)
    return kept


class Stack:
    """Made by the `new_stack` fixture.

    Processes go by their Procfile names, and a suffix makes another of a kind: "worker-2".
    "postgres", "redis" and "kafka" name the servers, where the stack has them to itself.
    `env` may be changed at any time; a process reads it when it starts. None unsets a variable.
    """

    def __init__(self, folder, postgres, database, redis, broker, servers):
        self.folder = folder
        self.postgres = postgres
        self.database = database
        self.redis = redis
        self.broker = broker
        self.identity = Identity.create(folder)
        self.storage = folder / "storage"
        self.storage.mkdir()
        self.processes = {}
        self._servers = {server.name: server for server in servers}
        self._ports = {"web": free_port()}
        self._publisher = Publisher(broker.address)
        self.env = (
            PATIENT
            | {"PIN_METRICS_PORT": "0"}
            | local_settings(
                folder,
                database=postgres.url(database),
                redis=redis.url,
                kafka=broker.address,
                port=self._ports["web"],
            )
        )

    def __getitem__(self, name):
        return self._servers.get(name) or self.processes[name]

    # Processes

    def start(self, *names, wait=True):
        """Start or restart them side by side, and wait until they work."""
        for name in names:
            if name not in self._servers:
                self._declare(name)
            self[name].launch()
        for name in names if wait else ():
            self[name].wait_ready()

    def stop(self, *names):
        stop_together([self[name] for name in names])

    def kill(self, name):
        faults.kill(self[name])

    def pause(self, name):
        faults.pause(self[name])

    def resume(self, name):
        faults.resume(self[name])

    def run(self, *arguments, env=None, check=True, stdin=""):
        """Run `pin-profile <arguments>` to its end, and return the completed process."""
        result = subprocess.run(
            [*PIN_PROFILE, *map(str, arguments)],
            env=self.environment(env),
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def environment(self, overrides=None):
        merged = clean_environment() | self.env | (overrides or {})
        return {name: str(value) for name, value in merged.items() if value is not None}

    def logs(self):
        """All that our processes have logged. For one run, parsed: `stack["web"].records()`."""
        return "".join(each.log.read_text(errors="replace") for each in self.processes.values())

    def close(self):
        for server in self._servers.values():
            if server.is_running:
                faults.resume(server)
        self.stop(*self.processes)
        self._publisher.close()

    # PostgreSQL and Kafka

    def sql(self, query, *values):
        """Run and commit a statement, with schema `profile` on the path. Returns its rows."""
        return self.postgres.sql(query, *values, database=self.database)

    def connect(self):
        """A connection of the test's own, say to hold a lock. Close it."""
        return self.postgres.connect(self.database)

    def create_topics(self):
        create_topic(self.broker.address, IDENTITY_TOPIC)
        self.run("topics", "create")

    def publish(self, event):
        """Publish an event made by `user_upserted` or `user_blocked` of manage.local.identity."""
        announce(self._publisher, event)

    def publish_raw(self, key, value):
        """Put any bytes, or None for a tombstone, on identity's topic."""
        self._publisher.publish(IDENTITY_TOPIC, key, value)

    def read(self, topic=PERSONS_TOPIC, key=None):
        """The records now on a topic: all of them, or one key's."""
        records = read_topic(self.broker.address, topic)
        return [record for record in records if key is None or record.key == key]

    # Callers

    @property
    def url(self):
        return self.url_of("web")

    def url_of(self, name):
        return f"http://{HOST}:{self._ports[name]}"

    def user(self, user_id=None, **claims):
        """A client with an investor's token. Identity has said nothing about this user."""
        user_id = str(user_id or uuid4())
        return User(self.url, self.identity.token("investor", user_id, **claims), user_id)

    def new_investor(self, **fields):
        """A new user, through identity's topic. `fields` are the event's, such as LastName."""
        user = self.user()
        self.publish(user_upserted(user.id, **fields))
        user.profile()
        return user

    def staff(self, role, user_id=None):
        """A new "reviewer" or "care" under the admin API, or "ops" at the root."""
        user_id = str(user_id or uuid4())
        base = "" if role == "ops" else ADMIN
        return Client(self.url, self.identity.token(role, user_id), base, user_id)

    def crm(self):
        return Crm(self.url, self.identity.token("crm"))

    def anonymous(self):
        return Client(self.url)

    def _declare(self, name):
        kind = name.partition("-")[0]
        if name not in self.processes:
            self.processes[name] = ServiceProcess(name, [kind], self.folder / "logs", {})
        port = {"PORT": self._ports.setdefault(name, free_port())} if kind == "web" else {}
        self.processes[name].env = self.environment(port)
