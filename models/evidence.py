"""What a reviewer is shown: a copy of the data, frozen when the request is submitted."""

from contextlib import suppress
from datetime import date
from typing import Self
from uuid import UUID

from contracts.document import ScanView
from contracts.document_types import DOCUMENT_TYPES
from contracts.errors import FieldError, Reason, RecordUnreadable, VerificationIncomplete
from contracts.kit.values import Value
from contracts.person import Relation
from contracts.snapshot import ClearDocument, ClearPerson
from contracts.verification import OutdatedReason
from models.document import DocumentDetails
from models.person import Person
from models.person_details import NO_NAME, PersonDetails
from models.profile import FullName

NO_SELF = Reason("Add your own details first.", "Сначала добавьте свои данные.", "NoSelf")
NO_BIRTH_DATE = Reason("Give your birth date.", "Укажите дату рождения.", "Required")
NO_PASSPORT = Reason("Include a passport.", "Добавьте в заявку паспорт.", "NoPassport")
EXPIRED = Reason(
    "The passport has expired, or is due to be replaced.",
    "Срок действия паспорта истёк, или его пора заменить.",
    "PassportExpired",
)
NO_SCAN = Reason("Attach a scan of the passport.", "Прикрепите скан паспорта.", "NoScan")


class FrozenDocument(Value):
    id: UUID
    details: DocumentDetails
    scans: list[ScanView]

    def disclosed(self, birth_date: date | None) -> ClearDocument:
        return self.details.disclosed(self.id, birth_date)


class Evidence(Value):
    person_id: UUID
    person_version: int
    person: PersonDetails
    documents: list[FrozenDocument]
    # So that a request which is kept through an erasure still opens its scans.
    scan_keys: dict[UUID, bytes] = {}  # noqa: RUF012 - msgspec copies it
    # The decision, where SQL cannot make it. None in what release 0.1.0 stored, until a job says.
    is_approved: bool | None = None

    @classmethod
    def freeze(cls, person: Person, document_ids: list[UUID]) -> Self:
        documents = [
            FrozenDocument(
                each,
                person.document(each).decrypted,
                [scan.view() for scan in person.scans_of(each)],
            )
            for each in document_ids
        ]
        shown = [scan for each in document_ids for scan in person.scans_of(each)]
        keys = {scan.id: key for scan in shown if (key := scan.decrypted.key)}
        reviewed = person.decrypted.reviewed
        return cls(person.id, person.version, reviewed, documents, keys, is_approved=False)

    @property
    def file_ids(self) -> list[UUID]:
        return [scan.file_id for document in self.documents for scan in document.scans]

    @property
    def passports(self) -> list[FrozenDocument]:
        return [each for each in self.documents if each.details.kind.is_passport]

    def has_lapsed(self, document: FrozenDocument, holder: Person) -> bool:
        return holder.document(document.id).has_lapsed(document.details, self.person.birth_date)

    def gaps(self, holder: Person) -> list[FieldError]:
        """What keeps it from proving an identity today. `holder` is the person that it shows."""
        gaps = [FieldError("lastName", NO_NAME)] * (not self.person.is_named)
        gaps += [FieldError("birthDate", NO_BIRTH_DATE)] * (not self.person.birth_date)
        valid = [each for each in self.passports if not self.has_lapsed(each, holder)]
        if not any(passport.scans for passport in valid):
            reason = NO_SCAN if valid else EXPIRED if self.passports else NO_PASSPORT
            gaps.append(FieldError("documentIds", reason))
        return gaps

    def require_complete(self, holder: Person) -> None:
        if gaps := self.gaps(holder):
            raise VerificationIncomplete(*gaps)

    def shows_person(self, person: ClearPerson) -> bool:
        """A citizenship that was left empty may be filled from a passport whose scan is here."""
        given = self.person.citizenship
        implied = {None, *(each.details.iso_code2 for each in self.passports if each.scans)}
        name = FullName(person.last_name, person.first_name, person.middle_name)
        return (
            (person.id, person.birth_date) == (self.person_id, self.person.birth_date)
            and name.spelling == self.person.spelling
            and person.citizenship_iso_code2 in ({given.iso_code2} if given else implied)
        )

    def shows_document(self, document: ClearDocument) -> bool:
        return any(
            each.id == document.id and _reviewed(each.disclosed(None)) == _reviewed(document)
            for each in self.documents
        )

    def difference_from(self, holder: Person) -> OutdatedReason | None:
        """Why the account no longer holds this data. Scans may come and go."""
        if not self._has_person(holder):
            return OutdatedReason.PERSON_CHANGED
        if not all(self._has_document(holder, each) for each in self.documents):
            return OutdatedReason.DOCUMENT_CHANGED
        return None

    def is_held_by(self, holder: Person) -> bool:
        """The same, but a damaged document is no edit: nobody can be shown it as verified."""
        for each in self.documents:
            with suppress(RecordUnreadable):
                if not self._has_document(holder, each):
                    return False
        return self._has_person(holder)

    def _has_person(self, holder: Person) -> bool:
        return holder.is_active and (
            (holder.id, holder.decrypted.reviewed) == (self.person_id, self.person)
            or self.shows_person(holder.disclosed())
        )

    def _has_document(self, holder: Person, frozen: FrozenDocument) -> bool:
        held = holder.document(frozen.id)
        return held.is_active and (
            held.decrypted == frozen.details or self.shows_document(held.disclosed(None))
        )

    def disclosed_person(self) -> ClearPerson:
        return self.person.disclosed(self.person_id, self.person_version, Relation.SELF)


def _reviewed(document: ClearDocument) -> object:
    """What an approval covers. Naming a country that the type implies changes nothing in it."""
    left_out = DOCUMENT_TYPES[document.type].unreviewed
    values = {name: value for name, value in document.fields.items() if name not in left_out}
    return document.type, document.country_iso_code2, values
