from datetime import datetime
from uuid import UUID

from contracts.access import Role
from contracts.kit.values import Value


class AuditView(Value):
    action: str
    actor_id: str
    actor_role: Role
    at: datetime
    record_ids: list[UUID]
    fields: list[str]
    trace_id: str


class AccessView(Value):
    """One reading of my data. A service is named; of staff, only the role is told."""

    action: str
    role: Role
    service: str | None
    at: datetime
