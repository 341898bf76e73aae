"""The `identity` process: applying identity's user events, and keeping those that fail."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import Event, Thread

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition
from structlog.contextvars import bound_contextvars

from actors.kit.loop import drive
from actors.processes.identity_place import Place
from contracts.access import Author, Role
from contracts.errors import Outage, Problem, RecordUnreadable
from contracts.identity import TOPIC, MalformedEvent, parse_event, subject_of
from contracts.kit.clock import elapsed
from contracts.kit.trace import continue_trace, trace_id
from infra.database import Standing, transaction
from infra.kafka import open_consumer, records_unread
from infra.logs import log
from infra.metrics import IDENTITY_EVENTS, IDENTITY_LAG_RECORDS, IDENTITY_LAG_SECONDS
from infra.services import Services
from models.messaging.dead_letter import DeadLetter, KafkaRecord
from models.messaging.identity import apply_message
from models.messaging.offset import IdentityOffset

NAME = "identity-users-sync"
BATCH = 100
REPLAY_CHECK_SECONDS = 1.0
CLOSE_SECONDS = 5.0

# Writes down, in the record's own transaction, that it has been read.
Note = Callable[[], None]

_transaction = partial(transaction, needs=Standing.READING)


def _no_note() -> None:
    pass


def take_record(services: Services, record: KafkaRecord | None, note: Note = _no_note) -> None:
    """Apply the record, or keep it as a dead letter. After an outage, take it again."""
    if record is None:
        IDENTITY_EVENTS.labels("tombstone").inc()
        return
    place = f"{record.partition}/{record.offset}"
    with bound_contextvars(trace_id=trace_id(record.traceparent), record=place):
        if reason := apply_record(services, record, note):
            with _transaction():
                DeadLetter.keep(record, subject_of(record.key, record.value), reason)
                note()
            IDENTITY_EVENTS.labels("dead_letter").inc()
            log.error("identity event became a dead letter", reason=reason)


def apply_record(services: Services, record: KafkaRecord, note: Note = _no_note) -> str | None:
    """Return None, or why the record cannot be applied. An outage is raised instead."""
    try:
        result = services.keys.writing(partial(_apply, services, record, note))
    except Outage:
        raise
    except MalformedEvent as malformed:
        return str(malformed)
    except Exception as error:
        log.error("identity event crashed", error=error)
        return error.code if isinstance(error, Problem) else type(error).__name__
    IDENTITY_EVENTS.labels(result).inc()
    return None


def _apply(services: Services, record: KafkaRecord, note: Note) -> str:
    message = parse_event(record.value)
    if message is None:
        return "unknown_type"
    if message.surprises:
        log.warning("identity event is unusual", surprises=message.surprises)
    with _transaction():
        applied = apply_message(
            services.settings, message, Author(NAME, Role.SYSTEM, record.traceparent)
        )
        note()
    return "applied" if applied else "skipped"


def replay_letter(services: Services, letter: DeadLetter) -> bool:
    """Apply a dead letter again. It is deleted if that works, and keeps the new reason if not."""
    try:
        reason = apply_record(services, letter.read(DeadLetter.record))
    except RecordUnreadable as unreadable:
        reason = unreadable.code
    with _transaction():
        letter.settle(reason)
    log.info("dead letter replayed", letter_id=str(letter.id), reason=reason)
    return reason is None


def replay_wanted(services: Services) -> int:
    """Replay the letters that an operator has marked, and count them."""
    with _transaction(read_only=True):
        letters = DeadLetter.wanted(BATCH)
    for letter in letters:
        replay_letter(services, letter)
    return len(letters)


class IdentitySync:
    """Offsets are stored only after the database commit, so a crash repeats and never skips."""

    def __init__(self, services: Services, consumer: Consumer) -> None:
        self._services = services
        self._consumer = consumer
        self._backlog: deque[Message] = deque()
        self._replays_checked = 0.0
        self._place = Place(consumer)

    def joined(self, _: Consumer, partitions: list[TopicPartition]) -> None:
        self._place.forget()
        log.info("partitions assigned", partitions=[each.partition for each in partitions])

    def step(self) -> int:
        holds_record = any(message.error() is None for message in self._backlog)
        if not holds_record and (first := self._consumer.poll(0.2)) is not None:
            self._backlog.extend([first, *self._consumer.consume(BATCH, 0)])
        records = [message for message in self._backlog if message.error() is None]
        self._measure_lag(records)
        try:
            if self._place.find():
                self._backlog.clear()
                return 0
        except KafkaException as error:
            log.warning("identity topic not read", code=error.args[0].name())
            self._backlog.clear()  # it will seek again, and until then polling sets the pace
            return 0
        while self._backlog:
            self._handle(self._backlog[0])
            self._backlog.popleft()
        return len(records) + self._replay_wanted()

    def _measure_lag(self, records: list[Message]) -> None:
        sent_at = records[0].timestamp()[1] / 1000 if records else 0
        IDENTITY_LAG_SECONDS.set(max(0.0, time.time() - sent_at) if sent_at > 0 else 0)
        IDENTITY_LAG_RECORDS.set(len(records) + records_unread(self._consumer, self._place.starts))

    def _handle(self, message: Message) -> None:
        partition, offset = message.partition() or 0, message.offset() or 0
        if (error := message.error()) is not None:
            if error.code() == KafkaError._PARTITION_EOF:
                self._place.reached_end(partition, offset)
            else:
                log.warning("identity topic not read", code=error.name())
            return
        note = partial(IdentityOffset.note, partition, offset + 1, self._place.epoch)
        take_record(self._services, _record_of(message), note)
        # After a rebalance the partition's new owner repeats the record, which is harmless.
        with suppress(KafkaException):
            self._consumer.store_offsets(message)

    def _replay_wanted(self) -> int:
        if elapsed() - self._replays_checked < REPLAY_CHECK_SECONDS:
            return 0
        self._replays_checked = elapsed()
        return replay_wanted(self._services)


def _record_of(message: Message) -> KafkaRecord | None:
    value = message.value()
    if value is None:
        return None
    header = dict(message.headers() or ()).get("traceparent")
    return KafkaRecord(
        partition=message.partition() or 0,
        offset=message.offset() or 0,
        timestamp=message.timestamp()[1],
        key=message.key(),
        value=value,
        traceparent=continue_trace(header.decode("latin-1") if isinstance(header, bytes) else None),
    )


def run_identity(services: Services, stopping: Event) -> None:
    consumer = open_consumer(services.settings.kafka)
    sync = IdentitySync(services, consumer)
    consumer.subscribe([TOPIC], on_assign=sync.joined)
    log.info("started")
    drive(NAME, sync.step, services.broker, stopping)
    # Closing commits offsets, and would wait long for a frozen broker. A lost commit only repeats.
    closing = Thread(target=consumer.close, daemon=True)
    closing.start()
    closing.join(CLOSE_SECONDS)
