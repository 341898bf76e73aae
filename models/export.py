"""Everything held on a subject, in the clear."""

from datetime import date
from uuid import UUID

import msgspec
from msgspec.structs import asdict

from contracts.access import Author
from contracts.document import ScanView
from contracts.errors import Erased, ProfileNotFound
from contracts.subject import (
    Export,
    ExportedCommand,
    ExportedDocument,
    ExportedPerson,
    ExportedRequest,
    ExportedScan,
)
from contracts.values import Status, now
from models.account import Account, Deployment, lock_account
from models.audit import Audit
from models.command import CommandRow
from models.dead_letter import DeadLetter
from models.document import DocumentDetails
from models.person import Person
from models.profile import Profile
from models.scan import Scan, ScanState
from models.subject import Subject
from models.verification import Verification


def export_subject(
    deployment: Deployment, user_id: UUID, person_id: UUID | None, operator: Author
) -> Export:
    """Audited: use the result only once the transaction is committed."""
    lock_account(user_id)
    profile = Profile.get_or_none(Profile.id == user_id)
    if profile is None:
        raise ProfileNotFound
    subject = Subject(deployment.keys, profile, person_id)
    if subject.is_erased and all(request.erased_at for request in subject.requests):
        raise Erased
    persons = [person for person in subject.persons if not person.erased_at]
    shows_profile = not person_id and not subject.is_erased
    export = Export(
        exported_at=now(),
        user_id=user_id,
        profile=Account(deployment, profile, operator).view() if shows_profile else None,
        persons=[_person(person, subject.scans) for person in persons],
        templates=[template.view() for template in subject.templates],
        verification_requests=[_request(request) for request in subject.requests],
        recent_commands=[_command(command) for command in subject.commands],
        unapplied_identity_events=[
            letter.read(DeadLetter.record).value.decode(errors="replace")
            for letter in subject.dead_letters
        ],
        disclosures=[record.view() for record in subject.audit if record.discloses],
        changes=[record.view() for record in subject.audit if not record.discloses],
    )
    ids = [person.id for person in subject.persons]
    Audit.add("exportSubject", operator, user_id, ids, discloses=True)
    return export


def _person(person: Person, scans: list[Scan]) -> ExportedPerson:
    """A removed scan is held until the clean-up, so it is exported too."""
    stored = [scan for scan in scans if scan.state is not ScanState.UPLOADING]
    documents = [
        _document(
            each.id,
            each.clear,
            each.status,
            person.clear.birth_date,
            [scan.view() for scan in stored if scan.document_id == each.id],
        )
        for each in person.documents
    ]
    return ExportedPerson(**asdict(person.view()), documents=documents)


def _request(request: Verification) -> ExportedRequest:
    view = asdict(request.view())
    if request.snapshot is None:
        return ExportedRequest(**view, person=None, documents=[])
    evidence = request.evidence
    documents = [
        _document(each.id, each.details, Status.ACTIVE, evidence.person.birth_date, each.scans)
        for each in evidence.documents
    ]
    return ExportedRequest(**view, person=evidence.disclosed_person(), documents=documents)


def _document(
    document_id: UUID,
    details: DocumentDetails,
    status: Status,
    born: date | None,
    scans: list[ScanView],
) -> ExportedDocument:
    # The path is ours. A user's file name could point outside the folder that is unpacked.
    files = [
        ExportedScan(**asdict(scan), path=f"scans/{scan.file_id}.{scan.content_type.split('/')[1]}")
        for scan in scans
    ]
    clear = asdict(details.disclosed(document_id, born))
    return ExportedDocument(**clear, status=status, scans=files)


def _command(row: CommandRow) -> ExportedCommand:
    order, outcome = row.clear.order, row.clear.outcome
    text = order.payload if order else outcome.body if outcome else "null"
    return ExportedCommand(row.name, row.created_at, row.status, msgspec.json.decode(text))
