"""The `relay` process: outbox rows to Kafka, at least once and in order for each key."""

import time
from collections import defaultdict
from datetime import timedelta
from functools import partial
from threading import Event

from confluent_kafka import KafkaError, KafkaException, Producer

from actors.kit.loop import drive
from contracts.kit.trace import trace_id
from infra.database import Lock, transaction, try_lock
from infra.kafka import DELIVERY_SECONDS, KafkaOptions, open_producer
from infra.logs import log
from infra.services import Services
from models.messaging.outbox import Outbox

BATCH = 2000
POLL_SECONDS = 0.1
HELD_FOR = timedelta(seconds=10)
RETRY_BATCH = 100
RETRY_SECONDS = 0.25

# These say nothing about the event itself, so it is simply sent again.
_BROKER_AWAY = {
    KafkaError._MSG_TIMED_OUT,
    KafkaError._TIMED_OUT,
    KafkaError._TRANSPORT,
    KafkaError._QUEUE_FULL,
}


class Relay:
    """Sends one event a key at a time: Kafka lets a later message pass one that failed."""

    def __init__(self, options: KafkaOptions) -> None:
        self._options = options
        self._producer: Producer = open_producer(options)

    def step(self) -> int:
        self._producer.poll(0)
        with transaction():
            if not try_lock(Lock.RELAY):
                return 0
            fresh = Outbox.ready(BATCH)
            settled = self._publish(fresh, pause=timedelta())
            return settled + self._retry_refused() if settled == len(fresh) else settled

    def _retry_refused(self) -> int:
        """One by one: the broker refuses a whole batch for the fault of one event in it."""
        settled = 0
        until = time.monotonic() + RETRY_SECONDS
        for event in Outbox.ready_again(RETRY_BATCH):
            if time.monotonic() > until or not self._publish([event], pause=HELD_FOR):
                break
            settled += 1
        return settled

    def _publish(self, events: list[Outbox], pause: timedelta) -> int:
        """Record what the broker took or refused, and count those. The rest is sent again."""
        results = self._send(events)
        published = [event_id for event_id, error in results.items() if error is None]
        if published:
            Outbox.mark_published(published)
        refused: dict[str, list[int]] = defaultdict(list)
        for event in events:
            if (error := results.get(event.id)) is not None and not _is_passing(error):
                refused[error.name()].append(event.id)
                if pause:
                    trace = trace_id(event.traceparent)
                    log.error("event refused", event_id=event.id, code=error.name(), trace_id=trace)
        for code, ids in refused.items():
            Outbox.hold(ids, code, pause)
        if any(error is not None and _is_fatal(error) for error in results.values()):
            self._producer = open_producer(self._options)
        return len(published) + sum(map(len, refused.values()))

    def _send(self, events: list[Outbox]) -> dict[int, KafkaError | None]:
        results: dict[int, KafkaError | None] = {}

        def report(event_id: int, error: KafkaError | None, _: object) -> None:
            results[event_id] = error

        for event in events:
            try:
                self._producer.produce(
                    event.topic,
                    key=str(event.key),
                    value=event.body,
                    headers={"traceparent": event.traceparent},
                    on_delivery=partial(report, event.id),
                )
            except KafkaException as refusal:
                results[event.id] = refusal.args[0]
            except BufferError:
                break
        if events:
            self._producer.flush(DELIVERY_SECONDS + 1.5)
        return results


def _is_passing(error: KafkaError) -> bool:
    return error.code() in _BROKER_AWAY or _is_fatal(error)


def _is_fatal(error: KafkaError) -> bool:
    """An idempotent producer that has lost its sequence refuses everything from then on."""
    return error.fatal() or error.code() in (KafkaError._FATAL, KafkaError._PURGE_QUEUE)


def run_relay(services: Services, stopping: Event) -> None:
    relay = Relay(services.settings.kafka)
    log.info("started")
    drive("relay_outbox", relay.step, services.broker, stopping, POLL_SECONDS)
