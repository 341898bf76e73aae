"""Reading the ops API, and making the troubles that it shows."""

from manage.local.identity import user_upserted
from tests.support.clients import ADMIN, succeeded
from tests.support.commands import CRASH, on_write

OPS = f"{ADMIN}/ops"
ACTIONS = {"dead-letters/replay": {}, "held-events/retry": {}, "jobs/run": {"name": "prune"}}


def overview(ops):
    return succeeded(ops.get(f"{OPS}/overview"))


def listed(ops, part, **wanted):
    """The entries of one list in the overview that have these values."""
    return [each for each in overview(ops)[part] if wanted.items() <= each.items()]


def findings(ops, **wanted):
    found = succeeded(ops.get(f"{OPS}/verdict"))["findings"]
    return [each for each in found if wanted.items() <= each.items()]


def dead_letter(stack, **fields):
    """Fail a new user's event once, so that a replay works. Gives the user and the letter's id."""
    user = stack.user()
    find = "SELECT id::text FROM dead_letter WHERE owner_id = %s"
    with on_write(stack, user, CRASH):
        stack.publish(user_upserted(user.id, **fields))
        return user, stack.until(lambda: stack.sql(find, user.id))[0][0]


def held_event(stack, user):
    """Leave the user's first event as the relay does after a refusal, but with no end of pause."""
    person_id = user.self_id
    sent = "SELECT id FROM outbox WHERE key = %s AND published_at IS NOT NULL"
    stack.until(lambda: stack.read(key=person_id))
    event_id = min(stack.until(lambda: stack.sql(sent, person_id)))[0]
    hold = "published_at = NULL, error = 'MSG_SIZE_TOO_LARGE', held_until = 'infinity'"
    stack.sql(f"UPDATE outbox SET {hold} WHERE id = %s", event_id)
    return event_id


def audited(stack, ops):
    return stack.sql("SELECT action FROM audit WHERE actor_id = %s ORDER BY id", ops.id)
