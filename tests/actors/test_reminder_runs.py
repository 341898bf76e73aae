"""The reminder job in real processes: on schedule, by hand, and through Redis's faults."""

from contextlib import closing
from datetime import time, timedelta

import pytest

from actors.jobs.reminder import NAME
from contracts.kit.clock import PLATFORM_ZONE, now, today
from infra.queue import JOBS_QUEUE, Broker, open_redis
from tests.support.commands import await_relay
from tests.support.waiting import eventually

TOPIC = "pin.profile.documents.v1"


@pytest.fixture(scope="module")
def stack(factory):
    with factory.stack(["web", "worker", "worker-2", "relay", "identity", "clock"]) as own:
        eventually(lambda: own.sql("SELECT 1 FROM job WHERE name = %s", NAME))
        yield own


def expiring_soon(user):
    expiry = str(today() + timedelta(10))
    return user.add_document(user.self_id, "Custom", title="Visa", expiresAt=expiry)


def make_due(stack):
    """As if the last three nights had been missed."""
    stack.sql("UPDATE job SET due_at = now() - interval '3 days' WHERE name = %s", NAME)


def await_success(stack):
    """Returns when the job is next due."""
    finished = "SELECT due_at FROM job WHERE name = %s AND succeeded AND due_at > now()"
    return eventually(lambda: stack.sql(finished, NAME))[0][0]


def published(stack):
    await_relay(stack)
    return stack.read(TOPIC)


def stages(stack, documents):
    payloads = [record.payload for record in published(stack)]
    return [[each["Stage"] for each in payloads if each["Id"] == doc["id"]] for doc in documents]


def test_a_missed_night_is_made_up_and_the_event_holds_only_ids(stack, investor):
    visa = expiring_soon(investor)

    make_due(stack)
    next_due = await_success(stack)

    (record,) = [each for each in published(stack) if each.key == investor.id]
    assert record.event["Type"] == "pin.profile.document-expiring"
    assert record.payload == {
        "Id": visa["id"],
        "PersonId": investor.self_id,
        "OwnerUserId": investor.id,
        "Stage": "Soon",
    }
    assert record.headers["traceparent"]
    assert next_due.astimezone(PLATFORM_ZONE).time() == time(0, 10)
    assert next_due <= now() + timedelta(days=1)


def test_five_messages_to_two_workers_send_one_reminder_each(stack):
    visas = [expiring_soon(stack.new_investor()) for _ in range(5)]

    with closing(open_redis(stack.redis.url)) as client:
        broker = Broker(client)
        make_due(stack)
        for _ in range(5):
            broker.send(JOBS_QUEUE, NAME)
    await_success(stack)

    assert stages(stack, visas) == [["Soon"]] * 5


def test_the_job_finishes_when_redis_comes_back_empty_in_its_middle(stack):
    visas = [expiring_soon(stack.new_investor()) for _ in range(3)]
    waiting = """SELECT 1 FROM pg_stat_activity
        WHERE datname = current_database() AND wait_event_type = 'Lock'"""

    with closing(stack.connect()) as holder:
        holder.cursor().execute(
            "BEGIN; SELECT 1 FROM profile.document WHERE id = %s FOR UPDATE", [visas[1]["id"]]
        )
        make_due(stack)
        eventually(lambda: stack.sql(waiting))
        stack.kill("redis")
        stack.start("redis")
        with closing(open_redis(stack.redis.url)) as client:
            client.flushall()
    await_success(stack)
    assert stages(stack, visas) == [["Soon"]] * 3

    user = stack.new_investor()
    # Until `web` has found Redis again, a write is rightly answered 202.
    eventually(lambda: user.patch("/me/settings", {"locale": "en"}).status_code == 200)
    next_night = expiring_soon(user)
    make_due(stack)
    await_success(stack)
    assert stages(stack, [*visas, next_night]) == [["Soon"]] * 4


def test_remind_runs_now_and_records_the_operator(stack, investor):
    visa = expiring_soon(investor)

    result = stack.run("remind", env={"PIN_OPERATOR": "specimen"})

    assert "Went through" in result.stdout
    assert stages(stack, [visa]) == [["Soon"]]
    assert stack.sql("SELECT action FROM audit WHERE actor_id = 'specimen'") == [("runJob",)]


def test_remind_names_an_unreadable_person_and_fails_after_doing_the_rest(stack, investor):
    sound = expiring_soon(stack.new_investor())
    broken = expiring_soon(investor)
    stack.sql("UPDATE document SET details = details || '\\x00'::bytea WHERE id = %s", broken["id"])

    result = stack.run("remind", check=False)
    stack.sql("UPDATE document SET status = 'Archived' WHERE id = %s", broken["id"])

    assert result.returncode == 1
    assert "1 failed" in result.stderr
    assert investor.self_id in result.stdout + result.stderr
    assert stages(stack, [sound, broken]) == [["Soon"], []]
