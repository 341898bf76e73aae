"""What is encrypted of a person."""

from datetime import date
from uuid import UUID

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from contracts.consent import NO_CONSENT, Consent, ConsentStatus
from contracts.errors import FieldError, Reason, ValidationFailed
from contracts.fields.names import PARTS, tidy_parts
from contracts.kit.values import Country, patched, require_fields
from contracts.person import PersonInput, PersonView, Relation, Sex
from contracts.snapshot import ClearPerson
from models.profile import FullName

NO_NAME = Reason("Give a last or a first name.", "Укажите фамилию или имя.", "Required")


class PersonDetails(FullName):
    birth_date: date | None = None
    citizenship: Country | None = None
    sex: Sex | None = None
    birth_place: str | None = None
    registration_address: str | None = None
    # In one ciphertext with the rest, so that SQL cannot take a withdrawal out.
    consents: tuple[Consent, ...] = ()
    # The name before its first change, for documents that have no `holder_name`.
    former_name: FullName | None = None

    @property
    def consent(self) -> Consent:
        return self.consents[-1] if self.consents else NO_CONSENT

    @property
    def has_withdrawn(self) -> bool:
        return self.consent.status is ConsentStatus.WITHDRAWN

    @property
    def reviewed(self) -> "PersonDetails":
        """The part that a reviewer sees."""
        name = self.last_name, self.first_name, self.middle_name
        return PersonDetails(*name, self.birth_date, self.citizenship)

    @property
    def name(self) -> FullName:
        return FullName(self.last_name, self.first_name, self.middle_name)

    @property
    def is_named(self) -> bool:
        return bool(self.last_name or self.first_name)

    def edited(
        self, typed: PersonInput, citizenship: Country | UnsetType | None
    ) -> "PersonDetails":
        details = patched(self, typed)
        return details if citizenship is UNSET else replace(details, citizenship=citizenship)

    def renamed(self, sent: FullName) -> "PersonDetails":
        return replace(self, **tidy_parts(sent))

    def spelled_as(self, stored: FullName) -> "PersonDetails":
        """Take back the parts of the name that only respell the stored ones."""
        parts = zip(PARTS, self.spelling, stored.spelling, strict=True)
        same = [part for part, ours, theirs in parts if ours == theirs]
        return replace(self, **{part: getattr(stored, part) for part in same})

    def disclosed(self, person_id: UUID, version: int, relation: Relation) -> ClearPerson:
        return ClearPerson(
            id=person_id,
            version=version,
            relation=relation,
            last_name=self.last_name,
            first_name=self.first_name,
            middle_name=self.middle_name,
            birth_date=self.birth_date,
            citizenship_iso_code2=self.citizenship.iso_code2 if self.citizenship else None,
        )

    def require_named(self) -> None:
        if not self.is_named:
            raise ValidationFailed(
                FieldError("lastName", NO_NAME), FieldError("firstName", NO_NAME)
            )


require_fields(PersonInput, PersonDetails, but=["citizenship_country_id"])
require_fields(PersonDetails, PersonView, but=["citizenship", "consents", "former_name"])
