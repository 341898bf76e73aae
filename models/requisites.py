"""An account's templates, the rules that hold among them, and the snapshots made from them."""

from functools import cached_property
from uuid import UUID, uuid4

from msgspec import UNSET
from msgspec.structs import replace

from contracts.access import Author
from contracts.errors import (
    FieldError,
    ManagedExternally,
    PersonIncomplete,
    Reason,
    TemplateNameTaken,
    UsedInTemplate,
    ValidationFailed,
)
from contracts.kit.clock import now
from contracts.kit.values import Status, differences
from contracts.snapshot import Disclosure, Unvouched
from contracts.template import ContactChanges, Contacts, NewTemplate, TemplateChanges
from models.household import Household
from models.orm.base import MAX_WITH_ARCHIVED, find, require_room, swapped
from models.orm.statements import rows_with
from models.person import Person
from models.profile import Profile
from models.template import Template, TemplateDetails

MAX_TEMPLATES = 20

NO_SUCH_PERSON = Reason(
    "Choose one of your active persons.", "Выберите одну из своих действующих персон.", "NotActive"
)


class Requisites:
    def __init__(
        self, profile: Profile, persons: Household, author: Author, changed_fields: list[str]
    ) -> None:
        self._profile = profile
        self._persons = persons
        self._author = author
        self._changed_fields = changed_fields

    @cached_property
    def all(self) -> list[Template]:
        return self._profile.holding(rows_with(Template, "owner_id", self._profile.id))

    @property
    def active(self) -> list[Template]:
        return [template for template in self.all if template.is_active]

    def create(self, new: NewTemplate) -> Template:
        require_room("templates", self.active, MAX_TEMPLATES)
        require_room("templatesWithArchived", self.all, MAX_WITH_ARCHIVED)
        template = Template(owner_id=self._profile.id, is_default=not self.active)
        template.holder = self._profile
        person = self._point(template, new.person_id, new.document_ids or [])
        details = TemplateDetails(new.name, _merged(Contacts(), new.contacts))
        self._require_own_contacts(person, details.contacts)
        self._fill(template, details)
        template.store(self._author)
        self.all.append(template)
        return template

    def change(self, changes: TemplateChanges) -> Template:
        template = self._editable(changes.template_id)
        old, old_person, old_documents = (
            template.decrypted,
            template.person_id,
            template.document_ids,
        )
        documents = old_documents if changes.document_ids is UNSET else changes.document_ids
        person = self._point(template, changes.person_id or old_person, documents or [])
        new = replace(old, name=changes.name or old.name)
        if changes.contacts is not UNSET:
            new = replace(new, contacts=_merged(old.contacts, changes.contacts))

        changed = differences(old, new)
        changed += ["personId"] * (template.person_id != old_person)
        changed += ["documentIds"] * (template.document_ids != old_documents)
        if "personId" in changed:
            self._require_own_contacts(person, new.contacts)
        elif "contacts" in changed:
            self._require_own_contacts(person, _merged(Contacts(), changes.contacts or None))
        if changed:
            self._fill(template, new)
            template.store(self._author)
            self._changed_fields += changed
        return template

    def set_default(self, template_id: UUID) -> Template:
        template = self._editable(template_id)
        if not template.is_default:
            for other in self.active:
                if other.is_default:
                    self._mark_default(other, False)
            self._mark_default(template, True)
        return template

    def archive(self, template_id: UUID) -> Template:
        template = self._editable(template_id)
        template.status = Status.ARCHIVED
        self._mark_default(template, False)
        self.ensure_default()
        return template

    def ensure_default(self) -> None:
        """Without a default, the most recently used template becomes it, or else the newest."""
        if self.active and not any(template.is_default for template in self.active):
            heir = max(
                self.active, key=lambda t: (bool(t.last_used_at), t.last_used_at or t.created_at)
            )
            self._mark_default(heir, True)

    def require_unused(self, record_id: UUID) -> None:
        if users := [template.id for template in self.active if template.uses(record_id)]:
            raise UsedInTemplate(users)

    def swap_document(self, old: UUID, new: UUID | None) -> None:
        for template in self.active:
            if template.uses(old):
                template.document_ids = swapped(template.document_ids, old, new)
                template.store(self._author)

    def disclose(self, template_id: UUID) -> Unvouched:
        template = find(self.active, template_id)
        person = self._persons.get(template.person_id)
        if not person.decrypted.is_named:
            raise PersonIncomplete
        template.count_usage()
        born = person.decrypted.birth_date
        return Disclosure(
            snapshot_id=uuid4(),
            issued_at=now(),
            template_id=template.id,
            template_version=template.version,
            owner_user_id=self._profile.id,
            verification_status=self._profile.verification_status,
            person=person.disclosed(),
            documents=[person.document(each).disclosed(born) for each in template.document_ids],
            contacts=self._contacts_of(person, template.decrypted.contacts),
        )

    def _contacts_of(self, person: Person, given: Contacts) -> Contacts:
        if not person.is_self:
            return given
        if self._profile.is_managed:
            # They may have been entered before identity took the contacts over.
            given = Contacts(address=given.address)
        account = self._profile.decrypted
        return Contacts(given.email or account.email, given.phone or account.phone, given.address)

    def _editable(self, template_id: UUID) -> Template:
        template = find(self.all, template_id)
        template.require_version(self._author)
        template.require_active()
        return template

    def _point(self, template: Template, person_id: UUID, document_ids: list[UUID]) -> Person:
        person = next((each for each in self._persons.active if each.id == person_id), None)
        if person is None:
            raise ValidationFailed(FieldError("personId", NO_SUCH_PERSON))
        template.person_id = person_id
        template.document_ids = person.choose_documents(document_ids)
        return person

    def _require_own_contacts(self, person: Person, contacts: Contacts) -> None:
        if person.is_self and self._profile.is_managed and (contacts.email or contacts.phone):
            raise ManagedExternally

    def _fill(self, template: Template, details: TemplateDetails) -> None:
        taken = (other.decrypted.name.casefold() for other in self.active if other is not template)
        if details.name.casefold() in taken:
            raise TemplateNameTaken
        template.fill(details)

    def _mark_default(self, template: Template, is_default: bool) -> None:
        template.is_default = is_default
        template.store(self._author)


def _merged(contacts: Contacts, changes: ContactChanges | None) -> Contacts:
    return Contacts() if changes is None else replace(contacts, **changes)
