"""Kafka loses a broker, or deletes identity's events before they are read."""

import json

import pytest
from confluent_kafka import OFFSET_END, TopicPartition

from manage.local.broker import IDENTITY_TOPIC
from manage.local.identity import user_blocked, user_upserted
from tests.support.commands import logged, paused, stopped
from tests.support.monitoring import values
from tests.support.ops import overview
from tests.support.restores import Dump, await_ready
from tests.support.waiting import eventually

pytestmark = pytest.mark.kafka


def expire(kafka):
    """As retention does, it moves each partition's start."""
    kafka.ask("delete_records", [TopicPartition(IDENTITY_TOPIC, n, OFFSET_END) for n in range(3)])


def losses(stack):
    return [line["count"] for line in logged(stack["identity"], "identity events are lost")]


def gaps(stack):
    return values(stack["web"], "pin_backlog", of="identity_gaps")[0]


def read_to_the_end(stack, user, version):
    stack.publish(user_upserted(user.id, version, Phone=str(version)))
    eventually(lambda: user.profile()["phone"] == str(version))


def test_events_that_expire_unread_are_reported_until_an_operator_has_seen_to_them(
    apache_kafka, live_stack
):
    stack = live_stack(["web", "identity"], broker=apache_kafka)
    user = stack.new_investor()
    with stopped(stack, "identity"):
        for version in 2, 3:
            stack.publish(user_blocked(user.id, version))
        expire(apache_kafka)

    assert eventually(lambda: losses(stack)) == [2]
    read_to_the_end(stack, user, 4)
    with stopped(stack, "identity", "web"):
        expire(apache_kafka)  # what has been read is no loss
    read_to_the_end(stack, user, 5)
    assert stack.run("dlq", "replay", check=False).returncode == 1
    assert (losses(stack), gaps(stack)) == ([], 1)

    (letter,) = overview(stack.staff("ops"))["deadLetters"]
    assert (letter["reason"], letter["offset"]) == ("Expired", 1)
    stack.run("dlq", "drop", letter["id"])
    assert gaps(stack) == 0


def test_events_that_expire_under_a_running_consumer_are_reported(apache_kafka, live_stack):
    stack = live_stack(["web", "identity"], broker=apache_kafka)
    user = stack.new_investor()

    with paused(stack, "identity"):
        for _ in range(3):  # the fetch that is under way brings one of these at most
            stack.publish_raw(user.id, json.dumps({"Type": "other", "Pad": "x" * 600_000}).encode())
        stack.publish(user_blocked(user.id, 2))
        expire(apache_kafka)

    assert eventually(lambda: losses(stack)) in ([3], [4])
    assert gaps(stack) == 1
    read_to_the_end(stack, user, 3)


def test_a_catch_up_ends_though_events_since_the_backup_have_expired(apache_kafka, live_stack):
    processes = "web", "identity", "clock"
    stack = live_stack(processes, broker=apache_kafka)
    user = stack.new_investor()
    stack.publish_raw(user.id, None)  # read before the backup, so it is no loss
    eventually(lambda: stack.sql("SELECT sum(next_offset) FROM identity_offset") == [(2,)])
    backup = Dump(stack)
    read_to_the_end(stack, user, 2)

    with stopped(stack, *processes):
        expire(apache_kafka)
        backup.restore()

    await_ready(stack)
    assert (losses(stack), gaps(stack)) == ([1], 1)
