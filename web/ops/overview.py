"""The console's figures and lists."""

from contextlib import suppress
from functools import partial
from uuid import UUID

import redis

from contracts.access import Permission
from contracts.kit.clock import now
from contracts.ops import ActorView, LedgerView, OperationView, Overview, OverviewQuery
from infra.metrics import SCANS_REFUSED, name_of
from infra.tally import ACTOR, INCIDENT, Ending
from models.ledger.position import Position
from models.messaging import troubled
from models.messaging.dead_letter import DeadLetter
from models.messaging.identity import require_not_blocked
from models.messaging.outbox import Outbox
from models.ops.activity import SHOWN, Activity
from models.ops.backlogs import read_backlogs
from models.ops.census import records_by_key, upgrade_left
from models.ops.glance import glance
from models.ops.job import JobRow
from models.ops.process import Process
from web.ops.keys import key_views
from web.ops.objectives import objective_views
from web.paths import OPS
from web.pipeline.declare import procedure
from web.pipeline.route import Call
from web.pipeline.runtime import Runtime

LISTED = 50


async def get_ops_overview(call: Call) -> Overview:
    """The service's figures, and what waits. It needs PostgreSQL alone."""
    return await call.runtime.console.run(partial(_read, call))


def _read(call: Call) -> Overview:
    skip, queues = call.values, _queues(call.runtime)
    records, upgrade = records_by_key() or {}, upgrade_left()
    with glance():
        require_not_blocked(UUID(call.caller.id))
        processes, position, (actors, operations) = Process.listed(), Position.read(), _last_hour()
        return Overview(
            at=now(),
            processes=processes,
            actors=actors,
            jobs=JobRow.listed(),
            queues=queues,
            backlogs=read_backlogs(),
            identity_lag=Process.identity_lag(),
            keys=key_views(call.runtime.services.keys, processes, records),
            held_events=Outbox.held(LISTED, skip["skip_held"]),
            dead_letters=DeadLetter.listed(LISTED, skip["skip_letters"]),
            parked_commands=troubled.listed(troubled.IS_PARKED, LISTED, skip["skip_parked"]),
            failed_commands=troubled.listed(troubled.HAS_FAILED, LISTED, skip["skip_failed"]),
            objectives=objective_views(),
            operations=operations,
            scan_flaws=Activity.incidents(name_of(SCANS_REFUSED), SHOWN).errors(),
            ledger=LedgerView(not position.is_open, position.batch, Process.last_catch_up()),
            upgrade=upgrade,
        )


def _queues(runtime: Runtime) -> dict[str, int] | None:
    if runtime.line.connected.is_set():
        with suppress(redis.RedisError):
            return runtime.services.broker.depths()
    return None


def _last_hour() -> tuple[list[ActorView], list[OperationView]]:
    actors, operations, minutes = [], [], Activity.minutes()
    for (source, name), figures in sorted(Activity.figures(SHOWN).items()):
        shared = (
            name,
            figures.runs,
            figures.ended(Ending.REFUSED, Ending.TURNED_AWAY).runs,
            figures.ended(Ending.FAILED).runs,
            figures.errors(),
            figures.percentile(0.5),
            figures.percentile(0.99),
            minutes[source, name],
        )
        if source == ACTOR:
            actors.append(ActorView(*shared))
        elif source != INCIDENT:
            operations.append(OperationView(*shared, area=source))
    return actors, operations


ROUTES = (
    procedure(
        "GET",
        f"{OPS}/overview",
        get_ops_overview,
        needs=Permission.OPS,
        takes=OverviewQuery(),
        discloses=False,
    ),
)
