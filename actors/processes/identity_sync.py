"""The `identity` process: reading identity's topic, and opening it again when Kafka refuses."""

import time
from collections import deque
from contextlib import suppress
from functools import partial
from math import nan
from threading import Event, Thread

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition

from actors.kit.loop import drive
from actors.processes.identity import BATCH, NAME, replay_stuck, replay_wanted, take_record
from actors.processes.identity_place import Place
from contracts.identity import TOPIC
from contracts.kit.trace import continue_trace
from infra.breaker import Breaker
from infra.kafka import open_consumer, records_unread
from infra.logs import log
from infra.metrics import (
    IDENTITY_LAG_RECORDS,
    IDENTITY_LAG_SECONDS,
    IDENTITY_STOPPED,
    note_incident,
)
from infra.services import Services
from models.messaging.dead_letter import KafkaRecord

REPLAY_CHECK_SECONDS = 1.0
STUCK_CHECK_SECONDS = 30.0
REOPEN_SECONDS = 2.0
CLOSE_SECONDS = 5.0


class IdentitySync:
    """Offsets are stored only after the database commit, so a crash repeats and never skips.

    The client reports a refusal once and may then sit idle for ever, so any error replaces it.
    """

    def __init__(self, services: Services) -> None:
        self._services = services
        self._just_replayed = Breaker(REPLAY_CHECK_SECONDS)
        self._just_tried_stuck = Breaker(STUCK_CHECK_SECONDS)
        self._stopped_by: str | None = None
        self._backlog: deque[Message] = deque()
        self._open()

    def step(self) -> int:
        if self._error is not None and not self._backlog:
            self._reopen(self._error)
        self._fetch()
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
        return len(records) + self._replay()

    def close(self) -> None:
        """It commits offsets, and would wait long for a frozen broker. A lost commit repeats."""

        def close(consumer: Consumer) -> None:
            with suppress(KafkaException):
                consumer.close()

        closing = Thread(target=close, args=[self._consumer], daemon=True)
        closing.start()
        closing.join(CLOSE_SECONDS)

    def _open(self) -> None:
        kafka = self._services.settings.kafka
        self._consumer = open_consumer(kafka, self._connection_failed)
        self._error: KafkaError | None = None
        self._place = Place(self._consumer, kafka.topic(TOPIC))
        self._consumer.subscribe([kafka.topic(TOPIC)], on_assign=self._joined)

    def _reopen(self, error: KafkaError) -> None:
        if error.name() != self._stopped_by:
            log.error("identity consumer stopped", code=error.name(), cause=error.str())
            self._show_stopped(error.name())
        note_incident(IDENTITY_STOPPED, error.name())
        self._measure_lag([])
        self.close()
        time.sleep(REOPEN_SECONDS)
        self._open()

    def _is_reading(self) -> None:
        if self._stopped_by and self._error is None:
            log.info("identity consumer reads again")
            self._show_stopped(None)

    def _show_stopped(self, cause: str | None) -> None:
        for each in filter(None, (self._stopped_by, cause)):
            IDENTITY_STOPPED.labels(each).set(each == cause)
        self._stopped_by = cause

    def _connection_failed(self, error: KafkaError) -> None:
        if error.code() in (KafkaError._AUTHENTICATION, KafkaError._SSL):
            self._error = error

    def _joined(self, _: Consumer, partitions: list[TopicPartition]) -> None:
        self._place.forget()
        log.info("partitions assigned", partitions=[each.partition for each in partitions])
        if not partitions:  # a spare consumer, which no record will ever reach
            self._is_reading()

    def _fetch(self) -> None:
        if any(message.error() is None for message in self._backlog):
            return
        try:
            first = self._consumer.poll(0.2)
            fetched = [] if first is None else [first, *self._consumer.consume(BATCH, 0)]
        except KafkaException as fatal:
            self._error = fatal.args[0]
            return
        for message in fetched:
            error = message.error()
            if error is None or error.code() == KafkaError._PARTITION_EOF:
                self._backlog.append(message)
            else:
                self._error = error
        if fetched:
            self._is_reading()

    def _measure_lag(self, records: list[Message]) -> None:
        if self._stopped_by:  # a zero would pass for good news
            IDENTITY_LAG_SECONDS.set(nan)
            IDENTITY_LAG_RECORDS.set(nan)
            return
        sent_at = records[0].timestamp()[1] / 1000 if records else 0
        IDENTITY_LAG_SECONDS.set(max(0.0, time.time() - sent_at) if sent_at > 0 else 0)
        IDENTITY_LAG_RECORDS.set(len(records) + records_unread(self._consumer, self._place.starts))

    def _handle(self, message: Message) -> None:
        partition, offset = message.partition() or 0, message.offset() or 0
        self._place.arrive(partition, offset)
        if message.error() is not None:
            self._place.reached_end(partition, offset)
            return
        note = partial(self._place.note, partition, offset + 1)
        take_record(self._services, _record_of(message), note)
        self._place.passed(partition, offset)
        # After a rebalance the partition's new owner repeats the record, which is harmless.
        with suppress(KafkaException):
            self._consumer.store_offsets(message)

    def _replay(self) -> int:
        if not self._just_tried_stuck.is_open:
            self._just_tried_stuck.trip()
            replay_stuck(self._services)
        if self._just_replayed.is_open:
            return 0
        self._just_replayed.trip()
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
    sync = IdentitySync(services)
    log.info("started")
    drive(NAME, sync.step, services.broker, stopping)
    sync.close()
