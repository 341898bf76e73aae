from datetime import datetime
from typing import Any, Self
from uuid import UUID

from marshmallow import fields, post_load
from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from contracts.access import Permission
from contracts.deal import Basis, DealWarning
from contracts.errors import LimitReached, ManagedExternally, TemplateArchived, TemplateNameTaken
from contracts.fields import Choice, Email, Id, Phone, Text
from contracts.fields.schema import Input
from contracts.fields.text import address
from contracts.kit.command import Command, Payload
from contracts.kit.values import Stamped, Status, Value

ContactChanges = dict[str, str | None]


class Contacts(Value):
    email: str | None = None
    phone: str | None = None
    address: str | None = None

    def merged(self, changes: ContactChanges | None) -> "Contacts":
        return Contacts() if changes is None else replace(self, **changes)


class Representative(Value):
    person_id: UUID
    document_ids: list[UUID]
    basis: Basis


class RepresentativeChanges(Value):
    person_id: UUID | UnsetType = UNSET
    document_ids: list[UUID] | UnsetType | None = UNSET
    basis: Basis | UnsetType = UNSET


class StoredTemplate(Stamped):
    name: str
    person_id: UUID
    document_ids: list[UUID]
    representative: Representative | None
    contacts: Contacts
    status: Status
    is_default: bool
    usage_count: int
    last_used_at: datetime | None


class TemplateView(StoredTemplate):
    """`warnings` are those of a snapshot taken now. An archived template has none."""

    warnings: list[DealWarning]


class NewTemplate(Payload):
    name: str
    person_id: UUID
    document_ids: list[UUID] | None = None
    contacts: ContactChanges | None = None
    representative: RepresentativeChanges | UnsetType | None = UNSET

    @property
    def also_needs(self) -> Permission | None:
        return Permission.CONTACTS_MANAGE if any((self.contacts or {}).values()) else None


class OnTemplate(Payload):
    template_id: UUID


class TemplateChanges(OnTemplate):
    name: str | None = None
    person_id: UUID | None = None
    document_ids: list[UUID] | UnsetType | None = UNSET
    contacts: ContactChanges | UnsetType | None = UNSET
    representative: RepresentativeChanges | UnsetType | None = UNSET

    @property
    def also_needs(self) -> Permission | None:
        return None if self.contacts is UNSET else Permission.CONTACTS_MANAGE

    def over(self, stored: StoredTemplate) -> Self:
        if self.contacts is not UNSET and stored.contacts.merged(self.contacts) == stored.contacts:
            return replace(self, contacts=UNSET)
        return self


class ContactChangesSchema(Input):
    email = Email(allow_none=True)
    phone = Phone(allow_none=True)
    address = address()


class RepresentativeChangesSchema(Input):
    person_id = Id()
    document_ids = fields.List(Id(), allow_none=True)
    basis = Choice(Basis)

    @post_load
    def build(self, data: dict[str, Any], **_: Any) -> RepresentativeChanges:
        return RepresentativeChanges(**data)


class NewRepresentativeSchema(RepresentativeChangesSchema):
    person_id = Id(required=True)
    basis = Choice(Basis, required=True)


class TemplateChangesSchema(Input):
    name = Text(100)
    person_id = Id()
    document_ids = fields.List(Id(), allow_none=True)
    contacts = fields.Nested(ContactChangesSchema, allow_none=True)
    representative = fields.Nested(RepresentativeChangesSchema, allow_none=True)


class NewTemplateSchema(TemplateChangesSchema):
    name = Text(100, required=True)
    person_id = Id(required=True)
    representative = fields.Nested(NewRepresentativeSchema, allow_none=True)


CREATE_TEMPLATE = Command(
    "createRequisiteTemplate",
    "Name a person with some of their documents and contacts, for use in deals.",
    takes=NewTemplate,
    gives=TemplateView,
    body=NewTemplateSchema(),
    creates=True,
    refuses=(TemplateNameTaken, LimitReached, ManagedExternally),
)
UPDATE_TEMPLATE = Command(
    "updateRequisiteTemplate",
    "Change a template.",
    takes=TemplateChanges,
    gives=TemplateView,
    body=TemplateChangesSchema(),
    refuses=(TemplateArchived, TemplateNameTaken, ManagedExternally),
)
SET_DEFAULT_TEMPLATE = Command(
    "setDefaultTemplate",
    "Make a template the default.",
    takes=OnTemplate,
    gives=TemplateView,
    refuses=(TemplateArchived,),
)
ARCHIVE_TEMPLATE = Command(
    "archiveRequisiteTemplate",
    "Archive a template.",
    takes=OnTemplate,
    gives=TemplateView,
    refuses=(TemplateArchived,),
)
