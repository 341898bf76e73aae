"""What the CRM gets: a template's requisites in the clear."""

from datetime import date, datetime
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


class RequisiteSnapshot(Value):
    snapshot_id: UUID
    issued_at: datetime
    template_id: UUID
    template_version: int
    owner_user_id: UUID
    verification_status: VerificationStatus
    person: ClearPerson
    documents: list[ClearDocument]
    contacts: Contacts


class TemplateReference(Value):
    id: UUID
    person_id: UUID
    is_default: bool
    version: int


class SnapshotRequestSchema(Input):
    owner_user_id = Id(required=True)
