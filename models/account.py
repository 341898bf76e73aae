"""The one way into an account: its lock, its guards, and the rules that span aggregates."""

from contextlib import suppress
from typing import Protocol, Self
from uuid import UUID

from msgspec import UnsetType

from contracts.access import Author, Guard
from contracts.document import DocumentChanges, DocumentView, NewDocument, OnDocument
from contracts.errors import (
    FieldError,
    ManagedExternally,
    ProfileNotFound,
    Reason,
    RecordUnreadable,
    ValidationFailed,
)
from contracts.fields.schema import FIXED
from contracts.kit.values import Country, Language, Status, differences
from contracts.person import NewPerson, PersonChanges, Relation
from contracts.profile import ProfileView, SettingsChanges
from contracts.scan import NewUpload, OnScan
from infra.database import Lock, is_read_only, lock
from models.consents import Consents
from models.document import Document, DocumentDetails
from models.household import Household
from models.kyc import Kyc
from models.person import Person
from models.person_details import PersonDetails
from models.profile import Profile
from models.requisites import Requisites
from models.returned import require_unchanged, typed_changes
from models.scan import Examine, Scan

ChosenCountry = Country | UnsetType | None

# What the audit trail says of a document's fields: their own names would tell its type.
DOCUMENT_FIELDS = "fields"

SELF_IS_FIXED = Reason(
    "Your own details cannot become someone else's, nor theirs yours.",
    "Свои данные нельзя сделать данными другого человека, и наоборот.",
    FIXED.code,
)


class Switches(Protocol):
    """The settings that an account's rules depend on."""

    @property
    def verification_enabled(self) -> bool: ...


def lock_account(account_id: UUID) -> None:
    """No row of the account is written without it. Read what you will change only afterwards."""
    lock(Lock.ACCOUNT, account_id)


def locked_profile(account_id: UUID) -> Profile | None:
    lock_account(account_id)
    return Profile.find(account_id)


