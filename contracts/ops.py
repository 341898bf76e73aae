"""What the ops console shows and does. None of it is personal data."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from marshmallow import fields, validate

from contracts.fields import Id, Text
from contracts.fields.listing import Query
from contracts.fields.schema import Input
from contracts.kit.values import Value

Severity = Literal["critical", "warning"]
KeyState = Literal["added", "active", "draining", "retirable", "retired", "unknown"]


class Finding(Value):
    """A problem, named as its alert. `subject` tells several apart; `effect` is what users feel.

    One about things that have happened has `lastAt`, and can be acknowledged until they recur.
    """

    alert: str
    subject: str
    severity: Severity
    title: str
    effect: str
    last_at: datetime | None
    is_acknowledged: bool


class Verdict(Value):
    """Findings come worst first. A dependency is true while every process can use it."""

    at: datetime
    findings: list[Finding]
    dependencies: dict[str, bool]


class ProcessView(Value):
    """`isGone` means that it fell silent without stopping, `isReplaced` that another has begun.

    One that `isOutdated` is of a release with another schema, and does no work.
    Without usable keys it has no `activeKey`. `lacks` names the neighbours that it cannot reach.
    """

    id: UUID
    kind: str
    host: str
    pid: int
    started_at: datetime
    seen_at: datetime
    is_gone: bool
    is_replaced: bool
    is_outdated: bool
    lacks: list[str]
    active_key: int | None
    key_versions: list[int]
    metrics_port: int | None


class ActorMinute(Value):
    at: datetime
    runs: int
    failures: int
    mean_seconds: float


class Tallied(Value):
    code: str
    count: int
    last_at: datetime


class ActorView(Value):
    """The last hour. The percentiles are upper bounds, and minutes without runs are left out.

    `runs` includes `refusals`, which are a rule's, and `failures`, which `errors` has by cause.
    """

    name: str
    runs: int
    refusals: int
    failures: int
    errors: list[Tallied]
    p50_seconds: float
    p99_seconds: float
    minutes: list[ActorMinute]


class OperationView(ActorView):
    """The same for requests. A failure is a 5xx, and 401s and 429s are left out of the latency."""

    area: str


class Objective(Value):
    """The last 5 minutes of self-service or the CRM, and the last hour by `minutes`.

    It is met while at most 1% are `slow`: over `targetSeconds`. For the CRM, that is snapshots.
    """

    name: Literal["self-service", "crm"]
    target_seconds: float
    is_met: bool
    requests: int
    failures: int
    slow: int
    p50_seconds: float
    p99_seconds: float
    minutes: list[ActorMinute]


class JobRunView(Value):
    """`done` records were gone through, and `failed` on. `error` is why it crashed.

    `made` counts reminders sent, or stray files deleted. `operator` ran it from a shell.
    """

    started_at: datetime
    finished_at: datetime
    succeeded: bool
    done: int
    made: int
    failed: int
    error: str | None
    operator: str | None


class JobView(Value):
    """`runs` are the last five, newest first."""

    name: str
    is_running: bool
    done: int
    total: int
    last_started_at: datetime | None
    last_finished_at: datetime | None
    succeeded: bool | None
    next_run_at: datetime
    runs: list[JobRunView]


class Backlog(Value):
    count: int
    oldest_at: datetime | None


class HeldEvent(Value):
    """`behind` counts the later events of its key, which wait for it."""

    id: int
    topic: str
    key: UUID
    error: str
    created_at: datetime
    behind: int


class CommandEntry(Value):
    """A command that was answered 202. `cause` is why its last attempt failed."""

    id: UUID
    owner_id: UUID
    operation: str
    created_at: datetime
    attempts: int
    is_drawing: bool
    cause: str | None


class LetterView(Value):
    """All that an operator sees of a dead letter. `field` is the one at fault, if that is known."""

    id: UUID
    owner_id: UUID | None
    partition: int
    offset: int
    reason: str
    created_at: datetime
    replay_wanted: bool
    field: str | None
    replays: int
    replayed_at: datetime | None


class Backlogs(Value):
    """`outbox` includes `heldEvents`. `kycOverdue` are submitted, or claimed and left idle.

    `deadLetters` includes `identityGaps`, each of which stands for events that expired unread.
    `scansDrawing` are parked commands that wait for a file to be drawn, and are not in `parked`.
    """

    parked: Backlog
    outbox: Backlog
    held_events: Backlog
    dead_letters: Backlog
    identity_gaps: Backlog
    kyc_submitted: Backlog
    kyc_overdue: Backlog
    kyc_in_review: Backlog
    unsealed_audit: Backlog
    unentered_erasures: Backlog
    failed_commands: Backlog
    scans_drawing: Backlog
    scans_to_delete: Backlog


class LedgerView(Value):
    """`batch` is the number of the last one. While `isRecovering`, personal data is refused."""

    is_recovering: bool
    batch: int
    caught_up_at: datetime | None


class Upgrade(Value):
    """What release 0.1.0 stored, and the jobs have yet to convert."""

    clear_scans: int
    undrawn_scans: int
    clear_decisions: int
    unpadded_records: int


class IdentityLag(Value):
    """Both are null while Kafka refuses a consumer, since nothing is then known of the topic."""

    seconds: float | None
    records: int | None


class KeyView(Value):
    """`records` are under it. They are counted only while the database knows several versions."""

    version: int
    is_active: bool
    holds_data: bool
    state: KeyState
    records: int | None


class Overview(Value):
    """`queues` is null while Redis is down, `identityLag` without a live consumer.

    `scanFlaws` are the last hour's refused files. The four lists of records have 50 at most.
    `upgrade` is null, as are keys' `records`, while counting takes too long.
    """

    at: datetime
    processes: list[ProcessView]
    actors: list[ActorView]
    jobs: list[JobView]
    queues: dict[str, int] | None
    backlogs: Backlogs
    identity_lag: IdentityLag | None
    keys: list[KeyView]
    held_events: list[HeldEvent]
    dead_letters: list[LetterView]
    parked_commands: list[CommandEntry]
    failed_commands: list[CommandEntry]
    objectives: list[Objective]
    operations: list[OperationView]
    scan_flaws: list[Tallied]
    ledger: LedgerView
    upgrade: Upgrade | None


class Affected(Value):
    """How many records the responsible process will now pick up."""

    count: int


def _skipped() -> fields.Integer:
    about = {"description": "How many of this list's first entries to leave out."}
    return fields.Integer(load_default=0, validate=validate.Range(0, 10**9), metadata=about)


class OverviewQuery(Query):
    skip_letters = _skipped()
    skip_held = _skipped()
    skip_parked = _skipped()
    skip_failed = _skipped()


class IdsSchema(Input):
    ids = fields.List(Id(), required=True)


class FindingSchema(Input):
    alert = Text(100, required=True)
    subject = Text(200, load_default="", allow_none=True)


class ReplaySchema(Input):
    ids = fields.List(Id(), load_default=None, metadata={"description": "All, if left out."})


class JobRunSchema(Input):
    name = Text(100, required=True)
