from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import cached_property
from typing import Self
from uuid import UUID

from msgspec.structs import replace
from peewee import IntegerField, ModelSelect, UUIDField

from contracts.access import Author
from contracts.errors import (
    FieldError,
    PersonArchived,
    PersonNotArchived,
    Reason,
    RecordNotFound,
    RecordUnreadable,
    ValidationFailed,
)
from contracts.events import DocumentExpiring, PersonUpserted, Stage
from contracts.kit.clock import now, today
from contracts.kit.values import Status
from contracts.person import PersonView, Relation
from contracts.snapshot import ClearPerson
from infra.cipher import DOCUMENT_ROOM
from models.document import Document, DocumentDetails
from models.messaging.outbox import Outbox
from models.orm.base import MAX_WITH_ARCHIVED, Aggregate, Column, EnumColumn, find, require_room
from models.orm.declaration import About, Declaration, Someone
from models.orm.sealed import KeyHolder, SealedColumn
from models.orm.statements import compiled
from models.person_details import PersonDetails
from models.profile import FullName
from models.reminders import Reminders
from models.scan import Examine, Scan, ScanState

MAX_DOCUMENTS = 20
MAX_SCANS = 10

NO_SUCH_DOCUMENT = Reason(
    "Choose among this person's documents that are not archived.",
    "Выберите документы этого человека, не из архива.",
    "NotActive",
)


