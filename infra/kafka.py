"""Kafka clients with the settings that our guarantees rest on."""

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer
from confluent_kafka.admin import AdminClient

from infra.breaker import Breaker
from infra.logs import log

GROUP = "pin-profile.identity-users-sync"
DELIVERY_SECONDS = 4
# A client can lose every broker while a cluster restarts. By default it starts over in 5 minutes.
REBOOTSTRAP_MILLISECONDS = 10_000

# Errors reach our log through `_log_error`; librdkafka's own lines would only repeat them.
_SILENT = logging.Logger("librdkafka", logging.CRITICAL + 1)
# A broker that is down gives several errors a second.
_just_logged: dict[int, Breaker] = defaultdict(lambda: Breaker(5.0))


@dataclass(frozen=True, repr=False)
class KafkaSettings:
    """`options` are librdkafka's. On a shared cluster, topics and the group have a `prefix`."""

    options: Mapping[str, str]
    prefix: str = ""

    def topic(self, name: str) -> str:
        return self.prefix + name

    @property
    def group(self) -> str:
        return self.prefix + self.options.get("group.id", GROUP).removeprefix(self.prefix)


def open_producer(kafka: KafkaSettings) -> Producer:
    return Producer(
        _common(kafka)
        | {
            "enable.idempotence": True,
            "acks": "all",
            "linger.ms": 2,
            "message.timeout.ms": DELIVERY_SECONDS * 1000,
            "request.timeout.ms": DELIVERY_SECONDS * 1000,
            "socket.timeout.ms": DELIVERY_SECONDS * 1000 + 1000,
            # So that a missing topic is reported as such, before the message times out.
            "topic.metadata.propagation.max.ms": 2000,
            # A topic that was refused or missing stays so until then. The default is 5 minutes.
            "topic.metadata.refresh.interval.ms": 5000,
        }
    )


def open_consumer(
    kafka: KafkaSettings, on_error: Callable[[KafkaError], None] = lambda _: None
) -> Consumer:
    """Commits only the offsets that the caller stores. `on_error` hears of failed connections."""

    def tell(error: KafkaError) -> None:
        _log_error(error)
        on_error(error)

    # In the newer protocol the broker sets these, and the client refuses them.
    is_classic = kafka.options.get("group.protocol", "classic").lower() == "classic"
    session = {"session.timeout.ms": 10_000, "heartbeat.interval.ms": 1000} if is_classic else {}
    ours = {
        "group.id": kafka.group,
        "topic.metadata.refresh.interval.ms": 5000,
        "fetch.wait.max.ms": 100,
        "queued.max.messages.kbytes": 4096,
        "auto.offset.reset": "earliest",
        "enable.auto.offset.store": False,
        "enable.auto.commit": True,
        "enable.partition.eof": True,
        "auto.commit.interval.ms": 1000,
        "error_cb": tell,
    }
    return Consumer(_common(kafka) | session | ours)


def open_admin(kafka: KafkaSettings) -> AdminClient:
    return AdminClient(_common(kafka))


def committed_offsets(consumer: Consumer) -> dict[int, int]:
    """The group's next offset in each of this consumer's partitions, or a negative number."""
    assigned = consumer.assignment()
    found = consumer.committed(assigned, timeout=2) if assigned else []
    return {each.partition: each.offset for each in found}


def records_unread(consumer: Consumer, starts: Mapping[int, int]) -> int:
    """As of the last fetch, so it asks no broker. A partition has no position until it is read."""
    unread = 0
    for each in consumer.position(consumer.assignment()):
        oldest, end = consumer.get_watermark_offsets(each, cached=True)
        position = each.offset if each.offset >= 0 else starts.get(each.partition, end)
        unread += max(0, end - max(position, oldest, 0))
    return unread


def check_options(options: Mapping[str, str]) -> str | None:
    """Say why the client refuses these options. With no broker named, it connects nowhere."""
    try:
        Producer({**options, "bootstrap.servers": "", "logger": _SILENT})
    except KafkaException as error:
        return str(error.args[0].str())
    return None


def is_reachable(client: AdminClient) -> bool:
    client.poll(0)
    try:
        client.list_topics(timeout=1)
    except KafkaException:
        return False
    return True


def _common(kafka: KafkaSettings) -> dict[str, Any]:
    return {
        "client.id": "pin-profile",
        "reconnect.backoff.max.ms": 2000,
        "metadata.recovery.rebootstrap.trigger.ms": REBOOTSTRAP_MILLISECONDS,
        **kafka.options,
        "error_cb": _log_error,
        "logger": _SILENT,
    }


def _log_error(error: KafkaError) -> None:
    # These are about brokers and connections, and hold no record.
    if not _just_logged[error.code()].is_open:
        _just_logged[error.code()].trip()
        log.warning("kafka error", code=error.name(), cause=error.str())
