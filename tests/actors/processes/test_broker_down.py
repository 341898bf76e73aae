"""A cluster of two brokers: how topics are made for it, and what goes on while one is down."""

from contextlib import closing
from uuid import uuid4
from zlib import crc32

import pytest
from confluent_kafka import Consumer
from confluent_kafka.admin import ConfigResource
from confluent_kafka.cimpl import NewTopic

from actors.processes.relay import BATCH
from manage.local.broker import IDENTITY_TOPIC, QUIET
from manage.local.identity import user_upserted
from tests.support.commands import await_relay, logged
from tests.support.factory import running
from tests.support.faults import kill
from tests.support.kafka import SecondBroker
from tests.support.stack import PERSONS_TOPIC
from tests.support.waiting import eventually

pytestmark = pytest.mark.kafka

ADD = """
    INSERT INTO outbox (topic, key, body, traceparent, created_at)
    SELECT %s, key, json_build_object('Payload', json_build_object('Version', version)), '', now()
    FROM generate_series(1, %s) version, unnest(%s::uuid[]) key ORDER BY version
"""
WAITING = "SELECT count(*) FROM outbox WHERE published_at IS NULL"


@pytest.fixture(scope="module")
def brokers(shared_kafka, tmp_path_factory):
    shared_kafka.reset()
    groups = {"bootstrap.servers": shared_kafka.address, "group.id": "first", **QUIET}
    with closing(Consumer(groups)) as asker:  # so that the groups' own topic is on the first
        eventually(lambda: "__consumer_offsets" in asker.list_topics(timeout=60).topics)
    with running(SecondBroker(tmp_path_factory.mktemp("second"), shared_kafka)) as second:
        yield shared_kafka, second
    kill(shared_kafka)  # its next user gets a new cluster


def await_topic(brokers, name):
    """Each broker learns of it after the controller has confirmed it."""
    for broker in brokers:
        eventually(lambda log=broker.output: f"Created log for partition {name}" in log())


def keys_of(partition, count):
    """By librdkafka's default partitioner, in a topic of two partitions."""
    keys = (str(uuid4()) for _ in range(100 + 4 * count))
    return [key for key in keys if crc32(key.encode()) % 2 == partition][:count]


def test_new_topics_are_on_two_disks_and_weak_ones_are_named(brokers, live_stack):
    first, _ = brokers
    stack = live_stack([], broker=first, env={"KAFKA_PREFIX": "weak."})
    persons, documents, erasures = (
        f"weak.pin.profile.{name}.v1" for name in ("persons", "documents", "erasures")
    )
    first.ask("create_topics", [NewTopic(persons, 3, 1), NewTopic(documents, 3, 2)])
    await_topic(brokers, documents)

    warnings = stack.run("topics", "create").stderr.splitlines()

    assert warnings == [
        f"{documents} may lose events with one disk: min.insync.replicas is 1, and must be 2.",
        f"{persons} may lose events with one disk: it has one replica, and needs 3.",
    ]
    await_topic(brokers, erasures)
    (config,) = first.ask("describe_configs", [ConfigResource("topic", erasures)])
    assert config["min.insync.replicas"].value == "2"
    assert stack.run("topics", "create").stderr.splitlines() == warnings


def test_keys_on_the_other_broker_flow_while_thousands_wait(brokers, live_stack):
    first, second = brokers
    stack = live_stack([], broker=first, env={"KAFKA_PREFIX": "split."})
    names = map(stack.topic, (PERSONS_TOPIC, IDENTITY_TOPIC))
    first.ask("create_topics", [NewTopic(each, 2, replica_assignment=[[1], [2]]) for each in names])
    stuck, (flowing, newcomer) = keys_of(1, 2 * BATCH + 500), keys_of(0, 2)
    stack.start("relay")
    stack.sql(ADD, PERSONS_TOPIC, 1, keys_of(1, 1))
    await_relay(stack)

    kill(second)
    try:
        stack.sql(ADD, PERSONS_TOPIC, 2, stuck)
        # With one delivery time-out for each, these would take over two minutes.
        stack.sql(ADD, PERSONS_TOPIC, 32, [flowing])
        eventually(lambda: stack.sql(WAITING) == [(2 * len(stuck),)])

        stack.start("identity")
        stack.publish(user_upserted(newcomer))
        eventually(lambda: stack.sql("SELECT 1 FROM profile"))
    finally:
        second.start()

    await_relay(stack)
    versions = {}
    for record in stack.read():
        versions.setdefault(record.key, {})[record.payload["Version"]] = None
    assert list(versions[flowing]) == list(range(1, 33))
    assert {tuple(versions[key]) for key in stuck} == {(1, 2)}
    assert not logged(stack["relay"], "event refused")
