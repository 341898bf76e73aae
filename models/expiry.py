"""Finding the accounts in which a date has come. The dates are encrypted, so all are read."""

from collections import defaultdict
from dataclasses import dataclass, field
from uuid import UUID

from contracts.errors import RecordUnreadable
from contracts.kit.values import Status
from contracts.profile import VerificationStatus
from models.document import Document
from models.person import Person
from models.profile import Profile

_WITH_DOCUMENTS = (
    (Person.status == Status.ACTIVE) & (Person.documents_count > 0) & Person.erased_at.is_null()
)


@dataclass
class Survey:
    persons: list[Person]
    due_accounts: set[UUID] = field(default_factory=set)
    unreadable_persons: list[UUID] = field(default_factory=list)


def count_persons() -> int:
    return int(Person.select().where(_WITH_DOCUMENTS).count())


def next_person(after: UUID) -> Person:
    """Only the ids of the one that a survey would begin with."""
    query = Person.select(Person.id, Person.owner_id).where(_WITH_DOCUMENTS, Person.id > after)
    return query.order_by(Person.id).get()


def survey(after: UUID, limit: int) -> Survey:
    """Look at the next persons by id, without locks. Whoever acts on it must look again."""
    query = Person.select().where(_WITH_DOCUMENTS, Person.id > after)
    found = Survey(list(query.order_by(Person.id).limit(limit)))
    owners = [person.owner_id for person in found.persons]
    verified = Profile.select(Profile.id).where(
        Profile.id.in_(owners), Profile.verification_status == VerificationStatus.VERIFIED
    )
    verified_ids = {profile.id for profile in verified}
    documents = defaultdict(list)
    theirs = Document.person_id.in_([person.id for person in found.persons])
    for document in Document.select().where(Document.owner_id.in_(owners), theirs):
        documents[document.person_id].append(document)

    for person in found.persons:
        person.documents = person.holding(documents[person.id])
        try:
            if person.due_reminders() or (
                person.owner_id in verified_ids and _has_lapsed_document(person)
            ):
                found.due_accounts.add(person.owner_id)
        except RecordUnreadable:
            found.unreadable_persons.append(person.id)
            if person.owner_id in verified_ids:  # the request has its own copy of the dates
                found.due_accounts.add(person.owner_id)
        del person.documents  # they refer back to it, and would pile up until a full collection
    return found


def _has_lapsed_document(person: Person) -> bool:
    born = person.decrypted.birth_date
    return any(each.has_lapsed(each.decrypted, born) for each in person.active_documents)
