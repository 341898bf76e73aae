"""Where a command that was answered 202 tells its outcome."""

from uuid import UUID

import msgspec

from contracts.errors import Erased, RecordNotFound
from contracts.kit.command import CommandStatus, CommandView
from models.messaging.command import CommandRow
from web.paths import COMMANDS
from web.pipeline.answers import problem_body
from web.pipeline.declare import query
from web.pipeline.route import Call


def get_command(call: Call, command_id: UUID) -> CommandView:
    """The state of a command that I sent, and its answer once it has one. Kept for 7 days."""
    mine = (CommandRow.id == command_id) & (CommandRow.caller_id == call.caller.id)
    row = CommandRow.get_or_none(mine)
    if row is None:
        raise RecordNotFound
    if row.content is None and row.status is CommandStatus.SUCCEEDED:
        raise Erased
    outcome = row.outcome
    if outcome is None:
        return CommandView(command_id, CommandStatus.PENDING, None, None)
    if outcome.refusal:
        body = problem_body(call.request, outcome.refusal)
        return CommandView(command_id, row.status, outcome.status, body)
    return CommandView(command_id, row.status, outcome.status, msgspec.Raw(outcome.body))


ROUTES = (query(COMMANDS + "/{commandId}", get_command, needs=None, of=None),)
