"""What an operator sees when answering a data subject."""

from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

from contracts.audit import AuditView
from contracts.command import CommandStatus
from contracts.document import ScanView
from contracts.person import PersonView
from contracts.profile import ProfileView
from contracts.snapshot import ClearDocument, ClearPerson
from contracts.template import TemplateView
from contracts.values import Status, Value
from contracts.verification import RequestView


class KycChoice(StrEnum):
    KEEP = "keep"
    ERASE = "erase"


class IssuedSnapshot(Value):
    snapshot_id: UUID
    service: str
    at: datetime


class PastErasure(Value):
    at: datetime
    operator: str
    reason: str


class ErasurePlan(Value):
    """`counts` says how many records of each kind will be destroyed."""

    counts: dict[str, int]
    decided_requests: int
    snapshots: list[IssuedSnapshot]
    earlier: list[PastErasure]


class ExportedScan(ScanView):
    """`path` is the file's place in the archive."""

    path: str


class ExportedDocument(ClearDocument):
    status: Status
    scans: list[ExportedScan]


class ExportedPerson(PersonView):
    documents: list[ExportedDocument]


class ExportedRequest(RequestView):
    """With the data as it was submitted, unless that has been erased."""

    person: ClearPerson | None
    documents: list[ExportedDocument]


class ExportedCommand(Value):
    name: str
    at: datetime
    status: CommandStatus
    content: Any


class Export(Value):
    exported_at: datetime
    user_id: UUID
    profile: ProfileView | None
    persons: list[ExportedPerson]
    templates: list[TemplateView]
    verification_requests: list[ExportedRequest]
    recent_commands: list[ExportedCommand]
    unapplied_identity_events: list[str]
    disclosures: list[AuditView]
    changes: list[AuditView]

    @property
    def scans(self) -> list[ExportedScan]:
        owners: list[ExportedPerson | ExportedRequest] = [
            *self.persons,
            *self.verification_requests,
        ]
        found = {
            scan.path: scan
            for owner in owners
            for document in owner.documents
            for scan in document.scans
        }
        return list(found.values())
