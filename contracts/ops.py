"""What the ops console shows and does. None of it is personal data."""

from datetime import datetime
from uuid import UUID

from marshmallow import fields

from contracts.fields import Id, Text
from contracts.fields.schema import Input
from contracts.kit.values import Value


class ProcessView(Value):
    """`isGone` means that it fell silent without stopping. Without usable keys, no `activeKey`."""

    id: UUID
    kind: str
    host: str
    pid: int
    started_at: datetime
    seen_at: datetime
    is_gone: bool
    active_key: int | None
    key_versions: list[int]
    metrics_port: int | None


class ActorMinute(Value):
    at: datetime
    runs: int
    failures: int
    mean_seconds: float


class ActorView(Value):
    """The last hour. The percentiles are upper bounds, and minutes without runs are left out."""

    name: str
    runs: int
    failures: int
    p50_seconds: float
    p99_seconds: float
    minutes: list[ActorMinute]


class JobView(Value):
    name: str
    is_running: bool
    done: int
    total: int
    last_started_at: datetime | None
    last_finished_at: datetime | None
    succeeded: bool | None
    next_run_at: datetime


class Backlog(Value):
    count: int
    oldest_at: datetime | None


class HeldEvent(Value):
    id: int
    topic: str
    key: UUID
    error: str
    created_at: datetime


class LetterView(Value):
    """All that an operator sees of a dead letter."""

    id: UUID
    owner_id: UUID | None
    partition: int
    offset: int
    reason: str
    created_at: datetime
    replay_wanted: bool


class Backlogs(Value):
    """`outbox` includes `heldEvents`. `kycOverdue` are submitted, or claimed and left idle.

    `deadLetters` includes `identityGaps`, each of which stands for events that expired unread.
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


class IdentityLag(Value):
    """Both are null while Kafka refuses a consumer, since nothing is then known of the topic."""

    seconds: float | None
    records: int | None


class KeyView(Value):
    version: int
    is_active: bool
    holds_data: bool


class Overview(Value):
    """`queues` is null while Redis is down, `identityLag` without a live consumer."""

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


class Affected(Value):
    """How many records the responsible process will now pick up."""

    count: int


class ReplaySchema(Input):
    ids = fields.List(Id(), load_default=None, metadata={"description": "All, if left out."})


class JobRunSchema(Input):
    name = Text(100, required=True)
