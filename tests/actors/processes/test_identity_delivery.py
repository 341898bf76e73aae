"""Bad records do not stop the identity consumer, and repeated ones change nothing."""

import json

import pytest

from manage.local.identity import user_upserted
from tests.support.commands import (
    DISK_FULL,
    WAIT_AT_GATE,
    closed_gate,
    logged,
    on_write,
    stopped,
)
from tests.support.waiting import eventually

pytestmark = pytest.mark.live

EFFECTS = """
    SELECT (SELECT count(*) FROM profile), (SELECT count(*) FROM person),
        (SELECT count(*) FROM outbox), (SELECT count(*) FROM dead_letter)
"""


def catch_up(stack, key):
    """Wait until the key's partition is read to its end. This adds one profile, with no person."""
    marker = stack.user()
    stack.publish_raw(key, json.dumps(user_upserted(marker.id, UserType="Agent")).encode())
    eventually(marker.profile)


def test_malformed_records_are_kept_encrypted_and_the_partition_goes_on(broker, live_stack):
    stack = live_stack(["web", "identity"], broker=broker)
    user = stack.new_investor()
    event = json.dumps(user_upserted(user.id, 3, LastName="Specimenmark")).encode()

    for value in None, event + b"\xff\xfe", event[:-20]:
        stack.publish_raw(user.id, value)
    stack.publish(user_upserted(user.id, 2, LastName="Иной"))

    eventually(lambda: user.profile()["lastName"] == "Иной")
    letters = stack.sql("SELECT owner_id::text, reason, record FROM dead_letter")
    assert [letter[:2] for letter in letters] == [(user.id, "NotJson")] * 2
    assert not any(b"Specimenmark" in bytes(record) for *_, record in letters)
    assert "Specimenmark" not in stack.logs()
    assert stack.sql(EFFECTS) == [(1, 1, 1, 2)]

    # A new group reads from offset 0, and by now the seen ids have been pruned.
    with stopped(stack, "identity"):
        stack.env["KAFKA_GROUP_ID"] = "from-the-start"
        stack.sql("DELETE FROM identity_message")
    catch_up(stack, user.id)
    assert len(logged(stack["identity"], "identity event became a dead letter")) == 2
    assert stack.sql(EFFECTS) == [(2, 1, 1, 2)]
    assert (user.profile()["lastName"], user.profile()["version"]) == ("Иной", 2)


@pytest.mark.kafka
def test_an_event_that_met_an_outage_is_read_again_after_a_restart(apache_kafka, live_stack):
    stack = live_stack(["web", "identity"], broker=apache_kafka)
    user = stack.user()
    with on_write(stack, user, DISK_FULL) as runs:
        stack.publish(user_upserted(user.id))
        eventually(lambda: runs() >= 4)  # long enough for offsets to have been committed
        stack.stop("identity")

    stack.start("identity")

    assert eventually(user.profile)["status"] == "Active"
    assert stack.sql(EFFECTS) == [(1, 1, 1, 0)]


@pytest.mark.kafka
def test_a_rebalance_between_the_two_commits_doubles_nothing(apache_kafka, live_stack):
    stack = live_stack(["web", "identity"], broker=apache_kafka)
    user = stack.user()
    with on_write(stack, user, WAIT_AT_GATE, at_commit=True) as runs, closed_gate(stack):
        stack.publish(user_upserted(user.id, Nickname="logged at each reading"))
        eventually(runs)
        stack.pause("identity")
    eventually(user.profile)

    stack.start("identity-2")
    eventually(lambda: logged(stack["identity-2"], "identity event is unusual"))
    stack.resume("identity")
    stack.stop("identity-2")

    catch_up(stack, user.id)
    assert stack.sql(EFFECTS) == [(2, 1, 1, 0)]
