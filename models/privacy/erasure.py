"""Erasing a subject for good, in one transaction."""

from contextlib import suppress
from functools import cached_property
from uuid import UUID, uuid5

from msgspec.structs import asdict

from contracts.access import Author
from contracts.errors import KycChoiceNeeded, RecordUnreadable
from contracts.events import SubjectErased
from contracts.kit.clock import now
from contracts.ledger import Entry, Tombstone
from contracts.snapshot import ISSUE_SNAPSHOT
from contracts.subject import ErasurePlan, IssuedSnapshot, KycChoice, Target
from contracts.verification import RequestStatus
from infra.database import Lock, lock
from models.account import Account, Switches, lock_account
from models.document import Document
from models.messaging.outbox import Outbox
from models.orm.sealed import HolderSealed, Sealed
from models.person import Person
from models.privacy.audit import Audit
from models.privacy.erasure_record import ErasureDetails, ErasureRecord
from models.privacy.retention import release_scans
from models.privacy.subject import Subject
from models.privacy.traces import Traces
from models.profile import Replica
from models.scan import Scan
from models.verification import CLAIM_IDLE, OPEN, Verification

ERASE = "erase"
DECIDED = "decided KYC requests"
LOST_REASON = "(lost in a restore)"

# The order of the plan's lines. Any other table follows these.
_SHOWN_FIRST = (
    *("profile", "persons", "documents", "scans", "templates"),
    *("undecided KYC requests", "parked commands", "stored outcomes"),
)


class Erasure:
    """It may be repeated, say to erase KYC requests that were kept the first time."""

    def __init__(self, switches: Switches, target: Target, operator: Author) -> None:
        lock_account(target.owner_user_id)
        # Before the commands are read, so that none is added.
        lock(Lock.PARKING, target.owner_user_id)
        self._switches, self._target = switches, target
        self._subject = Subject(target, is_sure=isinstance(target, Tombstone))
        self._account = Account(switches, self._subject.profile, operator)
        self._author = operator
        self._is_news = not self._subject.is_erased
        self._requests = [
            each for each in self._subject.rows.of(Verification) if not each.is_erased
        ]
        kept = self._kept_earlier()
        self._decided = [each for each in self._requests if each.decided_at or each.id in kept]

    @property
    def named_ids(self) -> list[UUID]:
        """The persons whom it concerns, and the document or template if it is of one."""
        rows = self._subject.rows
        persons = [person.id for person in rows[Person]]
        persons += [document.person_id for document in rows.of(Document)]
        return [*persons, *filter(None, [self._subject.record_id])]

    def plan(self) -> ErasurePlan:
        subject = self._subject
        earlier = [
            record.view()
            for record in subject.rows.of(ErasureRecord)
            if record.person_id in (None, subject.person_id)
            and record.record_id == subject.record_id
        ]
        copies = {each: self._of_copy(each).plan() for each in self._copy_ids()}
        own = self._counts(), len(self._decided), self._snapshots(), earlier
        traces = self._traces.others() if self._traces else []
        needs_choice = bool(self._decided) or any(each.decided_requests for each in copies.values())
        return ErasurePlan(*own, copies, traces, needs_choice)

    def carry_out(
        self, reason: str, kyc: KycChoice | None, erasure_id: UUID
    ) -> list[ErasureRecord]:
        """Each copy has its own tombstone, since a backup may hold it and not the original."""
        if kyc is None and self._decided:
            raise KycChoiceNeeded
        kept = self._decided if kyc is KycChoice.KEEP else []
        destroyed = self._counts() | {DECIDED: len(self._decided) - len(kept)}
        tombstone = Tombstone(
            **asdict(self._target),
            erasure_id=erasure_id,
            erased_at=now(),
            erased_by=self._author.id,
            was_self=any(person.is_self for person in self._subject.rows.of(Person)),
            kyc=kyc,
            kept_request_ids=[request.id for request in kept],
            destroyed={kind: count for kind, count in destroyed.items() if count},
        )
        copy_ids = self._copy_ids()
        self._destroy(kept)
        details = ErasureDetails(reason, tombstone, tombstone.kept_request_ids, copy_ids)
        records = [self._record(details)]
        for document_id in copy_ids:
            copy = self._of_copy(document_id)
            records += copy.carry_out(reason, kyc, id_of_copy(erasure_id, document_id))
        return records

    def repeat(self, tombstone: Tombstone) -> None:
        """After a restore, in which a request that was kept may be undecided again, or unknown."""
        if ErasureRecord.get_or_none(ErasureRecord.id == tombstone.erasure_id):
            return
        wanted = set(tombstone.kept_request_ids)
        submitted = [each for each in self._requests if each.submitted_at]
        keepable = [each for each in submitted if each.id in wanted or each in self._decided]
        kept = [] if tombstone.kyc is KycChoice.ERASE else keepable
        self._hold_place(tombstone)
        self._destroy(kept)
        if wanted - {each.id for each in kept}:
            Scan.reprieve(self._account.id, (scan.id for scan in self._subject.rows[Scan]))
        self._record(ErasureDetails(LOST_REASON, tombstone, [each.id for each in kept]))

    def _counts(self) -> dict[str, int]:
        counts = dict.fromkeys(_SHOWN_FIRST, 0)
        for table, rows in self._subject.rows.items():
            counts |= table.tally(rows)
        return counts

    @cached_property
    def _traces(self) -> Traces | None:
        subject = self._subject
        return Traces(subject.account_rows, subject.rows) if subject.person_id else None

    def _copy_ids(self) -> tuple[UUID, ...]:
        if self._traces is None:
            return ()
        ids = self._traces.certificate_copies()
        for record in self._subject.rows.of(ErasureRecord):
            with suppress(RecordUnreadable):
                if record.person_id and isinstance(record.decrypted, ErasureDetails):
                    ids += record.decrypted.copy_ids
        return tuple(dict.fromkeys(ids))

    def _of_copy(self, document_id: UUID) -> "Erasure":
        target = Target(self._account.id, document_id=document_id)
        return Erasure(self._switches, target, self._author)

    def _hold_place(self, tombstone: Tombstone) -> None:
        """Identity's events are about to be read again, and must bring back nothing erased."""
        profile, is_whole = self._subject.profile, not (tombstone.person_id or tombstone.record_id)
        if is_whole:
            return
        if not profile.version:
            profile.take_new_key()
            profile.write(type(profile).replica, Replica())
            profile.store(self._author)
        if tombstone.was_self and not profile.has_had_self:
            profile.has_had_self = True
            profile.update_later()

    def _destroy(self, kept: list[Verification]) -> None:
        rows_by_table = self._subject.rows
        self._close_requests()
        for table, rows in rows_by_table.items():
            table.erase([row for row in rows if _key_holder(row) not in kept], self._author)
        release_scans(self._account.id)
        if self._subject.record_id:
            for document in rows_by_table.of(Document):
                self._account.forget_document(document)
        if self._subject.person_id:
            self._account.requisites.drop_representative(self._subject.person_id)
        self._account.requisites.ensure_default()

    def _kept_earlier(self) -> set[UUID]:
        kept: set[UUID] = set()
        for record in ErasureRecord.select().where(
            ErasureRecord.owner_id == self._account.id, ErasureRecord.keeps_kyc
        ):
            with suppress(RecordUnreadable):
                if isinstance(record.decrypted, ErasureDetails):
                    kept.update(record.decrypted.kept)
        return kept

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

    def _record(self, details: ErasureDetails) -> ErasureRecord:
        subject, tombstone = self._subject, details.tombstone
        record = ErasureRecord(
            id=tombstone.erasure_id,
            created_at=tombstone.erased_at,
            owner_id=self._account.id,
            person_id=subject.person_id,
            record_id=subject.record_id,
            operator=tombstone.erased_by,
        )
        record.fill(details)
        record.insert_later()
        if self._is_news:
            _announce(tombstone, self._author)
        # These are also what the next restore must publish again.
        named = [record.id, *self.named_ids]
        named += [request.id for request in self._requests if request.submitted_at]
        choice = [f"kyc {tombstone.kyc}"] if tombstone.kyc else []
        Audit.add(ERASE, self._author, self._account.id, named, choice)
        return record


