"""The `relay` process: outbox rows to Kafka, at least once and in order for each key."""

import time
from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from threading import Event

from confluent_kafka import KafkaError
from peewee import PeeweeException

from actors.kit.aside import Aside
from actors.kit.loop import drive
from actors.processes.relay_sender import Sender
from contracts.kit.trace import trace_id
from infra.breaker import Breaker
from infra.database import Lock, ledger_epoch, savepoint, transaction, try_lock
from infra.kafka import DELIVERY_SECONDS, KafkaSettings
from infra.logs import log
from infra.metrics import count_run
from infra.services import Services
from infra.sqlstate import Trouble, trouble_of
from models.messaging.outbox import Outbox

NAME = "relay_outbox"
BATCH = 2000
POLL_SECONDS = 0.1
HELD_FOR = timedelta(seconds=10)
LATE_FOR = timedelta(seconds=DELIVERY_SECONDS + 1)
RETRY_BATCH = 100
RETRY_SECONDS = 0.25
ASIDE_SECONDS = 60.0

# These say nothing about the event itself, so it is simply sent again.
_BROKER_AWAY = {
    KafkaError._MSG_TIMED_OUT,
    KafkaError._TIMED_OUT,
    KafkaError._TRANSPORT,
    KafkaError._QUEUE_FULL,
}


class Relay:
    """Sends one event a key at a time: Kafka lets a later message pass one that failed.

    An event that is not answered at once stands aside, so a broker that is down delays no other.
    """

    def __init__(self, kafka: KafkaSettings) -> None:
        self._sender = Sender(kafka)
        self._epoch: int | None = None
        self._aside, self._keeps_aside = Aside("relay", of="event"), Breaker(ASIDE_SECONDS)

    @property
    def is_sending(self) -> bool:
        return bool(self._sender.unanswered)

    def step(self) -> int:
        if not self._keeps_aside.is_open:
            self._aside.ids.clear()
        last_epoch, self._epoch = self._epoch, None
        with transaction():
            is_ours, epoch = try_lock(Lock.RELAY), ledger_epoch()
            if epoch != last_epoch:  # a restore, or a failed step: an id may now be another event's
                self._sender.forget()
            worked = self._publish_waiting() + self._retry_refused() if is_ours else 0
        self._epoch = epoch
        return worked

    def _publish_waiting(self) -> int:
        late = Outbox.late(BATCH)
        return self._publish([*late, *Outbox.ready(BATCH)])

    def _retry_refused(self) -> int:
        """One by one: the broker refuses a whole batch for the fault of one event in it."""
        worked = 0
        until = time.monotonic() + RETRY_SECONDS
        for event in Outbox.ready_again(RETRY_BATCH):
            if time.monotonic() > until:
                break
            worked += self._publish([event])
        return worked

    def _publish(self, events: list[Outbox]) -> int:
        """Record what the broker took, refused or left unanswered, and count those."""
        started, aside = time.perf_counter(), set(self._aside.ids)
        events = [event for event in events if event.id not in aside]
        published: list[int] = []
        refused: dict[tuple[str, timedelta], list[int]] = defaultdict(list)
        for event, error in self._sender.send(events):
            if error is None:
                published.append(event.id)
            elif not _is_passing(error):
                refused[error.name(), HELD_FOR if event.error else timedelta()].append(event.id)
                if event.error:
                    trace = trace_id(event.traceparent)
                    log.error("event refused", event_id=event.id, code=error.name(), trace_id=trace)
        settled = set(published).union(*refused.values())
        if late := [event.id for event in events if event.id not in settled]:
            self._record(partial(Outbox.postpone, pause=LATE_FOR), late)
        if published:
            self._record(Outbox.mark_published, published)
            count_run(NAME, started, runs=len(published))
        for (code, pause), ids in refused.items():
            self._record(partial(Outbox.hold, error=code, pause=pause), ids)
        return len(settled) + len(late)

    def _record(self, write: Callable[[list[int]], None], ids: list[int]) -> None:
        """A row that cannot be written is left out for a while, and its key waits for it."""
        try:
            with savepoint():
                write(ids)
        except PeeweeException as error:
            if trouble_of(error) is not Trouble.LASTING:
                raise
            if half := len(ids) // 2:
                self._record(write, ids[:half])
                self._record(write, ids[half:])
            else:
                self._aside.add(error, ids[0], None)
                self._keeps_aside.trip()


def _is_passing(error: KafkaError) -> bool:
    is_forbidden = error.code() == KafkaError.CLUSTER_AUTHORIZATION_FAILED
    return error.code() in _BROKER_AWAY or (error.fatal() and not is_forbidden)


def run_relay(services: Services, stopping: Event) -> None:
    relay = Relay(services.settings.kafka)
    log.info("started")
    drive(NAME, relay.step, services.broker, stopping, POLL_SECONDS)