class Person(Aggregate, KeyHolder):
    """A person with their documents. Each stored version publishes one event."""

    declared = Declaration("persons", About.PERSON)

    owner_id = UUIDField()
    relation = EnumColumn(Relation)
    status = EnumColumn(Status, default=Status.ACTIVE)
    documents_count = IntegerField(default=0)
    details = SealedColumn(PersonDetails, room=DOCUMENT_ROOM)
    erased_at = Column[datetime | None](null=True)

    @classmethod
    def erase(cls, rows: Sequence[Self], author: Author) -> None:
        """The row stays, and consumers hear of it as archived."""
        for person in rows:
            if not person.is_erased:
                person.shred()
                person.status, person.documents_count = Status.ARCHIVED, 0
                person.erased_at = now()
                person.store(author)

    def is_about(self, person: Someone) -> bool:
        return self.id == person.id

    @property
    def is_erased(self) -> bool:
        return self.erased_at is not None

    @cached_property
    def decrypted(self) -> PersonDetails:
        return self.read(Person.details)

    @cached_property
    def documents(self) -> list[Document]:
        return self.holding(_documents_of(self.owner_id, self.id))

    @cached_property
    def scans(self) -> list[Scan]:
        return self.holding(_scans_of(self.owner_id, self.id))

    @property
    def active_documents(self) -> list[Document]:
        return [document for document in self.documents if document.is_active]

    @property
    def is_active(self) -> bool:
        return self.status is Status.ACTIVE

    @property
    def is_self(self) -> bool:
        return self.relation is Relation.SELF

    def document(self, document_id: UUID) -> Document:
        return find(self.documents, document_id)

    def name_on(self, document: Document) -> FullName | None:
        """The name that the person had when they entered an identity document."""
        if not document.decrypted.kind.proves_identity:
            return None
        return document.decrypted.holder_name or self.decrypted.former_name or self.decrypted.name

    def is_renamed_since(self, document: Document) -> bool:
        return bool((named := self.name_on(document)) and self.decrypted.differs_from(named))

    def scans_of(self, document_id: UUID) -> list[Scan]:
        return [scan for scan in self.scans if scan.document_id == document_id]

    def choose_documents(self, document_ids: list[UUID], field: str = "documentIds") -> list[UUID]:
        """Drop repeats, and refuse any that is not an active document of this person."""
        if document_ids and not {each.id for each in self.active_documents} >= set(document_ids):
            raise ValidationFailed(FieldError(field, NO_SUCH_DOCUMENT))
        return list(dict.fromkeys(document_ids))

    def require_active(self) -> None:
        if not self.is_active:
            raise PersonArchived

    def require_archived(self) -> None:
        if self.is_active:
            raise PersonNotArchived

    def fill(self, details: PersonDetails) -> None:
        if self.documents_count and details.birth_date not in (None, self.decrypted.birth_date):
            for document in self.active_documents:
                _require_issued_in_life(document.decrypted, details.birth_date, "birthDate")
        if self.documents_count and not details.former_name:
            old = self.decrypted.name
            details = replace(details, former_name=old) if details.differs_from(old) else details
        self.write(Person.details, details)
        self.decrypted = details

    def add_document(self, details: DocumentDetails) -> Document:
        require_room("documents", self.active_documents, MAX_DOCUMENTS)
        require_room("documentsWithArchived", self.documents, MAX_WITH_ARCHIVED)
        document = Document(owner_id=self.owner_id, person_id=self.id)
        document.holder = self
        self._fill_document(document, details)
        document.write(Document.reminders, self._first_reminders(document))
        document.insert_later()
        self.documents.append(document)
        self.documents_count += 1
        return document

    def change_document(self, document: Document, details: DocumentDetails) -> None:
        self._fill_document(document, details)
        document.update_later()

    def archive_document(self, document: Document) -> None:
        document.status = Status.ARCHIVED
        document.update_later()
        self.documents_count -= 1

    def attach_scan(self, document: Document, file_id: UUID, examine: Examine) -> None:
        attached = self.scans_of(document.id)
        if any(scan.id == file_id for scan in attached):
            return
        scan = Scan.awaiting(self, document.id, file_id)
        if scan is None:
            raise RecordNotFound
        require_room("scans", attached, MAX_SCANS)
        scan.attach(examine)
        self.scans = self.holding([*self.scans, scan])

    def remove_scan(self, document: Document, file_id: UUID) -> None:
        scan = find(self.scans_of(document.id), file_id)
        scan.remove()
        self.scans.remove(scan)

    def due_reminders(self) -> list[tuple[Document, date, Stage]]:
        return [
            (document, expiry, stage)
            for document in self.active_documents
            if (expiry := document.decrypted.expiry(self.decrypted.birth_date))
            and (stage := document.read(Document.reminders).due(expiry, today()))
        ]

    def remind(self, author: Author) -> int:
        due = self.due_reminders()
        for document, expiry, stage in due:
            reminders = document.read(Document.reminders)
            document.write(Document.reminders, reminders.having_sent(expiry, stage))
            document.update_later()
            Outbox.add(DocumentExpiring(document.id, self.owner_id, self.id, stage), author)
        return len(due)

    def store(self, author: Author) -> None:
        super().store(author)
        event = PersonUpserted(
            self.id, self.owner_id, self.relation, self.status, self.documents_count, self.version
        )
        Outbox.add(event, author)

    def view(self) -> PersonView:
        citizenship = self.decrypted.citizenship
        return PersonView(
            *self.stamp(),
            relation=self.relation,
            status=self.status,
            last_name=self.decrypted.last_name,
            first_name=self.decrypted.first_name,
            middle_name=self.decrypted.middle_name,
            birth_date=self.decrypted.birth_date,
            citizenship_country_id=citizenship.id if citizenship else None,
            citizenship_iso_code2=citizenship.iso_code2 if citizenship else None,
            sex=self.decrypted.sex,
            birth_place=self.decrypted.birth_place,
            registration_address=self.decrypted.registration_address,
            consent=self.decrypted.consent,
            documents_count=self.documents_count,
        )

    def disclosed(self) -> ClearPerson:
        return self.decrypted.disclosed(self.id, self.version, self.relation)

    def _first_reminders(self, document: Document) -> Reminders:
        """One that is entered again keeps its secret day: a second would narrow the date down."""
        for earlier in self.documents:
            if document.fingerprint and earlier.fingerprint == document.fingerprint:
                with suppress(RecordUnreadable):
                    return Reminders(earlier.read(Document.reminders).shift, [])
        return Reminders.draw()

    def _fill_document(self, document: Document, details: DocumentDetails) -> None:
        _require_issued_in_life(details, self.decrypted.birth_date, "fields.issuedAt")
        document.fill(details)


def _require_issued_in_life(document: DocumentDetails, born: date | None, field: str) -> None:
    if born and (reason := document.kind.conflict_with_birth(document.values, born)):
        raise ValidationFailed(FieldError(field, reason))


@compiled
def _documents_of(owner_id: UUID, person_id: UUID) -> "ModelSelect[Document]":
    return Document.select().where(Document.owner_id == owner_id, Document.person_id == person_id)


@compiled
def _scans_of(owner_id: UUID, person_id: UUID) -> "ModelSelect[Scan]":
    attached = Scan.select().where(Scan.state == ScanState.ATTACHED)
    return attached.where(Scan.owner_id == owner_id, Scan.person_id == person_id)
