"""Telling consumers how the records that a restore took back stand now.

Lost audit records say where to look. Only what takes trust away is done again.
"""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from uuid import UUID

from contracts.access import Author
from contracts.errors import ConsentWithdrawn, RecordUnreadable
from contracts.events import PersonUpserted, VerificationCompleted
from contracts.kit.clock import now
from contracts.kit.values import Status
from contracts.ledger import Entry
from contracts.person import CREATE_PERSON, GIVINGS, WITHDRAWALS, Relation
from contracts.verification import SUBMIT_REQUEST, RequestStatus
from models.account import Account, Switches, locked_profile
from models.kyc import BAR, OUTDATE
from models.ledger.finality import bar_again
from models.messaging.identity import SYNC_USER
from models.messaging.outbox import Outbox
from models.messaging.parking import parked_as
from models.orm.base import version_floor
from models.orm.statements import rows_with
from models.person import Person
from models.privacy.audit import Audit
from models.scan import Scan
from models.verification import Verification

CATCH_UP = "catchUp"
WITHDRAWING = tuple(command.name for command in WITHDRAWALS)


@dataclass
class Setback:
    """What one account's lost records name. `persons` and `requests` have been published."""

    owner_id: UUID
    named: set[UUID] = field(default_factory=set)
    persons: dict[UUID, Relation] = field(default_factory=dict)
    requests: set[UUID] = field(default_factory=set)
    outdated: set[UUID] = field(default_factory=set)
    withdrawn: dict[UUID, list[Entry]] = field(default_factory=dict)
    barred: list[Entry] = field(default_factory=list)
    follows_identity: bool = False

    def note(self, lost: Entry) -> None:
        persons = {UUID(each[-36:]): Relation(each[:-37]) for each in lost.new_persons}
        if lost.action == CREATE_PERSON.name and not persons:  # release 0.1.0 named no relation
            persons = dict.fromkeys(lost.record_ids, Relation.OTHER)
        self.persons |= persons
        self.named.update(lost.record_ids, persons)
        self.follows_identity |= lost.action == SYNC_USER
        if lost.action in (SUBMIT_REQUEST.name, CATCH_UP):
            self.requests.update(set(lost.record_ids) - set(persons))
        if lost.action == OUTDATE:
            self.outdated.update(lost.record_ids)
        if lost.action == BAR:
            self.barred.append(lost)
        if lost.action in WITHDRAWING:
            for person_id in lost.record_ids:
                self.withdrawn.setdefault(person_id, []).append(lost)

    def publish(self, switches: Switches, author: Author) -> None:
        """It may be repeated: a record whose version is of this epoch has been published."""
        profile = locked_profile(self.owner_id)
        persons, requests = self._publish_persons(author), set()
        if profile and self.withdrawn:
            self._withdraw_again(Account(switches, profile, author))
        if profile and not profile.is_erased:
            for lost in self.barred:
                requests.update(bar_again(Account(switches, profile, author), lost))
        absent = set(self.requests)
        for request in rows_with(Verification, "owner_id", self.owner_id):
            absent.discard(request.id)
            if profile and self._is_due(request):
                kyc = Account(switches, profile, author).kyc
                kyc.publish_again(request, is_outdated=request.id in self.outdated)
                requests.add(request.id)
        for request_id in absent:
            end = RequestStatus.REVOKED, None, now(), version_floor()
            Outbox.add(VerificationCompleted(request_id, self.owner_id, *end), author)
        Scan.reprieve(self.owner_id, self.named)
        # If another backup is restored next, these are what must be published once more.
        if ids := [*persons, *requests, *absent]:
            Audit.add(CATCH_UP, author, self.owner_id, ids, new_persons=persons.items())

    def takes_trust_away(self) -> bool:
        """Whether it is about consent or KYC. Otherwise it only tells consumers of persons."""
        named = Verification.select().where(Verification.id.in_(list(self.named)))
        return bool(self.withdrawn or self.barred or self.requests or named.exists())

    def _publish_persons(self, author: Author) -> dict[UUID, Relation]:
        published, absent = {}, dict(self.persons)
        for person in rows_with(Person, "owner_id", self.owner_id):
            absent.pop(person.id, None)
            is_named = person.id in self.named or (person.is_self and self.follows_identity)
            if is_named and person.version < version_floor():
                person.store(author)
                published[person.id] = person.relation
        for person_id, relation in absent.items():
            end = relation, Status.ARCHIVED, 0, version_floor()
            Outbox.add(PersonUpserted(person_id, self.owner_id, *end), author)
        return published | absent

    def _withdraw_again(self, account: Account) -> None:
        """A consent that was given anew since is lost with the rest, so this fails closed."""
        for row, given in parked_as(GIVINGS, self.owner_id):
            if given.person_id in self.withdrawn:  # it came before the withdrawal
                row.fail_unread(ConsentWithdrawn([given.person_id]))
        for person in account.persons.all:
            # Each of them, since care's outranks the owner's.
            for lost in self.withdrawn.get(person.id, ()):
                with suppress(RecordUnreadable):  # then no snapshot can hold them either
                    account.consents.record_withdrawal(person, lost.at, lost.actor_role)

    def _is_due(self, request: Verification) -> bool:
        if request.id in self.outdated and request.is_live:
            return True
        told = self.named if request.submitted_at else self.requests
        return request.id in told and request.version < version_floor()


def setbacks(lost: Iterable[Entry]) -> list[Setback]:
    """A reading changed nothing."""
    by_owner: dict[UUID, list[Entry]] = defaultdict(list)
    for entry in lost:
        if entry.owner_id and not entry.discloses:
            by_owner[entry.owner_id].append(entry)
    found = [Setback(owner_id) for owner_id in by_owner]
    for setback in found:
        for entry in by_owner[setback.owner_id]:
            setback.note(entry)
    return found
