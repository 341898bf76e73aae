"""Kafka clients with the settings that our guarantees rest on."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

from contracts.events import PARTITIONS, topics
from infra.breaker import Breaker
from infra.logs import log

KafkaOptions = Mapping[str, str]

DELIVERY_SECONDS = 4

# Errors reach our log through `_log_error`; librdkafka's own lines would only repeat them.
_SILENT = logging.Logger("librdkafka", logging.CRITICAL + 1)
# A broker that is down gives several errors a second.
_just_logged: dict[int, Breaker] = defaultdict(lambda: Breaker(5.0))


def open_producer(options: KafkaOptions) -> Producer:
    return Producer(
        _common(options)
        | {
            "enable.idempotence": True,
            "acks": "all",
            "linger.ms": 2,
            "message.timeout.ms": DELIVERY_SECONDS * 1000,
            "request.timeout.ms": DELIVERY_SECONDS * 1000,
            "socket.timeout.ms": DELIVERY_SECONDS * 1000 + 1000,
            # So that a missing topic is reported as such, before the message times out.
            "topic.metadata.propagation.max.ms": 2000,
        }
    )


def open_consumer(options: KafkaOptions) -> Consumer:
    """Commits only the offsets that the caller stores."""
    defaults = {
        "group.id": "pin-profile.identity-users-sync",
        "session.timeout.ms": 10_000,
        "heartbeat.interval.ms": 1000,
        "topic.metadata.refresh.interval.ms": 5000,
        "fetch.wait.max.ms": 100,
        "queued.max.messages.kbytes": 4096,
    }
    fixed = {
        "auto.offset.reset": "earliest",
        "enable.auto.offset.store": False,
        "enable.auto.commit": True,
        "enable.partition.eof": True,
        "auto.commit.interval.ms": 1000,
    }
    return Consumer(defaults | _common(options) | fixed)


def bounds(consumer: Consumer) -> dict[int, tuple[int, int]]:
    """For each of its partitions, the oldest offset that is kept and the group's next one."""
    found, assigned = {}, consumer.assignment()
    for each in consumer.committed(assigned, timeout=2) if assigned else ():
        oldest = consumer.get_watermark_offsets(each, timeout=2)[0]
        found[each.partition] = oldest, max(each.offset, oldest)
    return found


def records_unread(consumer: Consumer, starts: Mapping[int, int]) -> int:
    """As of the last fetch, so it asks no broker. A partition has no position until it is read."""
    unread = 0
    for each in consumer.position(consumer.assignment()):
        end = consumer.get_watermark_offsets(each, cached=True)[1]
        position = each.offset if each.offset >= 0 else starts.get(each.partition, end)
        unread += max(0, end - position)
    return unread


def check_options(options: KafkaOptions) -> str | None:
    """Say why the client refuses these options. With no broker named, it connects nowhere."""
    try:
        Producer({**options, "bootstrap.servers": "", "logger": _SILENT})
    except KafkaException as error:
        return str(error.args[0].str())
    return None


def is_reachable(client: Producer) -> bool:
    client.poll(0)
    try:
        client.list_topics(timeout=1)
    except KafkaException:
        return False
    return True


def create_topics(options: KafkaOptions, replicas: int = -1) -> dict[str, bool]:
    """Create those of our topics that are missing, and tell which ones were."""
    admin = AdminClient(_common(options))
    cluster = admin.list_topics(timeout=10)
    missing = [name for name in topics() if name not in cluster.topics]
    if cluster.controller_id not in cluster.brokers:
        # The embedded broker has no controller to ask, and creates a topic when it is named.
        for name in missing:
            if error := admin.list_topics(name, timeout=10).topics[name].error:
                raise KafkaException(error)
        return {name: name in missing for name in topics()}
    wanted = [NewTopic(name, PARTITIONS, replicas) for name in missing]
    results = admin.create_topics(wanted, request_timeout=15) if wanted else {}
    return {name: name in results and _was_created(results[name]) for name in topics()}


def _was_created(creation: Future[None]) -> bool:
    try:
        creation.result()
    except KafkaException as error:
        if error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
            raise
        return False
    return True


def _common(options: KafkaOptions) -> dict[str, Any]:
    return {
        "client.id": "pin-profile",
        "reconnect.backoff.max.ms": 2000,
        **options,
        "error_cb": _log_error,
        "logger": _SILENT,
    }


def _log_error(error: KafkaError) -> None:
    # These are about brokers and connections, and hold no record.
    if not _just_logged[error.code()].is_open:
        _just_logged[error.code()].trip()
        log.warning("kafka error", code=error.name(), cause=error.str())
