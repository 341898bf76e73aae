"""What a reviewer is shown: a copy of the data, frozen when the request is submitted."""

from typing import Self
from uuid import UUID

from contracts.document import ScanView
from contracts.errors import FieldError, Reason, VerificationIncomplete
from contracts.kit.values import Value
from contracts.person import Relation
from contracts.snapshot import ClearPerson
from models.document import DocumentDetails, is_past
from models.person import NO_NAME, Person, PersonDetails

NO_SELF = Reason("Add your Self person.", "Добавьте персону «Я».", "NoSelf")
NO_BIRTH_DATE = Reason("Give your birth date.", "Укажите дату рождения.", "Required")
NO_PASSPORT = Reason("Include a passport.", "Добавьте в заявку паспорт.", "NoPassport")
EXPIRED = Reason("The passport has expired.", "Срок действия паспорта истёк.", "PassportExpired")
NO_SCAN = Reason("Attach a scan of the passport.", "Прикрепите скан паспорта.", "NoScan")


class FrozenDocument(Value):
    id: UUID
    details: DocumentDetails
    scans: list[ScanView]


class Evidence(Value):
    person_id: UUID
    person_version: int
    person: PersonDetails
    documents: list[FrozenDocument]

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
        return cls(person.id, person.version, person.decrypted, documents)

    @property
    def file_ids(self) -> list[UUID]:
        return [scan.file_id for document in self.documents for scan in document.scans]

    def gaps(self) -> list[FieldError]:
        """What keeps it from proving an identity today."""
        gaps = [FieldError("lastName", NO_NAME)] * (not self.person.is_named)
        gaps += [FieldError("birthDate", NO_BIRTH_DATE)] * (not self.person.birth_date)
        passports = [each for each in self.documents if each.details.kind.is_passport]
        valid = [
            each for each in passports if not is_past(each.details.expiry(self.person.birth_date))
        ]
        if not any(passport.scans for passport in valid):
            reason = NO_SCAN if valid else EXPIRED if passports else NO_PASSPORT
            gaps.append(FieldError("documentIds", reason))
        return gaps

    def require_complete(self) -> None:
        if gaps := self.gaps():
            raise VerificationIncomplete(*gaps)

    def matches(self, oneself: Person | None) -> bool:
        """Whether the account still holds exactly this data. Scans may come and go."""
        if oneself is None or (oneself.id, oneself.decrypted) != (self.person_id, self.person):
            return False
        active = {document.id: document for document in oneself.active_documents}
        return all(
            each.id in active and active[each.id].decrypted.reads_as(each.details)
            for each in self.documents
        )

    def disclosed_person(self) -> ClearPerson:
        return self.person.disclosed(self.person_id, self.person_version, Relation.SELF)
