"""Commands that wait in PostgreSQL. Each account's run in the order they were parked.

One that waits for its file to be drawn stands aside, and only what follows scans waits for it.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Any
from uuid import UUID

import msgspec
from peewee import Case, ModelSelect, fn

from contracts.errors import (
    Blocked,
    Erased,
    IdempotencyKeyReused,
    Problem,
    RecordUnreadable,
    TooManyParked,
)
from contracts.kit.command import Command, Invocation, Outcome
from infra.database import Lock, lock
from models.messaging.command import PENDING, CommandContent, CommandRow, RelatedCommands
from models.messaging.identity import require_not_blocked
from models.orm.statements import compiled

LEASE = timedelta(seconds=5)


def park(invocation: Invocation, limit: int, *, sent: bool) -> UUID | Outcome:
    """Return the outcome if there is one, else the id of the parked command that will give it.

    `sent` says that an actor may yet get the invocation. Then any answer other than its own
    is recorded as its refusal, so that the actor cannot apply it afterwards.
    """
    lock(Lock.PARKING, invocation.account_id)
    related = RelatedCommands(invocation)
    barred = _bar(invocation)
    if not (related.own or related.first or barred) and len(related.parked) < limit:
        row = CommandRow.of(
            invocation, PENDING, CommandContent(invocation.digest, invocation=invocation)
        )
        if row.insert_or("ON CONFLICT DO NOTHING"):
            return invocation.id
        related = RelatedCommands(invocation)

    refusal = Outcome.refused(
        barred or (IdempotencyKeyReused() if related.first else TooManyParked())
    )
    if not related.own and sent and not CommandRow.finish(invocation, refusal):
        related = RelatedCommands(invocation)
    if related.own:
        return related.own.outcome or related.own.id
    if related.first and related.is_repeat and not barred:
        return related.first.replay or related.first.id
    return refusal


def _bar(invocation: Invocation) -> Problem | None:
    """A blocked or erased caller could never read the outcome, and nothing of theirs is stored."""
    try:
        require_not_blocked(UUID(invocation.author.id))
    except (Blocked, Erased) as problem:
        return problem
    return None


def parked_of(account_id: UUID) -> list[CommandRow]:
    """Without their contents."""
    return list(_parked().where(CommandRow.owner_id == account_id))


def parked_as(
    commands: Iterable[Command[Any, Any]], account_id: UUID
) -> Iterator[tuple[CommandRow, Any]]:
    """With their payloads. One that is damaged will never run."""
    takes = {command.name: command.takes for command in commands}
    for row in _parked_rows(account_id):
        with suppress(RecordUnreadable):
            if row.operation in takes and (invocation := row.decrypted.invocation):
                yield row, msgspec.json.decode(invocation.payload, type=takes[row.operation])


def accounts_waiting(limit: int) -> list[UUID]:
    """Accounts with a parked command whose turn it is and that nobody runs, longest wait first."""
    next_up = _next_up(_parked())
    due = next_up.select_from(next_up.c.owner_id).where(next_up.c.not_before <= fn.now())
    return list(
        dict.fromkeys(row[0] for row in due.order_by(next_up.c.position).limit(limit).tuples())
    )


def claim_first(account_id: UUID) -> CommandRow | None:
    """Count an attempt at the account's first parked command, unless one is under way."""
    next_up = _next_up(_parked().where(CommandRow.owner_id == account_id))
    due = next_up.select_from(next_up.c.id).where(next_up.c.not_before <= fn.now())
    first = due.order_by(next_up.c.is_aside, next_up.c.position).limit(1)
    claim = CommandRow.update(attempts=CommandRow.attempts + 1, not_before=fn.now() + LEASE).where(
        CommandRow.id == first, CommandRow.status == PENDING, CommandRow.not_before <= fn.now()
    )
    row: CommandRow | None = next(iter(claim.returning(CommandRow).execute()), None)
    return row


def release(
    row: CommandRow,
    pause: timedelta,
    *,
    counted: bool,
    aside: bool = False,
    cause: str | None = None,
) -> None:
    """End an attempt that gave no outcome. A lease that another runner took since stays."""
    is_ours = CommandRow.not_before == row.not_before
    CommandRow.update(
        cause=cause,
        is_aside=aside or CommandRow.is_aside,
        attempts=fn.GREATEST(CommandRow.attempts - int(not counted), 0),
        not_before=Case(None, [(is_ours, fn.now() + pause)], CommandRow.not_before),
    ).where(CommandRow.id == row.id, CommandRow.status == PENDING).execute()


@compiled
def _parked_rows(account_id: UUID) -> "ModelSelect[CommandRow]":
    return CommandRow.select().where(
        CommandRow.owner_id == account_id, CommandRow.status == PENDING
    )


def _parked() -> "ModelSelect[CommandRow]":
    turn = CommandRow.position, CommandRow.not_before, CommandRow.is_aside
    return CommandRow.select(CommandRow.id, CommandRow.owner_id, *turn).where(
        CommandRow.status == PENDING
    )


def _next_up(parked: "ModelSelect[CommandRow]") -> "ModelSelect[CommandRow]":
    """The first in each account's line, and each one that stands aside."""
    line = Case(None, [(CommandRow.is_aside, CommandRow.id)], CommandRow.owner_id)
    return parked.distinct(line).order_by(line, CommandRow.position)
