"""Commands that were answered 202, and wait or have failed, as an operator deals with them."""

from collections.abc import Sequence
from uuid import UUID

from contracts.access import Author
from contracts.errors import CommandCancelled
from contracts.kit.command import CommandStatus
from contracts.ops import CommandEntry
from infra.database import db
from models.messaging.command import PENDING, CommandRow
from models.privacy.audit import Audit

IS_PARKED = CommandRow.status == PENDING
HAS_FAILED = (CommandRow.status == CommandStatus.FAILED) & CommandRow.cause.is_null(False)


def listed(which: object, limit: int, skip: int) -> list[CommandEntry]:
    """Oldest first. Nothing is decrypted."""
    names = "id", "owner_id", "operation", "created_at", "attempts", "is_aside", "cause"
    rows = CommandRow.select(*(getattr(CommandRow, name) for name in names)).where(which)
    page = rows.order_by(CommandRow.created_at, CommandRow.id).limit(limit).offset(skip)
    return [CommandEntry(*row) for row in db.execute(page)]


def cancel(author: Author, ids: Sequence[UUID]) -> int:
    """Fail those that are still parked. A run that is under way then rolls back."""
    parked = CommandRow.select().where(CommandRow.id.in_(ids), IS_PARKED).order_by(CommandRow.id)
    rows = list(parked.for_update())
    for row in rows:
        row.fail_unread(CommandCancelled())
        Audit.add("cancelCommand", author, row.owner_id, [row.id])
    return len(rows)


def dismiss(author: Author, ids: Sequence[UUID]) -> int:
    """Take failed ones off the list. Their callers still read the outcome."""
    clearing = CommandRow.update(cause=None).where(CommandRow.id.in_(ids), HAS_FAILED)
    found = [row.id for row in clearing.returning(CommandRow.id).execute()]
    Audit.add("dismissCommands", author, None, found)
    return len(found)
