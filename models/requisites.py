"""An account's templates, the rules that hold among them, and the snapshots made from them."""

from functools import cached_property
from uuid import UUID, uuid4

from msgspec import UNSET
from msgspec.structs import asdict, replace

from contracts.access import Author
from contracts.deal import Basis, DealWarning, Gap
from contracts.errors import (
    FieldError,
    ManagedExternally,
    PersonIncomplete,
    Reason,
    RecordUnreadable,
    TemplateNameTaken,
    UsedInTemplate,
)
from contracts.kit.clock import now
from contracts.kit.values import Status, differences
from contracts.profile import VerificationStatus
from contracts.snapshot import RequisiteSnapshot
from contracts.template import (
    Contacts,
    NewTemplate,
    Representative,
    TemplateChanges,
    TemplateView,
)
from models.deal import Deal
from models.household import Household
from models.orm.base import MAX_WITH_ARCHIVED, find, require_room
from models.orm.statements import rows_with
from models.person import Person
from models.profile import Profile
from models.representative import Changes, choose_representative
from models.template import Template, TemplateDetails

MAX_TEMPLATES = 20

SAME_NAME = Reason(
    "You already have a template with this name: choose another.",
    "У вас уже есть шаблон с таким названием: выберите другое.",
    "Duplicate",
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

    def get(self, template_id: UUID) -> Template:
        return find(self.all, template_id)

    def create(self, new: NewTemplate) -> Template:
        require_room("templates", self.active, MAX_TEMPLATES)
        require_room("templatesWithArchived", self.all, MAX_WITH_ARCHIVED)
        template = Template(owner_id=self._profile.id, is_default=not self.active)
        template.holder = self._profile
        person = self._point(template, new.person_id, new.document_ids or [])
        chosen = self._represent(template, None, new.representative)
        details = TemplateDetails(new.name, Contacts().merged(new.contacts), _basis(chosen))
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
        old_representative = template.representative
        documents = old_documents if changes.document_ids is UNSET else changes.document_ids
        person = self._point(template, changes.person_id or old_person, documents or [])
        new = replace(old, name=changes.name or old.name)
        if changes.contacts is not UNSET:
            new = replace(new, contacts=old.contacts.merged(changes.contacts))

        changed = differences(old, new)
        chosen = self._represent(template, old_representative, changes.representative)
        changed += ["representative"] * (chosen != old_representative)
        changed += ["personId"] * (template.person_id != old_person)
        changed += ["documentIds"] * (template.document_ids != old_documents)
        if "personId" in changed:
            self._require_own_contacts(person, new.contacts)
        elif "contacts" in changed:
            self._require_own_contacts(person, _entered(old.contacts, new.contacts))
        if changed:
            self._fill(template, replace(new, basis=_basis(chosen)))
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
                template.swap_document(old, new)
                template.store(self._author)

    def drop_representative(self, person_id: UUID) -> None:
        """From archived templates too, for an erasure."""
        for template in self.all:
            if template.representative_id == person_id:
                template.drop_representative()
                template.store(self._author)

    def view(self, template: Template) -> TemplateView:
        stored = asdict(template.stored())
        try:
            warnings = Deal(template, self._persons).warnings() if template.is_active else []
        except RecordUnreadable:  # one damaged document must not hide the templates
            warnings = [DealWarning(Gap.UNREADABLE, template.person_id, None)]
        return TemplateView(**stored, warnings=warnings)

    def disclose(self, template_id: UUID, status: VerificationStatus) -> RequisiteSnapshot:
        """With the account's `status`, and nothing vouched for yet."""
        template = find(self.active, template_id)
        deal = Deal(template, self._persons)
        if not all(party.details.is_named for party in deal.parties):
            raise PersonIncomplete
        template.count_usage()
        person, documents = deal.party.disclosed()
        return RequisiteSnapshot(
            snapshot_id=uuid4(),
            issued_at=now(),
            template_id=template.id,
            template_version=template.version,
            owner_user_id=self._profile.id,
            verification_status=status,
            owner_verification_status=status,
            person=person,
            documents=documents,
            contacts=self._contacts_of(deal.party.person, template.decrypted.contacts),
            representative=deal.representative(),
            warnings=deal.warnings(),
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
        template = self.get(template_id)
        template.require_version(self._author)
        template.require_active()
        return template

    def _point(self, template: Template, person_id: UUID, document_ids: list[UUID]) -> Person:
        person = self._persons.choose(person_id, "personId")
        template.person_id = person_id
        template.document_ids = person.choose_documents(document_ids)
        return person

    def _represent(
        self, template: Template, old: Representative | None, changes: Changes
    ) -> Representative | None:
        new = choose_representative(self._persons, template.person_id, old, changes)
        template.representative_id = new.person_id if new else None
        template.representative_document_ids = new.document_ids if new else []
        return new

    def _require_own_contacts(self, person: Person, contacts: Contacts) -> None:
        if person.is_self and self._profile.is_managed and (contacts.email or contacts.phone):
            raise ManagedExternally

    def _fill(self, template: Template, details: TemplateDetails) -> None:
        taken = (other.decrypted.name.casefold() for other in self.active if other is not template)
        if details.name.casefold() in taken:
            raise TemplateNameTaken(FieldError("name", SAME_NAME))
        template.fill(details)

    def _mark_default(self, template: Template, is_default: bool) -> None:
        template.is_default = is_default
        template.store(self._author)


def _basis(representative: Representative | None) -> Basis | None:
    return representative.basis if representative else None


def _entered(old: Contacts, new: Contacts) -> Contacts:
    """Without those that only came back, as a whole form sends them."""
    return Contacts(**{name: getattr(new, name) for name in differences(old, new)})