def id_of_copy(erasure_id: UUID, document_id: UUID | None) -> UUID:
    """The id of the erasure of a copy that goes with another erasure."""
    return uuid5(erasure_id, str(document_id))


def tombstone_of(erasure_id: UUID, owner_id: UUID, author: Author) -> Tombstone | None:
    """None for a row that no erasure wrote. One of release 0.1.0 gets its tombstone here."""
    record = ErasureRecord.get_by_id(erasure_id)
    try:
        # The ledger waits for this, so it waits for no account that it need not change.
        if not isinstance(record.decrypted, ErasureDetails):
            lock_account(owner_id)
            record = ErasureRecord.get_by_id(erasure_id)
        if isinstance(record.decrypted, ErasureDetails):
            return record.decrypted.tombstone
    except RecordUnreadable:
        return None
    subject = Subject(Target(owner_id, record.person_id), is_sure=True)
    if not subject.is_erased:
        return None
    kept = [request.id for request in subject.rows[Verification] if not request.is_erased]
    tombstone = Tombstone(
        owner_id,
        record.person_id,
        erasure_id=record.id,
        erased_at=record.created_at,
        erased_by=record.operator,
        was_self=any(person.is_self for person in subject.rows.of(Person)),
        kyc=KycChoice.KEEP if kept else KycChoice.ERASE,
        kept_request_ids=kept,
        destroyed={},
    )
    record.fill(ErasureDetails(record.reason, tombstone, kept))
    record.update_later()
    _announce(tombstone, author)
    return tombstone


def erasure_of(entry: Entry) -> UUID | None:
    """The id of the erasure that an audit record tells of. One of release 0.1.0 names none."""
    return entry.record_ids[0] if entry.action == ERASE and entry.signature else None


def _announce(erasure: Tombstone, author: Author) -> None:
    """A document's or a template's erasure is an edit to consumers."""
    if not erasure.record_id:
        ids = erasure.erasure_id, erasure.owner_user_id, erasure.person_id
        Outbox.add(SubjectErased(*ids, erasure.erased_at), author)


def _key_holder(row: Sealed) -> Sealed | None:
    """What is under a kept request's key is kept with it."""
    return row.holder if isinstance(row, HolderSealed) else row
