"""Every committed event reaches Kafka, and each key's events first arrive in order."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial
from unittest import mock
from uuid import uuid4

import pytest
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource
from peewee import fn

from actors.processes.relay import Relay
from infra.database import transaction
from models.messaging.outbox import Outbox
from tests.support.clients import succeeded
from tests.support.commands import (
    DISK_FULL,
    LASTING,
    WAIT_AT_GATE,
    at_once,
    await_relay,
    closed_gate,
    create,
    first_deliveries,
    logged,
    on_write,
    paused,
    trigger,
)
from tests.support.inprocess import services_of
from tests.support.stack import PERSONS_TOPIC
from tests.support.waiting import eventually

pytestmark = pytest.mark.live

WRITING = ["web", "worker", "identity"]
TRACEPARENT = f"00-{'ab' * 16}-{'cd' * 8}-01"


def add_events(stack, key, versions, *, padding=0, topic=PERSONS_TOPIC):
    """Fill the outbox directly: no command makes an event that a broker would refuse."""
    insert = """
        INSERT INTO outbox (topic, key, body, traceparent, created_at)
        SELECT %s, %s, json_build_object(
            'MessageId', gen_random_uuid(), 'Payload', json_build_object('Version', version)
        ) || repeat(' ', %s), %s, now() FROM unnest(%s) version
    """
    stack.sql(insert, topic, key, padding, TRACEPARENT, versions)


def limit_message_bytes(stack, limit):
    entry = ConfigEntry(
        "max.message.bytes", str(limit), incremental_operation=AlterConfigOpType.SET
    )
    topic = ConfigResource("topic", PERSONS_TOPIC, incremental_configs=[entry])
    admin = AdminClient({"bootstrap.servers": stack.broker.address})
    admin.incremental_alter_configs([topic])[topic].result(30)

    def in_force():
        return admin.describe_configs([topic])[topic].result(30)["max.message.bytes"].value

    eventually(lambda: in_force() == str(limit))


def test_an_event_carries_its_key_and_the_trace_of_its_request(new_stack):
    stack = new_stack()
    person = succeeded(create(stack.new_investor(), headers={"traceparent": TRACEPARENT}))

    (record,) = stack.read(key=person["id"])

    assert record.payload["Id"] == person["id"]
    assert record.headers["traceparent"].decode().split("-")[1] == "ab" * 16


def test_two_relays_keep_order_and_miss_no_write_that_commits_late(broker, live_stack):
    stack = live_stack([*WRITING, "clock", "relay", "relay-2"], broker=broker)
    slow, *users = [stack.new_investor() for _ in range(6)]

    def write(user):
        person = succeeded(create(user))
        for name in "Вторая", "Третья", "Четвёртая":
            succeeded(user.patch(f"/persons/{person['id']}", {"firstName": name}))
        return person["id"]

    await_relay(stack)
    with on_write(stack, slow, WAIT_AT_GATE) as runs, ThreadPoolExecutor(1) as pool:
        with closed_gate(stack):
            held = pool.submit(write, slow)
            eventually(runs)
            overtaking = succeeded(create(users[0]))
            eventually(lambda: stack.read(key=overtaking["id"]))
        persons = [*at_once([partial(write, user) for user in users] * 4), held.result()]

    await_relay(stack)
    records = stack.read()
    for person_id in persons:
        versions = [record.payload["Version"] for record in records if record.key == person_id]
        assert versions == [1, 2, 3, 4]


def test_a_delivery_that_was_not_recorded_is_repeated_unchanged(broker, live_stack):
    stack = live_stack(["relay"], broker=broker)
    key = str(uuid4())
    with trigger(stack, "UPDATE ON outbox", "true", DISK_FULL) as runs:
        add_events(stack, key, [1, 2])
        eventually(lambda: runs() >= 2)

    await_relay(stack)
    *repeats, last = stack.read(key=key)
    assert len(repeats) >= 3
    assert len({record.value for record in repeats}) == 1
    assert (repeats[0].payload["Version"], last.payload["Version"]) == (1, 2)


def test_a_row_that_cannot_be_marked_holds_back_only_its_own_key(new_stack):
    stack = new_stack()
    keys = [str(uuid4()) for _ in range(5)]
    for key in keys:
        add_events(stack, key, [1, 2])

    def delivered():
        records = stack.read()
        return [[each.payload["Version"] for each in records if each.key == key] for key in keys]

    with trigger(stack, "UPDATE ON outbox", f"NEW.key = '{keys[2]}'", LASTING):
        assert delivered() == [[1, 2], [1, 2], [1], [1, 2], [1, 2]]
    assert len(logged(stack, "record set aside", work="relay", cause="SQLSTATE 54000")) == 1

    stack.advance(timedelta(minutes=1))
    assert delivered()[2] == [1, 1, 2]


def test_a_producer_that_has_fallen_silent_is_replaced(new_stack):
    stack, key = new_stack(), str(uuid4())
    add_events(stack, key, [1, 2])
    silent = mock.Mock()  # librdkafka cannot be made to do this at will
    with mock.patch("actors.processes.relay_sender.open_producer", return_value=silent):
        stack._relay.step()
    stack.advance(timedelta(seconds=10))
    stack._relay.step()
    assert silent.produce.call_count == 2

    stack.advance(timedelta(seconds=31))

    assert first_deliveries(stack, key) == [1, 2]
    assert silent.produce.call_count == 2


def test_a_producer_that_has_delivered_a_late_event_is_trusted_again(new_stack):
    stack, slow = new_stack(), mock.Mock()
    add_events(stack, str(uuid4()), [1, 2])

    def step_after(seconds):
        stack.advance(timedelta(seconds=seconds))
        stack._relay.step()

    with mock.patch("actors.processes.relay_sender.open_producer", return_value=slow) as opened:
        step_after(0)
        step_after(10)
        slow.produce.call_args.kwargs["on_delivery"](None)
        for seconds in 0, 0, 60:  # the second event is sent, and is late in its turn
            step_after(seconds)

    assert (slow.produce.call_count, opened.call_count) == (4, 1)


def test_a_replay_goes_before_a_late_event_of_the_same_key(new_stack):
    stack, key = new_stack(), str(uuid4())
    add_events(stack, key, [1, 2])
    stack.sql("UPDATE outbox SET published_at = now()")
    add_events(stack, key, [3])
    stack.sql("UPDATE outbox SET held_until = now() WHERE published_at IS NULL")

    stack.run("outbox", "replay")

    assert first_deliveries(stack, key) == [1, 2, 3]


def test_an_unanswered_events_pause_grows_with_its_age_to_a_minute(new_stack):
    stack = new_stack()
    add_events(stack, str(uuid4()), [1, 2, 3])
    stack.sql("UPDATE outbox SET created_at = now() - (ARRAY[0, 5, 600])[id] * interval '1 minute'")

    with transaction():
        Outbox.postpone([1, 2, 3], timedelta(seconds=5))
        pauses = Outbox.select(Outbox.held_until - fn.now()).order_by(Outbox.id).tuples()
        assert [pause.total_seconds() for (pause,) in pauses] == pytest.approx([5, 30, 60], abs=4)


def test_an_event_too_large_to_send_holds_back_only_its_own_key(live_stack):
    stack = live_stack([])
    refused, other = str(uuid4()), str(uuid4())
    add_events(stack, refused, [1], padding=2_000_000)
    add_events(stack, refused, [2])
    add_events(stack, other, [1, 2, 3])

    stack.start("relay")

    eventually(lambda: first_deliveries(stack, other) == [1, 2, 3])
    assert logged(stack["relay"], "event refused", level="error", code="MSG_SIZE_TOO_LARGE")
    assert first_deliveries(stack, refused) == []


@pytest.mark.kafka
def test_an_event_that_the_broker_refuses_holds_back_nobody_in_its_batch(apache_kafka, live_stack):
    stack = live_stack([], broker=apache_kafka)
    limit_message_bytes(stack, 5000)
    refused, *others = [str(uuid4()) for _ in range(20)]
    add_events(stack, refused, [1], padding=6000)
    add_events(stack, refused, [2])
    for key in others:
        add_events(stack, key, [1, 2])

    stack.start("relay")

    waiting = "SELECT key::text FROM outbox WHERE published_at IS NULL"
    eventually(lambda: stack.sql(waiting) == [(refused,)] * 2)
    assert [first_deliveries(stack, key) for key in others] == [[1, 2]] * 19
    assert first_deliveries(stack, refused) == []
    assert {line["event_id"] for line in logged(stack["relay"], "event refused")} == {1}

    limit_message_bytes(stack, 50_000)
    stack.run("outbox", "replay", "--held")
    await_relay(stack)
    assert first_deliveries(stack, refused) == [1, 2]


@pytest.mark.kafka
def test_a_missing_topic_holds_back_no_other_topic(apache_kafka, live_stack):
    stack = live_stack(["relay"], broker=apache_kafka)
    key = str(uuid4())
    add_events(stack, key, [1], topic="pin.profile.missing.v1")
    eventually(lambda: logged(stack["relay"], "event refused"))

    add_events(stack, key, [1, 2, 3])

    eventually(lambda: first_deliveries(stack, key) == [1, 2, 3])
    assert "pin.profile.missing.v1" in stack.run("outbox", "status").stdout


@pytest.mark.kafka
def test_a_late_answer_from_before_a_restore_marks_no_other_event(apache_kafka, live_stack):
    stack = live_stack([], broker=apache_kafka)
    lost, key = str(uuid4()), str(uuid4())
    add_events(stack, lost, [1, 2])
    with services_of(stack) as services:
        relay = Relay(services.settings.kafka)

        def is_published(count):
            relay.step()
            return stack.sql("SELECT count(published_at) FROM outbox") == [(count,)]

        eventually(partial(is_published, 1))
        with paused(stack, "kafka"):
            relay.step()
        stack.sql("TRUNCATE outbox RESTART IDENTITY; UPDATE ledger SET epoch = epoch + 1")
        add_events(stack, key, [1, 2])
        eventually(partial(is_published, 2))

    assert first_deliveries(stack, key) == [1, 2]
