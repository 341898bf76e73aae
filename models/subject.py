"""Every row that is about a data subject: a whole account, or one person in it.

Nothing is assumed to be readable, so a subject with a damaged record can still be erased.
"""

from functools import cached_property
from typing import TypeVar
from uuid import UUID

from contracts.errors import RecordUnreadable
from infra.keys import Keys
from models.audit import Audit
from models.base import find
from models.command import CommandRow
from models.dead_letter import DeadLetter
from models.document import Document
from models.person import Person
from models.profile import Profile
from models.scan import Scan
from models.sealed import MasterSealed, UnderMaster
from models.template import Template
from models.verification import Verification

U = TypeVar("U", bound=UnderMaster)


class Subject:
    def __init__(self, keys: Keys, profile: Profile, person_id: UUID | None) -> None:
        profile.keys = self._keys = keys
        self.profile = profile
        self.person_id = person_id
        persons = self._with_keys(list(Person.select().where(Person.owner_id == profile.id)))
        self.persons = [find(persons, person_id)] if person_id else persons
        self._person_ids = [person.id for person in self.persons]

    @property
    def is_erased(self) -> bool:
        return bool((self.persons[0] if self.person_id else self.profile).erased_at)

    @cached_property
    def documents(self) -> list[Document]:
        return [document for person in self.persons for document in person.documents]

    @cached_property
    def scans(self) -> list[Scan]:
        scans = list(Scan.select().where(Scan.owner_id == self.profile.id))
        return [
            scan
            for person in self.persons
            for scan in person.holding(each for each in scans if each.person_id == person.id)
        ]

    @cached_property
    def templates(self) -> list[Template]:
        query = Template.select().where(
            Template.owner_id == self.profile.id, Template.person_id.in_(self._person_ids)
        )
        return self.profile.holding(query)

    @cached_property
    def requests(self) -> list[Verification]:
        """A draft names no person yet: it is about the active `Self`."""
        has_drafts = not self.person_id or (self.persons[0].is_self and self.persons[0].is_active)
        query = Verification.select().where(Verification.owner_id == self.profile.id)
        return [
            request
            for request in self._with_keys(list(query))
            if (request.person_id in self._person_ids if request.person_id else has_drafts)
        ]

    @cached_property
    def commands(self) -> list[CommandRow]:
        query = CommandRow.select().where(
            CommandRow.owner_id == self.profile.id, CommandRow.content.is_null(False)
        )
        rows = self._with_keys(list(query))
        if not self.person_id:
            return rows
        ids = [self.person_id, *(each.id for each in (*self.templates, *self.requests))]
        return [row for row in rows if _may_mention(row, ids)]

    @cached_property
    def dead_letters(self) -> list[DeadLetter]:
        """Identity's events are about the account, not about one of its persons."""
        if self.person_id:
            return []
        return self._with_keys(
            list(DeadLetter.select().where(DeadLetter.owner_id == self.profile.id))
        )

    @cached_property
    def audit(self) -> list[Audit]:
        query = Audit.select().where(Audit.owner_id == self.profile.id).order_by(Audit.id)
        if not self.person_id:
            return list(query)
        ids = {self.person_id, *(request.id for request in self.requests)}
        return [record for record in query if ids.intersection(record.record_ids)]

    def _with_keys(self, rows: list[U]) -> list[U]:
        for row in rows:
            row.keys = self._keys
        return sorted(rows, key=lambda row: row.created_at)


def _may_mention(row: MasterSealed, ids: list[UUID]) -> bool:
    try:
        text = b"".join(row.decrypted().values())
    except RecordUnreadable:
        return True
    return any(str(each).encode() in text for each in ids)
