"""Every row that is about a data subject: an account, or a person, document or template in it.

Nothing is assumed to be readable, so a subject with a damaged record can still be erased.
"""

import re
from functools import cached_property
from uuid import UUID

from contracts.errors import ProfileNotFound, RecordUnreadable
from contracts.subject import Target
from models.account import lock_account
from models.document import Document
from models.messaging.command import CommandRow
from models.messaging.dead_letter import DeadLetter
from models.orm.base import find
from models.orm.catalog import Rows, load_account, sealed_tables
from models.orm.declaration import About
from models.orm.sealed import Sealed
from models.person import Person
from models.privacy.audit import Audit
from models.privacy.erasure_record import ErasureRecord
from models.profile import Profile
from models.template import Template
from models.verification import Verification

_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Subject:
    """Takes the account lock. `rows` has an entry for every sealed table.

    Only a target that `is_sure` may be unknown here: it is newer than a restored database.
    """

    def __init__(self, target: Target, *, is_sure: bool = False) -> None:
        user_id, person_id = target.owner_user_id, target.person_id
        lock_account(user_id)
        rows = load_account(user_id, sealed_tables(Sealed))
        if not rows[Profile]:
            # A user may be known only from dead letters. Any other unknown id is a typing error.
            if not (rows[DeadLetter] or is_sure):
                raise ProfileNotFound
            rows[Profile] = [Profile(id=user_id)]
        self._is_sure = is_sure
        self.profile = rows.of(Profile)[0]
        self.person_id, self.record_id = person_id, target.record_id
        self.other_person_ids: set[UUID] = set()
        if person_id:
            self.other_person_ids = {person.id for person in rows[Person]} - {person_id}
        if not is_sure:
            _require_known(target, rows)
        self.account_rows = rows
        self.rows = self._narrowed(rows) if person_id or self.record_id else rows

    @property
    def is_erased(self) -> bool:
        rows = self.rows[Person] if self.person_id else [self.profile]
        return any(row.is_erased for row in rows)

    @cached_property
    def audit(self) -> list[Audit]:
        query = Audit.select().where(Audit.owner_id == self.profile.id).order_by(Audit.id)
        if not (part_id := self.person_id or self.record_id):
            return list(query)
        ids = {part_id, *(request.id for request in self.rows[Verification])}
        return [record for record in query if ids.intersection(record.record_ids)]

    def mentions_others(self, row: Sealed) -> bool:
        return row.declared.about is About.MENTIONED and bool(_ids_in(row) & self.other_person_ids)

    def _narrowed(self, account: Rows) -> Rows:
        own = Rows({table: [] for table in account})
        person = next((each for each in account.of(Person) if each.id == self.person_id), None)
        for table, rows in account.items():
            if self.record_id:
                own[table] = [row for row in rows if row.is_part_of(self.record_id)]
            elif person and table.declared.about is About.PERSON:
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
            if table.declared.about is About.MENTIONED and (own_ids or template_ids):
                own[table] = list(filter(may_mention, rows))
        if not any(own[table] for table in (Person, Document, Template)) and self._is_sure:
            # It is newer than a restored database, where a parked command may make it again.
            own[CommandRow] = [row for row in account.of(CommandRow) if row.is_parked]
        return own


def _require_known(target: Target, rows: Rows) -> None:
    """An erased document or template has no row, but its erasure may be repeated."""
    erased = {each.record_id for each in rows.of(ErasureRecord)}
    named = {Person: target.person_id, Document: target.document_id, Template: target.template_id}
    for table, record_id in named.items():
        if record_id and (table is Person or record_id not in erased):
            find(rows[table], record_id)


def _ids_in(row: Sealed) -> set[UUID]:
    text = b" ".join(row.plaintexts().values()).decode()
    return {UUID(found) for found in _ID.findall(text)}