class Account:
    """Lives for one transaction. After a refusal, roll that back and drop the object."""

    def __init__(self, switches: Switches, profile: Profile, author: Author) -> None:
        self.id = profile.id
        self.profile = profile
        self.author = author
        # What the audit record will name.
        self.changed_fields: list[str] = []
        self.shown_ids: list[UUID] = []
        self.persons = Household(profile)
        self.consents = Consents(self.persons, author)
        self.kyc = Kyc(profile, self.persons, author, switches.verification_enabled)
        self.requisites = Requisites(profile, self.persons, author, self.changed_fields)

    @classmethod
    def for_writing(
        cls, switches: Switches, account_id: UUID, author: Author, guard: Guard
    ) -> Self:
        """Take the account's lock, and read under it."""
        return cls._guarded(switches, locked_profile(account_id), author, guard)

    @classmethod
    def for_reading(
        cls, switches: Switches, account_id: UUID, author: Author, guard: Guard
    ) -> Self:
        """Take no lock: a read-only transaction sees one moment, and can change nothing."""
        if not is_read_only():
            raise RuntimeError("outside a read-only transaction, use `Account.for_writing`")
        return cls._guarded(switches, Profile.find(account_id), author, guard)

    @classmethod
    def _guarded(
        cls, switches: Switches, profile: Profile | None, author: Author, guard: Guard
    ) -> Self:
        if profile is None:
            raise ProfileNotFound
        profile.require(guard)
        return cls(switches, profile, author)

    # The profile

    def view(self) -> ProfileView:
        oneself = self.persons.oneself if self.profile.is_investor else None
        return self.profile.view(
            oneself.id if oneself else None, self.kyc.status, may_apply=self.kyc.may_apply
        )

    def change_settings(self, changes: SettingsChanges) -> None:
        self.profile.require_version(self.author)
        if changes.returned:
            require_unchanged(changes.returned, self.view())
        if changed := self.profile.change_settings(changes):
            self.profile.store(self.author)
            self.changed_fields += changed

    def follow_identity(self) -> None:
        """Give an investor a `Self`, once, and keep its name where identity manages it."""
        if self.profile.is_investor and not self.profile.has_had_self:
            self.profile.has_had_self = True
            self.profile.update_later()
            self._store(self.persons.add(Relation.SELF, self._named_by_identity(PersonDetails())))
        elif self.profile.is_managed and (oneself := self.persons.oneself):
            self._edit(oneself, self._named_by_identity(oneself.decrypted), Relation.SELF)

    # Persons

    def create_person(self, new: NewPerson, citizenship: ChosenCountry) -> Person:
        blank = PersonDetails()
        if self._is_managed(new.relation):
            blank = self._named_by_identity(blank)
        details = blank.edited(new, citizenship)
        details.require_named()
        person = self.persons.add(new.relation, details)
        self._require_own_name(person, blank, details)
        self.changed_fields += differences(PersonDetails(), details)
        self._store(person)
        return person

    def change_person(self, changes: PersonChanges, citizenship: ChosenCountry) -> Person:
        person = self._editable(changes.person_id)
        relation = changes.relation or person.relation
        if (relation is Relation.SELF) != person.is_self:
            raise ValidationFailed(FieldError("relation", SELF_IS_FIXED))
        details = person.decrypted.edited(changes, citizenship)
        is_renamed = details.name != person.decrypted.name
        if is_renamed and (self._is_managed(relation) or self.kyc.is_under_review(person.id)):
            details = details.spelled_as(person.decrypted)
        self._require_own_name(person, person.decrypted, details)
        if details != person.decrypted:
            self.kyc.require_not_under_review(person.id)
        # A `Self` may come from identity with no name, and get its other fields first.
        if details.name != person.decrypted.name:
            details.require_named()
        self._edit(person, details, relation)
        return person

    def archive_person(self, person_id: UUID) -> Person:
        person = self._editable(person_id)
        self.kyc.require_not_under_review(person.id)
        self.requisites.require_unused(person.id)
        person.status = Status.ARCHIVED
        self._store(person)
        return person

    def restore_person(self, person_id: UUID) -> Person:
        person = self.persons.get(person_id)
        person.require_version(self.author)
        self.persons.restore(person)
        if self._is_managed(person.relation):
            person.fill(self._named_by_identity(person.decrypted))
        self._store(person)
        return person

    # Documents

    def add_document(self, new: NewDocument, country: Country | None) -> Document:
        person = self._editable(new.person_id)
        details = DocumentDetails.checked(new.type, country, new.values).held_by(
            person.decrypted.name
        )
        replaced = new.replaces_document_id
        if replaced:
            person.archive_document(self._editable_document(person, replaced))
        self.persons.refuse_duplicates(person, details)
        self.consents.refuse_locked_number(person, details)
        document = person.add_document(details)
        if replaced:
            self.requisites.swap_document(replaced, document.id)
            self.kyc.swap_document(replaced, document.id)
        self.changed_fields.append(DOCUMENT_FIELDS)
        self._store(person)
        return document

    def change_document(self, changes: DocumentChanges, country: ChosenCountry) -> list[str]:
        """Name the fields that changed."""
        person, document = self._editable_pair(changes)
        if changes.type not in (None, document.decrypted.type):
            raise ValidationFailed(FieldError("type", FIXED))
        changes = typed_changes(changes, document.decrypted, self.document_view(document))
        details = document.decrypted.merged(changes.values, country)
        # Typing the number again says that the document bears the present name.
        is_confirmed = "number" in changes.values and person.is_renamed_since(document)
        if is_confirmed:
            details = details.held_by(person.decrypted.name)
        if (changed := details.changes_from(document.decrypted)) or is_confirmed:
            # An account may hold one passport under two types, from before they were a family.
            if details.identity != document.decrypted.identity:
                self.persons.refuse_duplicates(person, details, ignoring=document.id)
                self.consents.refuse_locked_number(person, details)
                self.consents.require_unlocked(person)
            person.change_document(document, details)
            self.changed_fields.append(DOCUMENT_FIELDS)
            self._store(person)
        return changed

    def archive_document(self, target: OnDocument) -> Document:
        person, document = self._editable_pair(target)
        self.requisites.require_unused(document.id)
        person.archive_document(document)
        self._store(person)
        return document

    def forget_document(self, document: Document) -> None:
        """The edit that an erased document leaves behind. It reads nothing encrypted."""
        self.requisites.swap_document(document.id, None)
        self.kyc.swap_document(document.id, None)
        person = self.persons.get(document.person_id)
        person.documents_count -= document.is_active
        person.store(self.author)

    def document_view(self, document: Document) -> DocumentView:
        person = self.persons.get(document.person_id)
        language: Language = "ru" if (self.profile.locale or "ru").startswith("ru") else "en"
        scans = [scan.view() for scan in person.scans_of(document.id)]
        return document.view(person.version, person.decrypted.birth_date, scans, language)

    def follow_calendar(self) -> int:
        """Do what today's date calls for, and count the reminders."""
        sent = 0
        for person in self.persons.active:
            with suppress(RecordUnreadable):  # the job reports it, and the family goes on
                sent += person.remind(self.author)
        self.kyc.follow_calendar()
        return sent

    # Scans. They publish nothing and leave the person's version alone.

    def announce_scan(self, new: NewUpload, file_id: UUID) -> None:
        person, _ = self._editable_pair(new)
        Scan.announce(file_id, person, new)

    def attach_scan(self, target: OnScan, examine: Examine) -> Document:
        person, document = self._editable_pair(target)
        person.attach_scan(document, target.file_id, examine)
        return document

    def remove_scan(self, target: OnScan) -> Document:
        person, document = self._editable_pair(target)
        person.remove_scan(document, target.file_id)
        return document

    def _editable_pair(self, target: OnDocument) -> tuple[Person, Document]:
        person = self._editable(target.person_id)
        return person, self._editable_document(person, target.document_id)

    def _editable(self, person_id: UUID) -> Person:
        person = self.persons.get(person_id)
        person.require_version(self.author)
        person.require_active()
        return person

    def _editable_document(self, person: Person, document_id: UUID) -> Document:
        document = person.document(document_id)
        document.require_active()
        self.kyc.require_not_under_review(document.id)
        return document

    def _edit(self, person: Person, details: PersonDetails, relation: Relation) -> None:
        changed = differences(person.decrypted, details)
        if changed := changed + ["relation"] * (relation is not person.relation):
            person.relation = relation
            person.fill(details)
            self.changed_fields += changed
            self._store(person)

    def _store(self, person: Person) -> None:
        person.store(self.author)
        if person.is_self:
            self.kyc.reconcile()

    def _is_managed(self, relation: Relation) -> bool:
        return relation is Relation.SELF and self.profile.is_managed

    def _named_by_identity(self, details: PersonDetails) -> PersonDetails:
        return details.renamed(self.profile.decrypted)

    def _require_own_name(self, person: Person, old: PersonDetails, new: PersonDetails) -> None:
        if self._is_managed(person.relation) and new.name != old.name:
            raise ManagedExternally
