"""What the CRM gets: a template's requisites in the clear."""

from datetime import date, datetime
from uuid import UUID

from contracts.deal import Basis, DealWarning, SigningRole
from contracts.document_types import Fields
from contracts.fields import Id
from contracts.fields.schema import Input
from contracts.kit.values import Value
from contracts.person import Relation, Sex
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
    sex: Sex | None
    birth_place: str | None
    registration_address: str | None


class SnapshotDocument(ClearDocument):
    """`isVerified` covers its own values, but no address or birth place."""

    is_verified: bool


class SnapshotRepresentative(Value):
    person: SnapshotPerson
    documents: list[SnapshotDocument]
    basis: Basis
    role: SigningRole


class RequisiteSnapshot(Value):
    """`verificationStatus` describes this snapshot, and `ownerVerificationStatus` the account."""

    snapshot_id: UUID
    issued_at: datetime
    template_id: UUID
    template_version: int
    owner_user_id: UUID
    verification_status: VerificationStatus
    owner_verification_status: VerificationStatus
    person: SnapshotPerson
    documents: list[SnapshotDocument]
    contacts: Contacts
    representative: SnapshotRepresentative | None
    warnings: list[DealWarning]

    @property
    def parties(self) -> "list[RequisiteSnapshot | SnapshotRepresentative]":
        """Each has a `person` and their `documents`."""
        return [self, self.representative] if self.representative else [self]


class TemplateReference(Value):
    id: UUID
    person_id: UUID
    is_default: bool
    version: int


class SnapshotRequestSchema(Input):
    owner_user_id = Id(required=True)
