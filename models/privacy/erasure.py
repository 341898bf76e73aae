"""Erasing a subject for good, in one transaction."""

from collections.abc import Sequence
from typing import Self
from uuid import UUID

from peewee import TextField, UUIDField

from contracts.access import Author
from contracts.errors import RecordUnreadable
from contracts.kit.clock import now
from contracts.snapshot import ISSUE_SNAPSHOT
from contracts.subject import ErasurePlan, IssuedSnapshot, KycChoice, PastErasure
from contracts.verification import RequestStatus
from infra.database import Lock, lock
from models.account import Account, Switches, lock_account
from models.orm.declaration import About, Declaration, Someone
from models.orm.sealed import HolderSealed, MasterSealed, Sealed, SealedColumn
from models.person import Person
from models.privacy.audit import Audit
from models.privacy.subject import Subject
from models.scan import Scan
from models.verification import CLAIM_IDLE, OPEN, Verification

# The order of the plan's lines. Any other table follows these.
_SHOWN_FIRST = (
    *("profile", "persons", "documents", "scans", "templates"),
    *("undecided KYC requests", "parked commands", "stored outcomes"),
)


class KycChoiceNeeded(Exception):
    """The law may require keeping a decided request, so only the operator can say."""


class ErasureRecord(MasterSealed):
    """The reason is free text and may name someone, so it is encrypted and not in the audit."""

    class Meta:
        table_name = "erasure"

    declared = Declaration("erasures", About.PERSON)

    owner_id = UUIDField()
    person_id = UUIDField(null=True)
    operator = TextField()
    reason = SealedColumn(str)

    @classmethod
    def tally(cls, rows: Sequence[Self]) -> dict[str, int]:
        return {}

    @classmethod
    def erase(cls, rows: Sequence[Self], author: Author) -> None:
        """They stay, and say why nothing else is left."""

    def is_about(self, person: Someone) -> bool:
        """Erasing an account erases each of its persons."""
        return self.person_id in (None, person.id)

    def view(self) -> PastErasure:
        try:
            reason = self.read(ErasureRecord.reason)
        except RecordUnreadable:
            reason = None
        return PastErasure(self.created_at, self.operator, reason)


class Erasure:
    """It may be repeated, say to erase KYC requests that were kept the first time."""

    def __init__(
        self, switches: Switches, user_id: UUID, person_id: UUID | None, operator: Author
    ) -> None:
        lock_account(user_id)
        lock(Lock.PARKING, user_id)  # before the commands are read, so that none is added
        self._subject = Subject(user_id, person_id)
        self._account = Account(switches, self._subject.profile, operator)
        self._author = operator
        self._requests = [
            each for each in self._subject.rows.of(Verification) if not each.is_erased
        ]
        self._decided = [request for request in self._requests if request.decided_at]

    def plan(self) -> ErasurePlan:
        subject, counts = self._subject, dict.fromkeys(_SHOWN_FIRST, 0)
        for table, rows in subject.rows.items():
            counts |= table.tally(rows)
        earlier = [
            record.view()
            for record in subject.rows.of(ErasureRecord)
            if record.person_id in (None, subject.person_id)
        ]
        return ErasurePlan(counts, len(self._decided), self._snapshots(), earlier)

    def carry_out(self, reason: str, kyc: KycChoice | None) -> None:
        if kyc is None and self._decided:
            raise KycChoiceNeeded
        kept = self._decided if kyc is KycChoice.KEEP else []
        self._close_requests()
        for scan in self._subject.rows.of(Scan):
            scan.is_evidence = scan.is_evidence and any(_shows(each, scan.id) for each in kept)
        for table, rows in self._subject.rows.items():
            table.erase([row for row in rows if _key_holder(row) not in kept], self._author)
        self._account.requisites.ensure_default()
        self._record(reason, kyc)

    def _snapshots(self) -> list[IssuedSnapshot]:
        """A repeat under an idempotency key is audited too, but is the same snapshot."""
        issued: dict[UUID, IssuedSnapshot] = {}
        for record in self._subject.audit:
            if record.action == ISSUE_SNAPSHOT:
                snapshot_id = record.record_ids[0]
                snapshot = IssuedSnapshot(snapshot_id, record.actor_id, record.at)
                issued.setdefault(snapshot_id, snapshot)
        return list(issued.values())

    def _close_requests(self) -> None:
        for request in self._requests:
            if request.status in (*OPEN, RequestStatus.APPROVED):
                self._account.kyc.withdraw(request)
            # This ends the hour in which a reviewer may still look at a decided request.
            if request.claim_used_at:
                request.claim_used_at = min(request.claim_used_at, now() - CLAIM_IDLE)
                request.update_later()

    def _record(self, reason: str, kyc: KycChoice | None) -> None:
        subject = self._subject
        record = ErasureRecord(
            owner_id=self._account.id, person_id=subject.person_id, operator=self._author.id
        )
        record.write(ErasureRecord.reason, reason)
        record.insert_later()
        erased = [record.id, *(person.id for person in subject.rows[Person])]
        Audit.add("erase", self._author, self._account.id, erased, [f"kyc {kyc}"] if kyc else [])


def _shows(request: Verification, file_id: UUID) -> bool:
    try:
        return file_id in request.evidence.file_ids
    except RecordUnreadable:
        return True


def _key_holder(row: Sealed) -> Sealed | None:
    """What is under a kept request's key is kept with it."""
    return row.holder if isinstance(row, HolderSealed) else row
