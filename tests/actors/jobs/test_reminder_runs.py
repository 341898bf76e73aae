"""The reminder job on schedule and by hand."""

from datetime import time, timedelta
from functools import partial

import pytest

from contracts.kit.clock import PLATFORM_ZONE, now
from tests.support.commands import at_once
from tests.support.reminders import TOPIC, expiring_soon, make_due, next_run, stages


@pytest.fixture
def stack(new_stack):
    stack = new_stack()
    stack.tick()
    return stack


def test_a_missed_night_is_made_up_and_the_event_holds_only_ids(stack, investor):
    visa = expiring_soon(investor)

    make_due(stack)
    stack.tick()
    next_due = next_run(stack)

    (record,) = [each for each in stack.read(TOPIC) if each.key == investor.id]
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


def test_five_messages_at_once_send_one_reminder_each(stack):
    visas = [expiring_soon(stack.new_investor()) for _ in range(5)]

    make_due(stack)
    stack.send_jobs()
    (message,) = stack.mailbox.waiting
    at_once([partial(stack.mailbox.run, message)] * 5)
    next_run(stack)

    assert stages(stack, visas) == [["Soon"]] * 5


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

    assert result.returncode == 1
    assert "1 failed" in result.stderr
    assert investor.self_id in result.stdout + result.stderr
    assert stages(stack, [sound, broken]) == [["Soon"], []]
