"""The whole service in the test's own process, where nothing happens until the test says so."""

import json
import logging
import socket
from concurrent.futures import Executor, Future
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, time
from functools import cached_property, partial
from io import StringIO
from threading import Event
from unittest import mock

from structlog.contextvars import bound_contextvars

from actors.kit.command import MAX_ATTEMPTS
from actors.ledger.keeper import Keeper
from actors.processes.clock import ParkedCommands, Schedule
from actors.processes.identity import replay_stuck, replay_wanted, take_record
from actors.processes.relay import Relay
from contracts.kit.clock import PLATFORM_ZONE, now
from contracts.kit.trace import continue_trace
from infra.kafka import KafkaSettings
from infra.logs import LibraryHandler, write_logs
from infra.metrics import CAUGHT_UP_AT, IDENTITY_LAG_RECORDS, IDENTITY_LAG_SECONDS
from infra.tally import take_tally
from manage.heartbeat import Heartbeat
from manage.local.system import HOST
from manage.opening import open_services
from models.messaging.dead_letter import KafkaRecord
from models.messaging.parking import LEASE
from tests.support.clock import Clock
from tests.support.inprocess import globals_kept
from tests.support.mailbox import Mailbox, MailboxLine
from tests.support.serving import on_a_thread
from tests.support.stack import PERSONS_TOPIC, Stack
from web.app import build_app
from web.pipeline.listening import listening
from web.pipeline.runtime import Runtime

PARKED = "SELECT 1 FROM command WHERE status = 'Pending' LIMIT 1"

_in_force = []


