"""`pin-profile outbox`."""

import pytest

from tests.support.commands import (
    last_audited,
)
from tests.support.stack import PERSONS_TOPIC


@pytest.fixture(scope="module")
def stack(factory):
    with factory.stepped(env={"PIN_OPERATOR": "specimen-operator"}) as stack:
        yield stack


def test_outbox_status_shows_a_held_event_and_replay_retries_it(stack):
    stack.relay()
    person_id = stack.new_investor().self_id
    hold = "UPDATE outbox SET error = 'REFUSED', held_until = 'infinity' WHERE key = %s"
    stack.sql(hold, person_id)

    waiting, held, *_, row = stack.run("outbox", "status").stdout.splitlines()
    assert waiting.startswith("Waiting: 1, the oldest since 2")
    assert held == "Held after a refusal: 1"
    assert row.split()[-3:] == [PERSONS_TOPIC, person_id, "REFUSED"]

    assert "1 held, 0 published" in stack.run("outbox", "replay", "--held").stdout
    assert stack.read(key=person_id)
    assert last_audited(stack, "retryHeldEvents")[:2] == ("specimen-operator", "Operator")


def test_outbox_replay_since_repeats_later_events_with_their_message_ids(stack):
    earlier = stack.new_investor().self_id
    stack.relay()
    ((since,),) = stack.sql("SELECT now()")
    later = stack.new_investor().self_id
    stack.relay()

    result = stack.run("outbox", "replay", "--since", since.isoformat())

    assert "0 held, 1 published" in result.stdout
    stack.relay()
    first, again = stack.read(key=later)
    assert (again.value, again.headers) == (first.value, first.headers)
    assert len(stack.read(key=earlier)) == 1
    assert last_audited(stack, "publishEventsAgain")[0] == "specimen-operator"


def test_outbox_replay_explains_a_bad_time(stack):
    result = stack.run("outbox", "replay", "--since", "yesterday", check=False)

    assert result.returncode == 2
    assert "2026-12-31T10:00:00Z" in result.stderr


def test_outbox_replay_alone_repeats_every_kept_event(stack):
    person_id = stack.new_investor().self_id
    stack.relay()

    stack.run("outbox", "replay")

    first, second = stack.read(key=person_id)
    assert first.value == second.value
