"""Creating our topics so that an acknowledged event is on more than one disk."""

from concurrent.futures import Future
from dataclasses import dataclass

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import (  # type: ignore[attr-defined]
    AdminClient,
    ConfigResource,
    TopicMetadata,
)
from confluent_kafka.cimpl import NewTopic

from contracts.events import PARTITIONS, topics
from infra.kafka import KafkaSettings, open_admin

REPLICAS = 3
IN_SYNC = 2
MIN_IN_SYNC = "min.insync.replicas"


@dataclass(frozen=True)
class Topic:
    """`refusal` is why it is still missing, and `weakness` why it may lose events."""

    name: str
    is_new: bool = False
    refusal: str | None = None
    weakness: str | None = None


def create_topics(kafka: KafkaSettings, replicas: int | None = None) -> list[Topic]:
    """Create those of our topics that are missing, and tell the state of each."""
    admin, names = open_admin(kafka), list(map(kafka.topic, topics()))
    cluster = admin.list_topics(timeout=10)
    missing = [name for name in names if name not in cluster.topics]
    if cluster.controller_id not in cluster.brokers:
        # The embedded broker has no controller to ask, and creates a topic when it is named.
        for name in missing:
            if error := admin.list_topics(name, timeout=10).topics[name].error:
                raise KafkaException(error)
        return [Topic(name, name in missing) for name in names]
    replicas = replicas or min(REPLICAS, len(cluster.brokers))
    config = {MIN_IN_SYNC: str(min(IN_SYNC, replicas))}
    wanted = [NewTopic(name, PARTITIONS, replicas, config=config) for name in missing]
    creations = admin.create_topics(wanted, request_timeout=15) if wanted else {}
    return [
        _created(name, creations[name], replicas)
        if name in creations
        else Topic(name, weakness=_weakness_of(admin, name, cluster.topics[name]))
        for name in names
    ]


def _created(name: str, creation: Future[None], replicas: int) -> Topic:
    try:
        creation.result()
    except KafkaException as failure:
        error = failure.args[0]
        exists = error.code() == KafkaError.TOPIC_ALREADY_EXISTS
        return Topic(name, refusal=None if exists else error.str())
    return Topic(name, is_new=True, weakness=_weakness(replicas, min(IN_SYNC, replicas)))


def _weakness_of(admin: AdminClient, name: str, topic: TopicMetadata) -> str | None:
    replicas = min((len(each.replicas) for each in topic.partitions.values()), default=0)
    resource = ConfigResource(ConfigResource.Type.TOPIC, name)
    try:
        config = admin.describe_configs([resource], request_timeout=15)[resource].result()
    except KafkaException as failure:
        unread = f"{MIN_IN_SYNC} cannot be read ({failure.args[0].name()}), and must be {IN_SYNC}"
        return _weakness(replicas, IN_SYNC) or unread
    return _weakness(replicas, int(config[MIN_IN_SYNC].value))


def _weakness(replicas: int, in_sync: int) -> str | None:
    if replicas < IN_SYNC:
        return f"it has one replica, and needs {REPLICAS}"
    return f"{MIN_IN_SYNC} is {in_sync}, and must be {IN_SYNC}" if in_sync < IN_SYNC else None