class SteppedStack(Stack):
    """Made by the `stack` and `new_stack` fixtures.

    `web` is the real application on a real port, and a command whose caller waits goes straight
    to its actor. Everything else is a method: `publish`, `work`, `tick`, `relay` and `advance`.
    """

    def __init__(self, folder, *shared):
        self._listener = socket.create_server((HOST, 0), backlog=1024)
        # The rate limit finds no Redis there, and counts by itself.
        nowhere, port = f"unix://{folder}/no-redis", self._listener.getsockname()[1]
        super().__init__(folder, *shared, redis_url=nowhere, port=port)
        self.clock = Clock(self.sql)
        self.services = self.mailbox = None
        self.taken = []  # identity's records so far
        self._log, self._running = StringIO(), ExitStack()

    @contextmanager
    def in_force(self, at):
        """Give this process the stack's time and log. A stack around it is stopped meanwhile."""
        handler = LibraryHandler(logging.WARNING)
        with ExitStack() as undo:
            for outer in _in_force[-1:]:
                if outer.services:
                    outer.stop()
                    undo.callback(outer.start)
            _in_force.append(self)
            undo.callback(_in_force.pop)
            undo.enter_context(globals_kept())
            undo.enter_context(self.clock.in_force())
            undo.enter_context(self._listener)
            undo.callback(self.disconnect)
            write_logs(self._log, "web")
            logging.root.addHandler(handler)
            undo.callback(logging.root.removeHandler, handler)
            if at:
                self.clock.advance(self.clock.until(at))
            undo.callback(self.stop)
            yield self

    def start(self):
        """Also a restart, which reads `env` again and remembers nothing."""
        self.stop()
        with self.settings_set():
            self.services = services = self._running.enter_context(open_services())
        self.mailbox = services.broker = Mailbox(services)
        self._running.enter_context(self.mailbox.threads)
        self._parked = ParkedCommands(services, _AtOnce(), _Impatient())
        take_tally()  # these are the process's, so they hold what earlier stacks did
        for gauge in CAUGHT_UP_AT, IDENTITY_LAG_RECORDS, IDENTITY_LAG_SECONDS:
            gauge.set(0)
        self._heartbeat = Heartbeat("web", services, None)
        app = build_app(Runtime(services, partial(MailboxLine, self.mailbox)))
        self._running.enter_context(on_a_thread(listening(app, [self._listener.dup()])))

    def stop(self):
        self._running.close()
        self.services = None

    # Steps

    def publish(self, event):
        """Have the consumer take an event made by `user_upserted` or `user_blocked`."""
        self.publish_raw(event["AggregateId"], json.dumps(event).encode())

    def publish_raw(self, key, value):
        """The same for any bytes. An outage is raised, where the real consumer would wait."""
        place = 0, len(self.taken), int(now().timestamp() * 1000)
        record = KafkaRecord(*place, key and key.encode(), value, continue_trace())
        self.taken.append(record)
        with bound_contextvars(process="identity"):
            take_record(self.services, record)

    def replay_letters(self):
        """The consumer replays the dead letters that an operator has marked, and the stuck ones."""
        with bound_contextvars(process="identity"):
            replay_stuck(self.services)
            replay_wanted(self.services)

    def work(self):
        """A worker runs the messages that wait: jobs, and commands whose callers have left."""
        while self.mailbox.waiting:
            self.mailbox.run(self.mailbox.waiting.popleft())

    def run_parked(self):
        """The clock makes one pass over the parked commands."""
        with bound_contextvars(process="clock"):
            self._parked.step()

    def send_jobs(self):
        """The clock sends the jobs that are due."""
        with bound_contextvars(process="clock"):
            Schedule(self.services).step()

    def keep_ledger(self):
        """The clock catches up with the ledger if it must, and then seals all that is new."""
        with bound_contextvars(process="clock"):
            keeper = Keeper(self.services, Event())
            while keeper.step():
                pass

    def report(self):
        """This process tells the ops console what it has done, as `web`."""
        self._heartbeat.beat()

    def catch_up(self):
        """After a restore. Identity's records come again; live tests have the real consumer."""
        self.keep_ledger()
        with bound_contextvars(process="identity"):
            for record in self.taken:
                take_record(self.services, record)
        assert self.sql("UPDATE ledger SET standing = 3 WHERE standing = 2 RETURNING 1")

    def tick(self):
        """The clock runs parked commands and sends jobs, and a worker runs those."""
        self.run_parked()
        self.send_jobs()
        self.work()

    def relay(self):
        """The relay sends every event that the broker will take."""
        with bound_contextvars(process="relay"):
            while self._relay.step() or self._relay.is_sending:
                pass

    def read(self, topic=PERSONS_TOPIC, key=None):
        """The records on a topic once the relay has had its turn."""
        self.relay()
        return super().read(topic, key)

    def until(self, check):
        """Give the parked commands all their attempts. Then `check` must be true."""
        __tracebackhide__ = True
        for _ in range(MAX_ATTEMPTS + 1):
            with suppress(AssertionError):
                if result := check():
                    return result
            self.work()
            self.run_parked()
            self.mailbox.finish_drawing()
            if self.sql(PARKED):
                self.advance(LEASE)
        result = check()
        assert result
        return result

    @contextmanager
    def without_worker(self):
        """Nothing replies in this block, so commands are parked and their messages wait."""
        with mock.patch.object(self.mailbox, "has_worker", False):
            yield

    def run(self, *arguments, **options):
        with mock.patch("manage.keys.FOLLOW_SECONDS", 0):
            ended = super().run(*arguments, **options)
        self.reload_keys()
        return ended

    def reload_keys(self):
        if self.services:
            self.services.keys.reload(patience=60)

    # Time

    def advance(self, gap):
        """Move Python's and PostgreSQL's time by a timedelta."""
        self.clock.advance(gap)
        self.reload_keys()

    @contextmanager
    def later(self, gap):
        """The same for a block."""
        self.advance(gap)
        try:
            yield
        finally:
            self.advance(-gap)

    def on_day(self, day):
        """A block that begins at noon of this date on the platform."""
        return self.later(self.clock.until(datetime.combine(day, time(12), PLATFORM_ZONE)))

    # Logs

    def logs(self):
        return self._log.getvalue()

    def records(self):
        """The lines of the log, parsed. Each names the `process` that would have written it."""
        return [json.loads(line) for line in self.logs().splitlines()]

    @cached_property
    def _relay(self):
        return Relay(KafkaSettings({"bootstrap.servers": self.broker.address}))


class _AtOnce(Executor):
    def submit(self, work, *arguments):
        done = Future()
        done.set_result(work(*arguments))
        return done


class _Impatient(Event):
    def wait(self, timeout=None):
        return self.is_set()
