"""Every row that is about a data subject: a whole account, or one person in it.

Nothing is assumed to be readable, so a subject with a damaged record can still be erased.
"""

import re
from functools import cached_property
from uuid import UUID

from contracts.errors import ProfileNotFound, RecordUnreadable
from models.account import lock_account
from models.messaging.dead_letter import DeadLetter
from models.orm.base import find
from models.orm.catalog import Rows, load_account, sealed_tables
from models.orm.declaration import About
from models.orm.sealed import Sealed
from models.person import Person
from models.privacy.audit import Audit
from models.profile import Profile
from models.template import Template
from models.verification import Verification

_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Subject:
    """Takes the account lock. `rows` has an entry for every sealed table."""

    def __init__(self, user_id: UUID, person_id: UUID | None) -> None:
        lock_account(user_id)
        rows = load_account(user_id, sealed_tables(Sealed))
        if not rows[Profile]:
            # A user may be known only from dead letters. Any other unknown id is a typing error.
            if not rows[DeadLetter]:
                raise ProfileNotFound
            rows[Profile] = [Profile(id=user_id)]
        self.profile = rows.of(Profile)[0]
        self.person_id = person_id
        self.other_person_ids: set[UUID] = set()
        if person_id:
            self.other_person_ids = {person.id for person in rows[Person]} - {person_id}
            rows = self._narrowed(rows, find(rows.of(Person), person_id))
        self.rows = rows

    @property
    def is_erased(self) -> bool:
        return (self.rows[Person][0] if self.person_id else self.profile).is_erased

    @cached_property
    def audit(self) -> list[Audit]:
        query = Audit.select().where(Audit.owner_id == self.profile.id).order_by(Audit.id)
        if not self.person_id:
            return list(query)
        ids = {self.person_id, *(request.id for request in self.rows[Verification])}
        return [record for record in query if ids.intersection(record.record_ids)]

    def mentions_others(self, row: Sealed) -> bool:
        return row.declared.about is About.MENTIONED and bool(_ids_in(row) & self.other_person_ids)

    def _narrowed(self, account: Rows, person: Person) -> Rows:
        own = Rows({table: [] for table in account})
        for table, rows in account.items():
            if table.declared.about is About.PERSON:
                own[table] = [row for row in rows if row.is_about(person)]
        # A document's or an upload's outcome does not name its person, only itself.
        template_ids = {row.id for row in own[Template]}
        own_ids = {row.id for row in own.of_kind(Sealed)} - template_ids

        def may_mention(row: Sealed) -> bool:
            try:
                named = _ids_in(row)
            except RecordUnreadable:  # it may be about anybody in the account
                return True
            # A template can pass from one person to another, and the old commands stay the first's.
            by_template = named & template_ids and not named & self.other_person_ids
            return bool(named & own_ids or by_template)

        for table, rows in account.items():
            if table.declared.about is About.MENTIONED:
                own[table] = list(filter(may_mention, rows))
        return own


def _ids_in(row: Sealed) -> set[UUID]:
    text = b" ".join(row.plaintexts().values()).decode()
    return {UUID(found) for found in _ID.findall(text)}
