"""What the ops console calls. An action only marks rows: the responsible process does the work."""

from uuid import UUID

from contracts.errors import RecordNotFound
from contracts.ops import Affected, JobRunSchema, ReplaySchema
from models.messaging.dead_letter import DeadLetter
from models.messaging.outbox import Outbox
from models.ops.job import JobRow
from web.paths import ADMIN
from web.pipeline.declare import action
from web.pipeline.route import Call

OPS = f"{ADMIN}/ops"


def replay_dead_letters(call: Call, ids: list[UUID] | None) -> Affected:
    """Have dead letters applied again. Audited."""
    return Affected(len(DeadLetter.ask_replay(call.author, ids)))


def retry_held_events(call: Call) -> Affected:
    """Have the events that Kafka refused sent again now. Audited."""
    return Affected(Outbox.retry_held(call.author))


def run_job(call: Call, name: str) -> Affected:
    """Have a job run now. Audited."""
    JobRow.ask_run(call.author, name)
    return Affected(1)


ROUTES = (
    action(
        f"{OPS}/dead-letters/replay",
        replay_dead_letters,
        body=ReplaySchema(),
        refuses=(RecordNotFound,),
    ),
    action(f"{OPS}/held-events/retry", retry_held_events),
    action(f"{OPS}/jobs/run", run_job, body=JobRunSchema(), refuses=(RecordNotFound,)),
)
