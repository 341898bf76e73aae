from datetime import datetime
from functools import cached_property
from uuid import UUID

from peewee import BigIntegerField, BooleanField, UUIDField

from contracts.errors import TemplateArchived
from contracts.kit.clock import now
from contracts.kit.values import Status, Value
from contracts.snapshot import TemplateReference
from contracts.template import Contacts, TemplateView
from models.orm.base import Aggregate, Column, EnumColumn
from models.orm.declaration import About, Declaration
from models.orm.sealed import HolderSealed, SealedColumn


class TemplateDetails(Value):
    name: str
    contacts: Contacts


class Template(Aggregate, HolderSealed):
    """A named choice of a person, documents and contacts. Encrypted with the account's key."""

    declared = Declaration("templates", About.PERSON, key_of="profile")

    owner_id = UUIDField()
    person_id = UUIDField()
    document_ids = Column[list[UUID]]()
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

    def require_active(self) -> None:
        if not self.is_active:
            raise TemplateArchived

    def uses(self, record_id: UUID) -> bool:
        return record_id == self.person_id or record_id in self.document_ids

    def fill(self, details: TemplateDetails) -> None:
        self.write(Template.details, details)
        self.decrypted = details

    def count_usage(self) -> None:
        """Not a new version: a deal must not break the owner's `If-Match`."""
        self.usage_count += 1
        self.last_used_at = now()
        self.update_later()

    def view(self) -> TemplateView:
        return TemplateView(
            *self.stamp(),
            name=self.decrypted.name,
            person_id=self.person_id,
            document_ids=self.document_ids,
            contacts=self.decrypted.contacts,
            status=self.status,
            is_default=self.is_default,
            usage_count=self.usage_count,
            last_used_at=self.last_used_at,
        )

    def reference(self) -> TemplateReference:
        return TemplateReference(self.id, self.person_id, self.is_default, self.version)
