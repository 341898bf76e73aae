"""What is wrong now. It is judged from as much as can be read, so it answers in any outage."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from uuid import UUID

from contracts.access import Permission
from contracts.errors import DatabaseBusy, Outage
from contracts.fields.listing import Query
from contracts.kit.clock import now
from contracts.ops import ProcessView, Verdict
from models.ledger.position import Position
from models.messaging.identity import require_not_blocked
from models.ops.acknowledgement import Acknowledgement
from models.ops.glance import glance
from models.ops.process import Process
from web.ops.findings import Found, worst_first
from web.ops.in_answers import in_answers
from web.ops.in_incidents import in_incidents
from web.ops.in_parts import BUSY, DEPENDENCIES, OTHER_SCHEMA, REFUSES_WRITES, Parts, in_silence
from web.ops.in_work import in_work
from web.paths import OPS
from web.pipeline import reading
from web.pipeline.declare import procedure
from web.pipeline.route import Call
from web.site.health import HEALTH


async def get_ops_verdict(call: Call) -> Verdict:
    """The problems of the moment, and the dependencies. It answers without PostgreSQL too."""
    health, services = call.request.app[HEALTH], call.runtime.services
    watch = services.watch
    checks = watch.answers | await health.checks() | {"keys": not services.keys.are_at_fault}
    judge = _Judge({name for name in DEPENDENCIES if not checks.get(name, True)})
    if checks["postgres"]:
        judge.parts.database_trouble = REFUSES_WRITES if watch.is_report_refused else None
        await call.runtime.console.run(partial(judge.read, UUID(call.caller.id)))
    else:
        judge.parts.database_trouble = OTHER_SCHEMA.get(type(health.refusals.get("postgres")))
    language, parts = reading.language(call.request), judge.parts
    findings = [each.view(language, judge.acknowledged) for each in (*parts.found(), *judge.found)]
    usable = {name: name not in parts.down for name in DEPENDENCIES}
    return Verdict(now(), sorted(findings, key=worst_first), usable)


def what_has_happened(processes: list[ProcessView]) -> Iterator[Found]:
    yield from in_answers()
    yield from in_incidents()
    yield from in_silence(processes)


class _Judge:
    def __init__(self, lacking: set[str]) -> None:
        self.parts = Parts(lacking)
        self.found: list[Found] = []
        self.acknowledged: dict[tuple[str, str], datetime] = {}

    def read(self, operator_id: UUID) -> None:
        """Each step has a transaction, so a locked table hides only what is in it."""
        steps = partial(require_not_blocked, operator_id), self._read_reports, self._read_work
        with suppress(Outage):
            for step in steps:
                try:
                    with glance():
                        step()
                except DatabaseBusy:
                    self.parts.database_trouble = BUSY
            return
        self.parts.lacking.add("postgres")
        self.parts.database_trouble = None

    def _read_reports(self) -> None:
        self.parts.processes = processes = Process.listed()
        self.parts.is_recovering = not Position.read().is_open
        self.acknowledged = Acknowledgement.given()
        self.found += what_has_happened(processes)

    def _read_work(self) -> None:
        self.found += in_work()


ROUTES = (
    procedure(
        "GET",
        f"{OPS}/verdict",
        get_ops_verdict,
        needs=Permission.OPS,
        takes=Query(),
        discloses=False,
    ),
)
