"""Apache Kafka is away, loses a broker or a topic, or deletes events before they are read."""

import pytest
from confluent_kafka import OFFSET_END, TopicPartition
from confluent_kafka.cimpl import NewTopic

from manage.local.broker import IDENTITY_TOPIC
from manage.local.identity import user_blocked
from tests.support.clients import succeeded
from tests.support.commands import await_relay, create, first_deliveries, outcome, paused, stopped
from tests.support.factory import running
from tests.support.faults import kill
from tests.support.kafka import SecondBroker
from tests.support.on_call import age, row, settings
from tests.support.ops import OPS, overview
from tests.support.stack import PERSONS_TOPIC
from tests.support.waiting import eventually

pytestmark = pytest.mark.kafka

LATE_EVENT = """
    INSERT INTO outbox (topic, key, body, traceparent, created_at)
    VALUES (%s, gen_random_uuid(), '{}', '', now() - interval '61 seconds')
"""


@pytest.fixture(scope="module")
def kafka(shared_kafka):
    shared_kafka.reset()
    yield shared_kafka
    kill(shared_kafka)  # it remembers a second broker, so its next user gets a new cluster


@pytest.fixture(scope="module")
def stack(factory, kafka):
    with factory.live(env=settings(), broker=kafka) as stack:
        yield stack


def add_child(stack, user):
    status, person = outcome(stack, user, create(user))
    assert status == 201
    return person["id"]


@row("Kafka is down or hung")
@pytest.mark.parametrize("away", [stopped, paused], ids=["down", "hung"])
def test_without_kafka_it_is_amber_and_red_once_events_are_late(stack, incident, away):
    with away(stack, "kafka"):
        incident.shows("warn", DependencyDown="Kafka")
        add_child(stack, incident.user)
        age(stack, "outbox", "published_at IS NULL")
        incident.shows("bad", DependencyDown="Kafka", OutboxStuck="stuck")

    incident.recovers()
    assert not incident.clients.failures()


@row("Kafka refuses an event, or its topic is missing")
def test_a_missing_topic_is_amber_and_is_created_from_the_page(stack, kafka, incident):
    await_relay(stack)
    kafka.ask("delete_topics", [PERSONS_TOPIC])
    child = add_child(stack, incident.user)
    incident.shows("warn", EventsRefused="UNKNOWN_TOPIC")
    # Or the relay would try again by itself.
    stack.sql("UPDATE outbox SET held_until = 'infinity' WHERE error IS NOT NULL")

    incident.tab.remedy("EventsRefused", "Create topics")
    eventually(lambda: stack.sql("SELECT 1 FROM audit WHERE action = 'createTopics'"))
    incident.tab.remedy("EventsRefused", "Retry")

    incident.recovers()
    assert first_deliveries(stack, child) == [1]


@row("One of Kafka's brokers is down, and its partitions have no other replica")
def test_events_that_wait_for_one_broker_are_red(stack, kafka, incident, tmp_path):
    topic = "pin.profile.apart.v1"
    with running(SecondBroker(tmp_path, kafka)) as second:
        kafka.ask("create_topics", [NewTopic(topic, 1, replica_assignment=[[2]])])
        eventually(lambda: f"Created log for partition {topic}" in second.output())
        second.stop()
        stack.sql(LATE_EVENT, topic)
        incident.shows("bad", OutboxStuck="stuck")

        second.start()
        incident.recovers()


@row("Identity's events expire unread")
def test_expired_events_are_red_until_the_gap_is_dropped(stack, kafka, incident, investor, ops):
    incident.may_show("ProcessMissing")
    with stopped(stack, "identity"):
        stack.publish(user_blocked(investor.id, 2))
        ends = [TopicPartition(IDENTITY_TOPIC, n, OFFSET_END) for n in range(3)]
        kafka.ask("delete_records", ends)
    incident.shows("bad", IdentityEventsLost="expired unread")

    gaps = [letter["id"] for letter in overview(ops)["deadLetters"]]
    succeeded(ops.post(f"{OPS}/dead-letters/drop", {"ids": gaps}))
    incident.recovers()
