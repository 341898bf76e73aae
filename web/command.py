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
    rows = CommandRow.where(call.runtime.services.keys, mine)
    if not rows:
        raise RecordNotFound
    if rows[0].content is None and rows[0].status is CommandStatus.SUCCEEDED:
        raise Erased
    outcome = rows[0].outcome
    if outcome is None:
        return CommandView(command_id, CommandStatus.PENDING, None, None)
    if outcome.refusal:
        body = problem_body(call.request, outcome.refusal)
        return CommandView(command_id, rows[0].status, outcome.status, body)
    return CommandView(command_id, rows[0].status, outcome.status, msgspec.Raw(outcome.body))


ROUTES = (query(COMMANDS + "/{commandId}", get_command, needs=None, of=None),)
