"""What is kept for 7 days goes afterwards, and nothing else does."""

from contextlib import closing
from uuid import uuid4

import dramatiq
import pytest

from infra.queue import Broker
from tests.support.clients import succeeded
from tests.support.commands import await_relay, children, create, first_deliveries, stopped
from tests.support.stack import PERSONS_TOPIC
from tests.support.waiting import eventually

OLD_EVENTS = """
    INSERT INTO outbox (topic, key, body, traceparent, created_at, published_at)
    SELECT %s, %s, '{"Payload": {"Version": ' || n || '}}', '00-1-1-01', now() - interval '9 days',
        now() - %s::interval FROM generate_series(1, %s) n
"""


@pytest.fixture(scope="module")
def stack(factory):
    with factory.stack() as stack:
        eventually(lambda: stack.sql("SELECT 1 FROM job WHERE name = 'prune'"))
        yield stack


def add_old_events(stack, count, published_ago):
    key = str(uuid4())
    stack.sql(OLD_EVENTS, PERSONS_TOPIC, key, published_ago, count)
    return key


def events_kept(stack, key):
    return stack.sql("SELECT count(*) FROM outbox WHERE key = %s", key)[0][0]


def start_pruning(stack):
    stack.sql("UPDATE job SET due_at = now() WHERE name = 'prune'")


def has_pruned(stack):
    return stack.sql("SELECT 1 FROM job WHERE name = 'prune' AND succeeded AND due_at > now()")


def prune(stack):
    start_pruning(stack)
    eventually(lambda: has_pruned(stack))


def test_pruning_a_large_outbox_spares_unpublished_events_and_fails_no_write(stack, investor):
    path, names = f"/persons/{investor.self_id}", ["Одна", "Другая"]

    def write_until_pruned():
        names.reverse()
        response = investor.patch(path, {"firstName": names[0]})
        statuses.add(response.status_code)
        return has_pruned(stack)

    statuses = set()
    with stopped(stack, "relay"):
        unpublished = add_old_events(stack, 10, None)
        expired = add_old_events(stack, 200_000, "8 days")
        recent = add_old_events(stack, 10, "6 days")
        start_pruning(stack)
        eventually(write_until_pruned, 120)

    assert statuses == {200}
    assert (events_kept(stack, expired), events_kept(stack, recent)) == (0, 10)
    await_relay(stack)
    assert first_deliveries(stack, unpublished) == list(range(1, 11))


def test_an_event_queued_again_while_it_is_being_pruned_is_delivered(stack):
    key = add_old_events(stack, 1, "8 days")
    blocked = "SELECT 1 FROM pg_stat_activity WHERE %s = ANY(pg_blocking_pids(pid))"
    with closing(stack.connect()) as replay:
        replay.cursor().execute("UPDATE outbox SET published_at = NULL WHERE key = %s", [key])
        start_pruning(stack)
        eventually(lambda: stack.sql(blocked, replay.get_backend_pid()))
        replay.commit()

    eventually(lambda: has_pruned(stack))
    assert events_kept(stack, key) == 1
    eventually(lambda: first_deliveries(stack, key) == [1])


@pytest.mark.parametrize(("age", "persons"), [("6 days 23 hours", 1), ("7 days 1 hour", 2)])
def test_an_idempotency_key_lasts_seven_days(stack, investor, age, persons):
    succeeded(create(investor, key="k"))
    ageing = """
        UPDATE command SET created_at = now() - %s::interval, not_before = now() - %s::interval
        WHERE owner_id = %s
    """
    stack.sql(ageing, age, age, investor.id)

    prune(stack)

    succeeded(create(investor, key="k"))
    assert len(children(investor)) == persons


def test_a_parked_command_is_kept_however_old(stack):
    owner_id = str(uuid4())
    # The first is leased, so nobody runs the second.
    parked = """
        INSERT INTO command
            (id, owner_id, caller_id, operation, status, attempts, not_before, created_at)
        VALUES (gen_random_uuid(), %s, 'caller', 'createPerson', 'Pending', 0,
            now() + %s::interval, now() - interval '9 days')
    """
    for lease in "1 hour", "-9 days":
        stack.sql(parked, owner_id, lease)

    prune(stack)

    assert stack.sql("SELECT count(*) FROM command WHERE owner_id = %s", owner_id) == [(2,)]


def test_the_clock_drops_old_messages_from_redis(stack):
    with stopped(stack, "worker"), stack.redis.connect() as redis:
        old = dramatiq.Message("commands", "createPerson", (), {}, {}, message_timestamp=1)
        Broker(redis).enqueue(old)

        eventually(lambda: not redis.keys("pin-profile:commands*"))
