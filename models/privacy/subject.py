"""Every row that is about a data subject: a whole account, or one person in it.

Nothing is assumed to be readable, so a subject with a damaged record can still be erased.
"""

import re
from functools import cached_property
from typing import Self, TypeVar
from uuid import UUID

from contracts.errors import ProfileNotFound, RecordUnreadable
from models.account import lock_account
from models.document import Document
from models.messaging.command import CommandRow
from models.messaging.dead_letter import DeadLetter
from models.orm.base import find
from models.orm.sealed import UnderMaster
from models.person import Person
from models.privacy.audit import Audit
from models.profile import Profile
from models.scan import Scan
from models.template import Template
from models.verification import Verification

U = TypeVar("U", bound=UnderMaster)

_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Subject:
    def __init__(self, profile: Profile, person_id: UUID | None) -> None:
        self.profile = profile
        self.person_id = person_id
        persons = _oldest_first(list(Person.select().where(Person.owner_id == profile.id)))
        self.persons = [find(persons, person_id)] if person_id else persons
        self._person_ids = [person.id for person in self.persons]
        self.other_person_ids = {person.id for person in persons} - set(self._person_ids)

    @classmethod
    def open(cls, user_id: UUID, person_id: UUID | None) -> Self:
        """Take the account lock, and find the subject."""
        lock_account(user_id)
        profile = Profile.find(user_id)
        if profile is None:
            # A user may be known only from dead letters. Any other unknown id is a typing error.
            if not DeadLetter.select().where(DeadLetter.owner_id == user_id).exists():
                raise ProfileNotFound
            profile = Profile(id=user_id)
        return cls(profile, person_id)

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
            for request in _oldest_first(list(query))
            if (request.person_id in self._person_ids if request.person_id else has_drafts)
        ]

    @cached_property
    def commands(self) -> list[CommandRow]:
        """With the damaged ones, which may be about anybody in the account."""
        query = CommandRow.select().where(
            CommandRow.owner_id == self.profile.id, CommandRow.content.is_null(False)
        )
        rows = _oldest_first(list(query))
        return [row for row in rows if self._may_be_in(row)] if self.person_id else rows

    @cached_property
    def dead_letters(self) -> list[DeadLetter]:
        """Identity's events are about the account, not about one of its persons."""
        if self.person_id:
            return []
        return _oldest_first(
            list(DeadLetter.select().where(DeadLetter.owner_id == self.profile.id))
        )

    @cached_property
    def audit(self) -> list[Audit]:
        query = Audit.select().where(Audit.owner_id == self.profile.id).order_by(Audit.id)
        if not self.person_id:
            return list(query)
        ids = {self.person_id, *(request.id for request in self.requests)}
        return [record for record in query if ids.intersection(record.record_ids)]

    @cached_property
    def _own_ids(self) -> set[UUID]:
        """A document's or an upload's outcome does not name its person, only itself."""
        return {row.id for row in (*self.persons, *self.documents, *self.scans, *self.requests)}

    def _may_be_in(self, command: CommandRow) -> bool:
        try:
            named = ids_in(command)
        except RecordUnreadable:
            return True
        if named & self._own_ids:
            return True
        # A template can pass from one person to another, and the old commands stay the first's.
        names_template = any(template.id in named for template in self.templates)
        return names_template and not named & self.other_person_ids


def ids_in(command: CommandRow) -> set[UUID]:
    """Every id in the command's request or outcome."""
    text = b" ".join(command.plaintexts().values()).decode()
    return {UUID(found) for found in _ID.findall(text)}


def _oldest_first(rows: list[U]) -> list[U]:
    return sorted(rows, key=lambda row: row.created_at)
