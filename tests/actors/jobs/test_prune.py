"""What is kept for 7 days goes afterwards, and nothing else does."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from itertools import cycle, islice
from uuid import uuid4

import pytest

from tests.support.clients import succeeded
from tests.support.commands import children, create, first_deliveries
from tests.support.stack import PERSONS_TOPIC
from tests.support.waiting import eventually

OLD_EVENTS = """
    INSERT INTO outbox (topic, key, body, traceparent, created_at, published_at)
    SELECT %s, %s, '{"Payload": {"Version": ' || n || '}}', '00-1-1-01', now() - interval '9 days',
        now() - %s::interval FROM generate_series(1, %s) n
"""


@pytest.fixture
def stack(new_stack):
    stack = new_stack()
    stack.tick()
    return stack


def add_old_events(stack, count, published_ago):
    key = str(uuid4())
    stack.sql(OLD_EVENTS, PERSONS_TOPIC, key, published_ago, count)
    return key


def events_kept(stack, key):
    return stack.sql("SELECT count(*) FROM outbox WHERE key = %s", key)[0][0]


def prune(stack):
    stack.sql("UPDATE job SET due_at = now() WHERE name = 'prune'")
    stack.tick()
    assert stack.sql("SELECT 1 FROM job WHERE name = 'prune' AND succeeded AND due_at > now()")


def test_pruning_a_large_outbox_spares_unpublished_events_and_fails_no_write(stack, investor):
    path, names, statuses = f"/persons/{investor.self_id}", cycle(["Одна", "Другая"]), set()
    unpublished = add_old_events(stack, 10, None)
    expired = add_old_events(stack, 200_000, "8 days")
    recent = add_old_events(stack, 10, "6 days")

    with ThreadPoolExecutor(1) as pool:
        pruning = pool.submit(prune, stack)
        for name in islice(names, 10_000):
            statuses.add(investor.patch(path, {"firstName": name}).status_code)
            if pruning.done():
                break
        pruning.result()

    assert statuses == {200}
    assert (events_kept(stack, expired), events_kept(stack, recent)) == (0, 10)
    assert first_deliveries(stack, unpublished) == list(range(1, 11))


@pytest.mark.live
def test_an_event_queued_again_while_it_is_being_pruned_is_delivered(stack):
    key = add_old_events(stack, 1, "8 days")
    blocked = "SELECT 1 FROM pg_stat_activity WHERE %s = ANY(pg_blocking_pids(pid))"
    with ThreadPoolExecutor(1) as pool, closing(stack.connect()) as replay:
        replay.cursor().execute("UPDATE outbox SET published_at = NULL WHERE key = %s", [key])
        pruning = pool.submit(prune, stack)
        eventually(lambda: stack.sql(blocked, replay.get_backend_pid()))
        replay.commit()
        pruning.result()

    assert events_kept(stack, key) == 1
    assert first_deliveries(stack, key) == [1]


@pytest.mark.parametrize(("hours", "persons"), [(7 * 24 - 1, 1), (7 * 24 + 1, 2)])
def test_an_idempotency_key_lasts_seven_days(stack, investor, hours, persons):
    succeeded(create(investor, key="k"))
    stack.advance(timedelta(hours=hours))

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
