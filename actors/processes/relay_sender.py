"""Handing events to Kafka without waiting for the slowest of them."""

from functools import partial

from confluent_kafka import KafkaError, KafkaException, Producer

from contracts.kit.clock import elapsed
from infra.breaker import Breaker
from infra.kafka import KafkaSettings, open_producer
from infra.logs import log
from models.messaging.outbox import Outbox

PATIENCE_SECONDS = 0.2
REOPEN_SECONDS = 2.0
# After a broker's restart, a producer may fall silent and report no error.
DOUBT_SECONDS = 30.0

Answer = tuple[Outbox, KafkaError | None]


class Sender:
    def __init__(self, kafka: KafkaSettings) -> None:
        self._kafka = kafka
        self._producer: Producer | None = open_producer(kafka)
        self._fatal = KafkaError(KafkaError._FATAL)
        self._resting = Breaker(REOPEN_SECONDS)
        self._doubted_since: float | None = None
        self._answers: list[Answer] = []
        self.unanswered: dict[int, Outbox] = {}

    def send(self, events: list[Outbox]) -> list[Answer]:
        """Give the answers that come in a moment, those to earlier calls among them."""
        if self._resting.is_open:
            return [(event, self._fatal) for event in events]
        self._doubt(events)
        if self._producer is None and not events:
            return []
        self.unanswered |= {event.id: event for event in events}
        if self._producer is None:
            self._producer = open_producer(self._kafka)
        try:
            self._producer.poll(0)
            for event in events:
                self._produce(self._producer, event)
            self._producer.flush(PATIENCE_SECONDS)
        except KafkaException as fatal:
            self._give_up(fatal.args[0])
        answers, self._answers = self._answers, []
        return answers

    def forget(self) -> None:
        """Ignore the answers that are still to come. Their events will be sent again."""
        self.unanswered, self._answers = {}, []

    def _doubt(self, events: list[Outbox]) -> None:
        """Drop a producer that is still sending late events again after `DOUBT_SECONDS`."""
        if not any(event.held_until and not event.error for event in events):
            return
        if self._doubted_since is None:
            self._doubted_since = elapsed()
        elif self._producer is not None and elapsed() - self._doubted_since > DOUBT_SECONDS:
            log.warning("kafka producer replaced")
            self.unanswered = {}  # they are late by now, and so will be sent again
            self._producer.purge(blocking=False)
            self._producer = self._doubted_since = None

    def _produce(self, producer: Producer, event: Outbox) -> None:
        try:
            producer.produce(
                self._kafka.topic(event.topic),
                key=str(event.key),
                value=event.body,
                headers={"traceparent": event.traceparent},
                on_delivery=partial(self._answered, event),
            )
        except BufferError:
            self._answered(event, KafkaError(KafkaError._QUEUE_FULL))
        except KafkaException as refusal:
            self._answered(event, refusal.args[0])

    def _answered(self, event: Outbox, error: KafkaError | None, _: object = None) -> None:
        # These two come with a fatal error, which names the cause.
        is_fatal = error and error.code() in (KafkaError._FATAL, KafkaError._PURGE_QUEUE)
        if self.unanswered.get(event.id) is event and not is_fatal:
            self._answers.append((self.unanswered.pop(event.id), error))
        if error is None and event.held_until:
            self._doubted_since = None

    def _give_up(self, error: KafkaError) -> None:
        """An idempotent producer that is refused an id, or loses its sequence, never recovers."""
        log.error("kafka producer stopped", code=error.name())
        self._answers += [(event, error) for event in self.unanswered.values()]
        self._producer, self._fatal, self.unanswered = None, error, {}
        self._resting.trip()
