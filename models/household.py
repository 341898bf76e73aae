"""An account's persons, and the rules that hold among them."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import TypeVar
from uuid import UUID

from peewee import ModelSelect

from contracts.errors import (
    DocumentDuplicate,
    FieldError,
    Reason,
    RecordUnreadable,
    SelfExists,
    ValidationFailed,
)
from contracts.kit.values import Status
from contracts.person import Relation
from infra.keys import bound_keys
from models.document import Document, DocumentDetails
from models.keys.key_version import KeyVersion
from models.orm.base import MAX_WITH_ARCHIVED, find, require_room
from models.orm.sealed import is_unpadded
from models.orm.statements import compiled
from models.person import Person
from models.person_details import PersonDetails
from models.profile import Profile
from models.scan import Scan, ScanState

R = TypeVar("R", Document, Scan)

MAX_PERSONS = 20
FEW_DOCUMENTS = 100

NO_SUCH_PERSON = Reason(
    "Choose someone from your profile who is not archived.",
    "Выберите человека из своего профиля, не из архива.",
    "NotActive",
)
SAME_NUMBER = Reason(
    "A document with this number is already in your profile.",
    "Документ с таким номером уже есть в вашем профиле.",
    "Duplicate",
)


class Household:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self.added: list[tuple[UUID, Relation]] = []

    @cached_property
    def all(self) -> list[Person]:
        return sorted(_persons_of(self._profile.id), key=lambda person: person.created_at)

    @property
    def active(self) -> list[Person]:
        return [person for person in self.all if person.is_active]

    @property
    def oneself(self) -> Person | None:
        return next((person for person in self.active if person.is_self), None)

    def get(self, person_id: UUID) -> Person:
        return find(self.all, person_id)

    def choose(self, person_id: UUID, field: str) -> Person:
        """The active person whom a request's body names."""
        for person in self.active:
            if person.id == person_id:
                return person
        raise ValidationFailed(FieldError(field, NO_SUCH_PERSON))

    def add(self, relation: Relation, details: PersonDetails) -> Person:
        self._require_place(relation)
        require_room("personsWithArchived", self.all, MAX_WITH_ARCHIVED)
        person = Person(owner_id=self._profile.id, relation=relation)
        person.take_new_key()
        person.fill(details)
        self.all.append(person)
        self.added.append((person.id, relation))
        return person

    def restore(self, person: Person) -> None:
        person.require_archived()
        self._require_place(person.relation)
        held = [document.decrypted for document in person.active_documents]
        if self._is_held(self.active, [each for each in held if not each.kind.is_shared]):
            raise DocumentDuplicate
        person.status = Status.ACTIVE

    def load_documents(self) -> bool:
        """Everybody's, in one statement. False if they are many, and so read person by person."""
        rows = _some_documents_of(self._profile.id, FEW_DOCUMENTS + 1)
        if len(rows) > FEW_DOCUMENTS:
            return False
        documents = _by_person(rows)
        for person in self.all:
            person.documents = person.holding(documents[person.id])
        return True

    def with_documents(self, persons: list[Person]) -> Iterator[Person]:
        """For reading them all, scans too. Of a large family, one person's are held at a time."""
        are_few = self.load_documents()
        self.load_scans()
        for person in persons:
            yield person
            if not are_few:
                vars(person).pop("documents", None)

    def load_scans(self) -> None:
        """Everybody's, in one statement."""
        scans = _by_person(_scans_of(self._profile.id))
        for person in self.all:
            person.scans = person.holding(scans[person.id])

    def refuse_duplicates(
        self, holder: Person, details: DocumentDetails, *, ignoring: UUID | None = None
    ) -> None:
        if self._is_held([holder] if details.kind.is_shared else self.active, [details], ignoring):
            raise DocumentDuplicate(FieldError("fields.number", SAME_NUMBER))

    def _is_held(
        self, persons: list[Person], candidates: list[DocumentDetails], ignoring: UUID | None = None
    ) -> bool:
        """Compare under each stored hash's own key version, so it holds through a rotation."""
        identities = [identity for details in candidates for identity in details.identities]
        if not identities:
            return False
        holders = {person.id: person for person in persons}
        for other in _active_hashes_of(self._profile.id):
            if other.key_version and other.id != ignoring and other.person_id in holders:
                master = bound_keys().version(other.key_version)
                if other.fingerprint in [master.fingerprint(each) for each in identities]:
                    return True
                if _unhashed_identity(holders[other.person_id], other.id) in identities:
                    return True
        return False

    def _require_place(self, relation: Relation) -> None:
        if relation is Relation.SELF and self.oneself:
            raise SelfExists
        require_room("persons", self.active, MAX_PERSONS)


def _by_person(rows: list[R]) -> dict[UUID, list[R]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.person_id].append(row)
    return grouped


def _unhashed_identity(holder: Person, document_id: UUID) -> str | None:
    """Until it is re-encrypted, a document of release 0.1.0 may have a misread number's hash."""
    with suppress(RecordUnreadable):
        if is_unpadded(holder):
            return holder.document(document_id).decrypted.identity
    return None


def fingerprints_of(identities: list[str]) -> list[bytes]:
    """Under every master key, since a rotation leaves hashes under several."""
    masters = [bound_keys().version(row.version) for row in KeyVersion.select()]
    return [master.fingerprint(each) for master in masters for each in identities]


def count_other_holders(owner_id: UUID, details: DocumentDetails) -> int:
    """How many other accounts hold this document on their `Self`. Only reviewers may learn it."""
    if not details.identity or details.kind.is_joint:
        return 0
    holders = Document.select(Document.owner_id).join(Person, on=Document.person_id == Person.id)
    query = holders.where(
        Document.fingerprint.in_(fingerprints_of(details.identities)),
        Document.owner_id != owner_id,
        Document.status == Status.ACTIVE,
        Person.status == Status.ACTIVE,
        Person.relation == Relation.SELF,
    )
    return int(query.distinct().count())


@compiled
def _persons_of(owner_id: UUID) -> "ModelSelect[Person]":
    return Person.select().where(Person.owner_id == owner_id, Person.erased_at.is_null())


@compiled
def _some_documents_of(owner_id: UUID, limit: int) -> "ModelSelect[Document]":
    return Document.select().where(Document.owner_id == owner_id).limit(limit)


@compiled
def _scans_of(owner_id: UUID) -> "ModelSelect[Scan]":
    return Scan.select().where(Scan.owner_id == owner_id, Scan.state == ScanState.ATTACHED)


@compiled
def _active_hashes_of(owner_id: UUID) -> "ModelSelect[Document]":
    return Document.select(
        Document.id, Document.person_id, Document.key_version, Document.fingerprint
    ).where(Document.owner_id == owner_id, Document.status == Status.ACTIVE)
