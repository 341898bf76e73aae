"""Erasing a subject for good, in one transaction."""

from typing import Self
from uuid import UUID

from peewee import TextField, UUIDField

from contracts.access import Author
from contracts.errors import RecordUnreadable
from contracts.identity import UNKNOWN
from contracts.kit.command import CommandStatus
from contracts.kit.values import Status, now
from contracts.snapshot import ISSUE_SNAPSHOT
from contracts.subject import ErasurePlan, IssuedSnapshot, KycChoice, PastErasure
from contracts.verification import RequestStatus
from infra.database import Lock, lock
from models.account import Account, Switches
from models.document import Document
from models.messaging.command import PENDING, CommandRow
from models.messaging.dead_letter import DeadLetter
from models.orm.sealed import MasterSealed, SealedColumn
from models.privacy.audit import Audit
from models.privacy.subject import Subject
from models.scan import ScanState
from models.template import Template
from models.verification import CLAIM_IDLE, OPEN, Verification


class KycChoiceNeeded(Exception):
    """The law may require keeping a decided request, so only the operator can say."""


class ErasureRecord(MasterSealed):
    """The reason is free text and may name someone, so it is encrypted and not in the audit."""

    class Meta:
        table_name = "erasure"

    owner_id = UUIDField()
    person_id = UUIDField(null=True)
    operator = TextField()
    reason = SealedColumn(str)

    @classmethod
    def about(cls, subject: Subject) -> list[Self]:
        """Oldest first. Erasing an account erases each of its persons."""
        query = cls.select().where(cls.owner_id == subject.profile.id).order_by(cls.created_at)
        if subject.person_id:
            query = query.where(cls.person_id.is_null() | (cls.person_id == subject.person_id))
        return list(query)

    def view(self) -> PastErasure:
        try:
            reason = self.read(ErasureRecord.reason)
        except RecordUnreadable:
            reason = None
        return PastErasure(self.created_at, self.operator, reason)


class Erasure:
    """It may be repeated, say to erase KYC requests that were kept the first time."""

    def __init__(self, account: Account, subject: Subject) -> None:
        self._account = account
        self._subject = subject
        self._author = account.author

    @classmethod
    def open(
        cls, switches: Switches, user_id: UUID, person_id: UUID | None, operator: Author
    ) -> Self:
        subject = Subject.open(user_id, person_id)
        lock(Lock.PARKING, user_id)
        return cls(Account(switches, subject.profile, operator), subject)

    def plan(self) -> ErasurePlan:
        subject = self._subject
        parked = sum(command.is_parked for command in subject.commands)
        counts = {
            "profile": int(not subject.person_id and not subject.is_erased),
            "persons": sum(not person.erased_at for person in subject.persons),
            "documents": len(subject.documents),
            "scans": sum(bool(scan.details) for scan in subject.scans),
            "templates": len(subject.templates),
            "undecided KYC requests": len(self._unerased_requests()) - len(self._decided()),
            "parked commands": parked,
            "stored outcomes": len(subject.commands) - parked,
            "dead letters": len(subject.dead_letters),
        }
        earlier = [
            record.view()
            for record in ErasureRecord.about(subject)
            if record.person_id in (None, subject.person_id)
        ]
        return ErasurePlan(counts, len(self._decided()), self._snapshots(), earlier)

    def carry_out(self, reason: str, kyc: KycChoice | None) -> None:
        subject = self._subject
        if kyc is None and self._decided():
            raise KycChoiceNeeded
        # First, while the subject's other rows still show which commands are about it.
        self._erase_commands()
        kept = self._decided() if kyc is KycChoice.KEEP else []
        self._erase_requests(kept)
        self._erase_scans(kept)
        self._erase_persons()
        if not subject.person_id:
            self._erase_profile()
        self._record(reason, kyc)

    def _unerased_requests(self) -> list[Verification]:
        return [request for request in self._subject.requests if not request.erased_at]

    def _decided(self) -> list[Verification]:
        return [request for request in self._unerased_requests() if request.decided_at]

    def _snapshots(self) -> list[IssuedSnapshot]:
        """A repeat under an idempotency key is audited too, but is the same snapshot."""
        issued: dict[UUID, IssuedSnapshot] = {}
        for record in self._subject.audit:
            if record.action == ISSUE_SNAPSHOT:
                snapshot_id = record.record_ids[0]
                snapshot = IssuedSnapshot(snapshot_id, record.actor_id, record.at)
                issued.setdefault(snapshot_id, snapshot)
        return list(issued.values())

    def _erase_commands(self) -> None:
        """The rows stay, so a repeat or a late message finds an outcome and changes nothing."""
        chosen = CommandRow.id.in_([command.id for command in self._subject.commands])
        CommandRow.update(status=CommandStatus.FAILED, idempotency_key=None).where(
            chosen, CommandRow.status == PENDING
        ).execute()
        CommandRow.update(content=None, key_version=None).where(chosen).execute()

    def _erase_requests(self, kept: list[Verification]) -> None:
        for request in self._unerased_requests():
            if request.status in OPEN:
                self._account.kyc.close(request, RequestStatus.REVOKED)
            elif request.status is RequestStatus.APPROVED:
                self._account.kyc.close(request, RequestStatus.OUTDATED)
            # This ends the hour in which a reviewer may still look at a decided request.
            if request.claim_used_at:
                request.claim_used_at = min(request.claim_used_at, now() - CLAIM_IDLE)
            if request not in kept:
                request.shred()
                request.erased_at = now()
            request.update_later()

    def _erase_scans(self, kept: list[Verification]) -> None:
        for scan in self._subject.scans:
            scan.is_evidence = scan.is_evidence and any(
                _shows(request, scan.id) for request in kept
            )
            scan.shred()
            scan.state, scan.sweep_due_at = ScanState.REMOVED, now()
            scan.update_later()

    def _erase_persons(self) -> None:
        subject = self._subject
        Template.delete().where(Template.id.in_([each.id for each in subject.templates])).execute()
        Document.delete().where(Document.id.in_([each.id for each in subject.documents])).execute()
        self._account.requisites.ensure_default()
        for person in subject.persons:
            if not person.erased_at:
                person.shred()
                person.status, person.documents_count = Status.ARCHIVED, 0
                person.erased_at = now()
                person.store(self._author)

    def _erase_profile(self) -> None:
        profile = self._subject.profile
        DeadLetter.delete().where(DeadLetter.owner_id == profile.id).execute()
        if not profile.erased_at:
            profile.shred()
            profile.locale = profile.timezone = None
            profile.status, profile.erased_at = UNKNOWN, now()
            profile.store(self._author)

    def _record(self, reason: str, kyc: KycChoice | None) -> None:
        subject = self._subject
        record = ErasureRecord(
            owner_id=self._account.id, person_id=subject.person_id, operator=self._author.id
        )
        record.write(ErasureRecord.reason, reason)
        record.insert_later()
        erased = [record.id, *(person.id for person in subject.persons)]
        Audit.add("erase", self._author, self._account.id, erased, [f"kyc {kyc}"] if kyc else [])


def _shows(request: Verification, file_id: UUID) -> bool:
    try:
        return file_id in request.evidence.file_ids
    except RecordUnreadable:
        return True
