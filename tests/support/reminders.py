"""Giving the reminder job something to do, and reading what it has published."""

from datetime import timedelta
from unittest import mock

from actors.jobs.reminder import NAME
from contracts.kit.clock import today
from models.reminders import Reminders

TOPIC = "pin.profile.documents.v1"


def expiring_soon(user):
    expiry = str(today() + timedelta(10))
    return user.add_document(user.self_id, "Custom", title="Visa", expiresAt=expiry)


def make_due(stack):
    """As if the last three nights had been missed."""
    stack.sql("UPDATE job SET due_at = now() - interval '3 days' WHERE name = %s", NAME)


def next_run(stack):
    """When the job is next due, once it has succeeded."""
    finished = "SELECT due_at FROM job WHERE name = %s AND succeeded AND due_at > now()"
    return stack.until(lambda: stack.sql(finished, NAME))[0][0]


def stages(stack, documents):
    payloads = [record.payload for record in stack.read(TOPIC)]
    return [[each["Stage"] for each in payloads if each["Id"] == doc["id"]] for doc in documents]


def shifted_by(shift):
    """A block in which new documents draw this secret shift."""
    return mock.patch.object(Reminders, "draw", return_value=Reminders(shift, []))
