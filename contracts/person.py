from datetime import date
from enum import StrEnum
from uuid import UUID

from msgspec import UNSET, UnsetType

from contracts.fields import Choice, Id, Name, PastDate
from contracts.fields.schema import Input
from contracts.kit.command import Command, Lane, Payload
from contracts.kit.values import Stamped, Status


class Relation(StrEnum):
    SELF = "Self"
    SPOUSE = "Spouse"
    CHILD = "Child"
    PARENT = "Parent"
    OTHER = "Other"


class PersonView(Stamped):
    relation: Relation
    status: Status
    last_name: str | None
    first_name: str | None
    middle_name: str | None
    birth_date: date | None
    citizenship_country_id: UUID | None
    citizenship_iso_code2: str | None
    documents_count: int


class PersonInput(Payload, kw_only=True):
    last_name: str | UnsetType | None = UNSET
    first_name: str | UnsetType | None = UNSET
    middle_name: str | UnsetType | None = UNSET
    birth_date: date | UnsetType | None = UNSET
    citizenship_country_id: UUID | UnsetType | None = UNSET

    @property
    def lane(self) -> Lane:
        return Lane.HANDBOOK if self.citizenship_country_id else Lane.COMMANDS


class NewPerson(PersonInput, kw_only=True):
    relation: Relation


class PersonChanges(PersonInput, kw_only=True):
    person_id: UUID
    relation: Relation | None = None


class OnPerson(Payload):
    person_id: UUID


class PersonChangesSchema(Input):
    relation = Choice(Relation, metadata={"description": "Cannot be changed."})
    last_name = Name(allow_none=True)
    first_name = Name(allow_none=True)
    middle_name = Name(allow_none=True)
    birth_date = PastDate(allow_none=True)
    citizenship_country_id = Id(allow_none=True)


class NewPersonSchema(PersonChangesSchema):
    relation = Choice(Relation, required=True)


CREATE_PERSON = Command(
    "createPerson",
    "Add a person. A last or a first name is required.",
    takes=NewPerson,
    gives=PersonView,
    body=NewPersonSchema(),
    creates=True,
)
UPDATE_PERSON = Command(
    "updatePerson",
    "Change a person's name, birth date or citizenship.",
    takes=PersonChanges,
    gives=PersonView,
    body=PersonChangesSchema(),
)
ARCHIVE_PERSON = Command(
    "archivePerson",
    "Archive a person.",
    takes=OnPerson,
    gives=PersonView,
    follows_scans=lambda _: True,
)
RESTORE_PERSON = Command("restorePerson", "Restore a person.", takes=OnPerson, gives=PersonView)
