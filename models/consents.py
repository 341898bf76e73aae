"""The consents of an account's persons. A history only grows."""

from collections.abc import Iterable
from uuid import UUID

from msgspec.structs import replace

from contracts.access import Author
from contracts.consent import Consent, ConsentStatus
from contracts.errors import ConsentWithdrawn
from contracts.kit.clock import now
from contracts.person import NewConsent
from models.household import Household
from models.orm.base import require_room
from models.person import Person

MAX_CONSENTS = 50


class Consents:
    def __init__(self, persons: Household, author: Author) -> None:
        self._persons = persons
        self._author = author

    def give(self, new: NewConsent) -> Person:
        person = self._persons.get(new.person_id)
        person.require_version(self._author)
        person.require_active()
        last = person.decrypted.consent
        if (last.given_by, last.text_url) != (new.given_by, new.text_url):
            require_room("consents", person.decrypted.consents, MAX_CONSENTS)
            given = ConsentStatus.GIVEN, now(), self._author.role, new.given_by, new.text_url
            self._append(person, Consent(*given))
        return person

    def withdraw(self, person_id: UUID) -> Person:
        """No limit, review or archiving stands in its way, and nothing need have been given."""
        person = self._persons.get(person_id)
        person.require_version(self._author)
        if not person.decrypted.has_withdrawn:
            withdrawn = ConsentStatus.WITHDRAWN, now(), self._author.role, None, None
            self._append(person, Consent(*withdrawn))
        return person

    def refuse_withdrawn(self, person_ids: Iterable[UUID]) -> None:
        if ids := [each for each in person_ids if self._persons.get(each).decrypted.has_withdrawn]:
            raise ConsentWithdrawn(ids)

    def _append(self, person: Person, step: Consent) -> None:
        person.fill(replace(person.decrypted, consents=(*person.decrypted.consents, step)))
        person.store(self._author)
