"""What the ops console calls. An action only marks rows: the responsible process does the work."""

from contextlib import suppress
from uuid import UUID

import redis

from contracts.access import Permission
from contracts.errors import RecordNotFound
from contracts.kit.clock import now
from contracts.ops import Affected, JobRunSchema, KeyView, Overview, ReplaySchema
from infra.keys import Keys
from models.keys.key_version import KeyVersion
from models.keys.reencryption import old_versions
from models.messaging.dead_letter import DeadLetter
from models.messaging.outbox import Outbox
from models.ops.activity import Activity
from models.ops.backlogs import read_backlogs
from models.ops.job import JobRow
from models.ops.process import Process
from web.paths import ADMIN
from web.pipeline.declare import action, query
from web.pipeline.route import Call
from web.pipeline.runtime import Runtime

OPS = f"{ADMIN}/ops"
LISTED = 50


def get_ops_overview(call: Call) -> Overview:
    """The state of the service. It needs PostgreSQL alone."""
    return Overview(
        at=now(),
        processes=Process.listed(),
        actors=Activity.last_hour(),
        jobs=JobRow.listed(),
        queues=_queues(call.runtime),
        backlogs=read_backlogs(),
        identity_lag=Process.identity_lag(),
        keys=_keys(call.runtime.services.keys),
        held_events=Outbox.held(LISTED),
        dead_letters=DeadLetter.listed(LISTED),
    )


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


def _queues(runtime: Runtime) -> dict[str, int] | None:
    if runtime.line.connected.is_set():
        with suppress(redis.RedisError):
            return runtime.services.broker.depths()
    return None


def _keys(keys: Keys) -> list[KeyView]:
    """Without usable keys, no version shows as active."""
    versions = sorted(row.version for row in KeyVersion.select())
    if not keys.ready:
        return [KeyView(version, False, True) for version in versions]
    active, old = keys.active().version, old_versions()
    return [KeyView(each, each == active, each in (active, *old)) for each in versions]


ROUTES = (
    query(f"{OPS}/overview", get_ops_overview, needs=Permission.OPS, of=None),
    action(
        f"{OPS}/dead-letters/replay",
        replay_dead_letters,
        body=ReplaySchema(),
        refuses=(RecordNotFound,),
    ),
    action(f"{OPS}/held-events/retry", retry_held_events),
    action(f"{OPS}/jobs/run", run_job, body=JobRunSchema(), refuses=(RecordNotFound,)),
)
