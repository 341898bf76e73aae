"""What the CRM gets: a template's requisites in the clear."""

from datetime import date, datetime
from typing import Generic, TypeVar
from uuid import UUID

from contracts.document_types import Fields
from contracts.fields import Id
from contracts.fields.schema import Input
from contracts.kit.values import Value
from contracts.person import Relation
from contracts.profile import VerificationStatus
from contracts.template import Contacts

ISSUE_SNAPSHOT = "getRequisiteSnapshot"


class ClearPerson(Value):
    id: UUID
    version: int
    relation: Relation
    last_name: str | None
    first_name: str | None
    middle_name: str | None
    birth_date: date | None
    citizenship_iso_code2: str | None


class ClearDocument(Value):
    id: UUID
    type: str
    country_iso_code2: str | None
    expires_at: date | None
    is_expired: bool | None
    fields: Fields


class SnapshotPerson(ClearPerson):
    """`isVerified` covers the name, the birth date and the citizenship."""

    is_verified: bool


class SnapshotDocument(ClearDocument):
    """`isVerified` covers its own values, but no address or birth place."""

    is_verified: bool


P = TypeVar("P", bound=ClearPerson)
D = TypeVar("D", bound=ClearDocument)


class Disclosure(Value, Generic[P, D]):
    snapshot_id: UUID
    issued_at: datetime
    template_id: UUID
    template_version: int
    owner_user_id: UUID
    verification_status: VerificationStatus
    person: P
    documents: list[D]
    contacts: Contacts


# Its `verificationStatus` is still the account's.
Unvouched = Disclosure[ClearPerson, ClearDocument]


class RequisiteSnapshot(Disclosure[SnapshotPerson, SnapshotDocument]):
    """`verificationStatus` describes this snapshot, and `ownerVerificationStatus` the account."""

    owner_verification_status: VerificationStatus


class TemplateReference(Value):
    id: UUID
    person_id: UUID
    is_default: bool
    version: int


class SnapshotRequestSchema(Input):
    owner_user_id = Id(required=True)
