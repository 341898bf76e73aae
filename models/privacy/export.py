"""Everything held on a subject, in the clear."""

from collections.abc import Callable, Iterable
from datetime import date
from typing import TypeVar
from uuid import UUID

import msgspec
from msgspec.structs import asdict

from contracts.access import Author
from contracts.document import ScanView
from contracts.errors import Erased, RecordUnreadable
from contracts.kit.values import Status, now
from contracts.review import APPROVE_REQUEST, REJECT_REQUEST, RELEASE_REQUEST, TAKE_REQUEST
from contracts.subject import (
    Export,
    ExportedCommand,
    ExportedDocument,
    ExportedErasure,
    ExportedPerson,
    ExportedRecord,
    ExportedRequest,
    ExportedScan,
)
from models.account import Account, Switches
from models.document import Document, DocumentDetails
from models.messaging.command import CommandRow
from models.messaging.dead_letter import DeadLetter
from models.orm.base import Record
from models.person import Person
from models.privacy.audit import Audit
from models.privacy.erasure import ErasureRecord
from models.privacy.subject import Subject, ids_in
from models.scan import Scan, ScanState
from models.template import Template
from models.verification import Verification

R = TypeVar("R", bound=Record)
T = TypeVar("T")

# They name the reviewer. What they decided is in the requests.
_REVIEWS = {each.name for each in (TAKE_REQUEST, RELEASE_REQUEST, APPROVE_REQUEST, REJECT_REQUEST)}


def export_subject(
    switches: Switches, user_id: UUID, person_id: UUID | None, operator: Author
) -> Export:
    """Audited: use the result only once the transaction is committed."""
    subject = Subject.open(user_id, person_id)
    if subject.is_erased and all(request.erased_at for request in subject.requests):
        raise Erased
    export = _Reader(subject).export(Account(switches, subject.profile, operator))
    ids = [person.id for person in subject.persons]
    Audit.add("exportSubject", operator, user_id, ids, discloses=True)
    return export


class _Reader:
    """A damaged record is named and left out, so that it does not hide the others."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._unreadable: list[str] = []

    def export(self, account: Account) -> Export:
        subject = self._subject
        has_profile = subject.profile.version and not subject.person_id and not subject.is_erased
        profiles = self._each([subject.profile] if has_profile else [], lambda _: account.view())
        persons = [person for person in subject.persons if not person.erased_at]
        commands = [command for command in subject.commands if command.operation not in _REVIEWS]
        return Export(
            exported_at=now(),
            user_id=account.id,
            profile=next(iter(profiles), None),
            persons=self._each(persons, self._person),
            templates=self._each(subject.templates, Template.view),
            verification_requests=self._each(subject.requests, _request),
            recent_commands=[each for each in self._each(commands, self._command) if each],
            unapplied_identity_events=self._each(subject.dead_letters, _letter),
            disclosures=[self._record(each) for each in subject.audit if each.discloses],
            changes=[self._record(each) for each in subject.audit if not each.discloses],
            erasures=self._each(ErasureRecord.about(subject), _erasure),
            unreadable=self._unreadable,
        )

    def _each(self, rows: Iterable[R], read: Callable[[R], T]) -> list[T]:
        found = []
        for row in rows:
            try:
                found.append(read(row))
            except RecordUnreadable:
                self._unreadable.append(f"{row._meta.table_name} {row.id}")
        return found

    def _person(self, person: Person) -> ExportedPerson:
        view = person.view()

        def document(row: Document) -> ExportedDocument:
            scans = [scan for scan in self._subject.scans if scan.document_id == row.id]
            files = self._each(scans, _live_scan)
            return _document(row.id, row.decrypted, row.status, view.birth_date, files)

        return ExportedPerson(**asdict(view), documents=self._each(person.documents, document))

    def _command(self, row: CommandRow) -> ExportedCommand | None:
        if ids_in(row) & self._subject.other_person_ids:
            return None
        invocation, outcome = row.decrypted.invocation, row.decrypted.outcome
        text = invocation.payload if invocation else outcome.body if outcome else "null"
        return ExportedCommand(row.operation, row.created_at, row.status, msgspec.json.decode(text))

    def _record(self, record: Audit) -> ExportedRecord:
        ids = [each for each in record.record_ids if each not in self._subject.other_person_ids]
        return ExportedRecord(**asdict(record.access_view()), record_ids=ids, fields=record.fields)


def _request(request: Verification) -> ExportedRequest:
    view = asdict(request.view())
    if request.sealed_evidence is None:
        return ExportedRequest(**view, person=None, documents=[])
    evidence = request.evidence
    documents = [
        _document(
            each.id,
            each.details,
            Status.ACTIVE,
            evidence.person.birth_date,
            [_scan(scan, ScanState.ATTACHED) for scan in each.scans],
        )
        for each in evidence.documents
    ]
    return ExportedRequest(**view, person=evidence.disclosed_person(), documents=documents)


def _document(
    document_id: UUID,
    details: DocumentDetails,
    status: Status,
    born: date | None,
    scans: list[ExportedScan],
) -> ExportedDocument:
    clear = asdict(details.disclosed(document_id, born))
    return ExportedDocument(**clear, status=status, scans=scans)


def _live_scan(scan: Scan) -> ExportedScan:
    """A removed scan is held until the clean-up, so it is exported too."""
    return _scan(scan.view(), scan.state)


def _scan(scan: ScanView, state: ScanState) -> ExportedScan:
    # The path is ours. A user's file name could point outside the folder that is unpacked.
    path = f"scans/{scan.file_id}.{scan.content_type.split('/')[1]}"
    is_stored = state is not ScanState.UPLOADING
    return ExportedScan(**asdict(scan), state=state, path=path if is_stored else None)


def _letter(letter: DeadLetter) -> str:
    return letter.read(DeadLetter.record).value.decode(errors="backslashreplace")


def _erasure(record: ErasureRecord) -> ExportedErasure:
    return ExportedErasure(record.created_at, record.person_id, record.read(ErasureRecord.reason))
