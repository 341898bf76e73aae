from contextlib import suppress
from datetime import datetime
from functools import cached_property
from uuid import UUID

from msgspec.structs import replace
from peewee import BigIntegerField, BooleanField, UUIDField

from contracts.deal import Basis
from contracts.errors import RecordUnreadable, TemplateArchived
from contracts.kit.clock import now
from contracts.kit.values import Status, Value
from contracts.snapshot import TemplateReference
from contracts.template import Contacts, Representative, StoredTemplate
from models.orm.base import Aggregate, Column, EnumColumn, swapped
from models.orm.declaration import About, Declaration
from models.orm.sealed import HolderSealed, SealedColumn


class TemplateDetails(Value):
    name: str
    contacts: Contacts
    basis: Basis | None = None  # an adoption is a secret


class Template(Aggregate, HolderSealed):
    """A named choice of persons, documents and contacts. Encrypted with the account's key."""

    declared = Declaration("templates", About.PERSON, key_of="profile")

    owner_id = UUIDField()
    person_id = UUIDField()
    document_ids = Column[list[UUID]]()
    representative_id = UUIDField(null=True)
    representative_document_ids = Column[list[UUID]](default=list)
    status = EnumColumn(Status, default=Status.ACTIVE)
    is_default = BooleanField(default=False)
    usage_count = BigIntegerField(default=0)
    last_used_at = Column[datetime | None](null=True)
    details = SealedColumn(TemplateDetails)

    @cached_property
    def decrypted(self) -> TemplateDetails:
        return self.read(Template.details)

    @property
    def is_active(self) -> bool:
        return self.status is Status.ACTIVE

    @property
    def representative(self) -> Representative | None:
        if not (self.representative_id and self.decrypted.basis):
            return None
        ids = self.representative_id, self.representative_document_ids
        return Representative(*ids, self.decrypted.basis)

    def require_active(self) -> None:
        if not self.is_active:
            raise TemplateArchived

    def uses(self, record_id: UUID) -> bool:
        persons = self.person_id, self.representative_id
        return record_id in (*persons, *self.document_ids, *self.representative_document_ids)

    def swap_document(self, old: UUID, new: UUID | None) -> None:
        self.document_ids = swapped(self.document_ids, old, new)
        self.representative_document_ids = swapped(self.representative_document_ids, old, new)

    def drop_representative(self) -> None:
        """It works on a damaged template too."""
        self.representative_id, self.representative_document_ids = None, []
        with suppress(RecordUnreadable):
            self.fill(replace(self.decrypted, basis=None))

    def fill(self, details: TemplateDetails) -> None:
        self.write(Template.details, details)
        self.decrypted = details

    def count_usage(self) -> None:
        """Not a new version: a deal must not break the owner's `If-Match`."""
        self.usage_count += 1
        self.last_used_at = now()
        self.update_later()

    def stored(self) -> StoredTemplate:
        return StoredTemplate(
            *self.stamp(),
            name=self.decrypted.name,
            person_id=self.person_id,
            document_ids=self.document_ids,
            representative=self.representative,
            contacts=self.decrypted.contacts,
            status=self.status,
            is_default=self.is_default,
            usage_count=self.usage_count,
            last_used_at=self.last_used_at,
        )

    def reference(self) -> TemplateReference:
        return TemplateReference(self.id, self.person_id, self.is_default, self.version)
