"""What the ledger holds, in format 1: ids and field names, and never personal data."""

from datetime import datetime
from uuid import UUID

from contracts.access import Role
from contracts.kit.values import Value
from contracts.subject import KycChoice, Target


class Origin(Value):
    """How a ledger began: with a database of deployment `copy_of`, or one that had no name.

    `is_guest` says that another ledger was in the same storage by then.
    """

    key: bytes
    began_at: datetime
    trusted_through: int
    is_guest: bool
    copy_of: str | None


class Entry(Value, array_like=True):
    """An audit record. Each of `new_persons` is a relation, a space and an id."""

    id: int
    at: datetime
    owner_id: UUID | None
    actor_id: str
    actor_role: Role
    action: str
    discloses: bool
    record_ids: list[UUID]
    fields: list[str]
    trace_id: str
    new_persons: list[str]
    signature: bytes | None


class Batch(Value):
    """Every genuine audit record with an id above the last batch's `through`, up to its own.

    Records up to `trusted_through` need no signature. `run` tells which server they came from.
    """

    previous: str
    at: datetime
    run: str
    epoch: int
    caught_up_at: datetime | None
    trusted_through: int
    through: int
    entries: list[Entry]


class Tombstone(Target, kw_only=True, forbid_unknown_fields=True):
    """One erasure. `destroyed` counts records by kind, and is empty for those of release 0.1.0."""

    erasure_id: UUID
    erased_at: datetime
    erased_by: str
    was_self: bool
    kyc: KycChoice | None
    kept_request_ids: list[UUID]
    destroyed: dict[str, int]


class Certificate(Value, forbid_unknown_fields=True):
    """`proof` is the tombstone's tag in that deployment's ledger."""

    deployment: str
    erasure: Tombstone
    proof: str
