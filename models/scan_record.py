"""A scan as links, jobs and exports reach it: by its ids, past the account's guards."""

from datetime import datetime, timedelta
from uuid import UUID

from msgspec.structs import replace
from peewee import ModelSelect

from contracts.errors import RecordNotFound
from contracts.kit.clock import now
from contracts.scan import StoredFile
from models.account import lock_account
from models.orm.statements import compiled
from models.person import Person
from models.scan import Backlog, Scan, ScanState
from models.verification import UNDER_REVIEW, Verification


class ScanRecord:
    """Lives for one transaction."""

    def __init__(self, owner_id: UUID, file_id: UUID) -> None:
        found = _scan(owner_id, file_id)
        if not found:
            raise RecordNotFound
        self.row = found[0]
        self.row.holder = next(iter(_person(owner_id, self.row.person_id)), None)

    @classmethod
    def locked(cls, owner_id: UUID, file_id: UUID) -> "ScanRecord":
        lock_account(owner_id)
        return cls(owner_id, file_id)

    @property
    def scan(self) -> Scan:
        """The row, while it is not erased."""
        if self.row.is_erased or self.row.state is ScanState.DELETED:
            raise RecordNotFound
        return self.row

    def file(self) -> StoredFile:
        """After an erasure, only a request that was kept still has the key."""
        if not self.row.is_erased:
            return self.row.file
        for request in self._requests():
            key = request.evidence.scan_keys.get(self.row.id)
            return StoredFile(self.row.owner_id, self.row.id, key)
        raise RecordNotFound

    def give_key(self, key: bytes) -> None:
        """Make an old file's encrypted copy the one that counts, unless another came first."""
        scan = self.row
        if self.file().key:
            return
        if not scan.is_erased:
            scan.amend(key=key)
        for request in self._requests():
            keys = request.evidence.scan_keys | {scan.id: key}
            request.write(Verification.sealed_evidence, replace(request.evidence, scan_keys=keys))
            request.update_later()

    def _requests(self) -> list[Verification]:
        """Those that show it."""
        if not self.row.is_evidence:
            return []
        submitted = Verification.select().where(
            Verification.owner_id == self.row.owner_id,
            Verification.person_id == self.row.person_id,
            Verification.sealed_evidence.is_null(False),
        )
        return [each for each in submitted if self.row.id in each.evidence.file_ids]


def claim_drawing(file_id: UUID, lease: timedelta) -> bool:
    """It only saves work: two drawings of one file do no harm."""
    is_free = Scan.busy_until.is_null() | (Scan.busy_until <= now())
    return bool(Scan.update(busy_until=now() + lease).where(Scan.id == file_id, is_free).execute())


def keep_busy(file_id: UUID, lease: timedelta) -> None:
    Scan.update(busy_until=now() + lease).where(Scan.id == file_id).execute()


def next_in_backlog(untried_since: datetime, limit: int, but: list[object]) -> list[Scan]:
    """What reviewers wait for comes first. Then all is encrypted, before the rest is drawn."""
    untried = Scan.busy_until.is_null() | (Scan.busy_until < untried_since)
    old = (
        Scan.select().where(Scan.backlog.is_null(False), untried, Scan.id.not_in(but)).limit(limit)
    )
    applicants = Verification.select(Verification.owner_id).where(
        Verification.status.in_(UNDER_REVIEW)
    )
    return (
        list(old.where(Scan.owner_id.in_(applicants), Scan.is_evidence).order_by(Scan.created_at))
        or list(old.where(Scan.backlog == Backlog.ENCRYPT))
        or list(old)
    )


@compiled
def _scan(owner_id: UUID, file_id: UUID) -> "ModelSelect[Scan]":
    return Scan.select().where(Scan.id == file_id, Scan.owner_id == owner_id)


@compiled
def _person(owner_id: UUID, person_id: UUID) -> "ModelSelect[Person]":
    return Person.select().where(Person.id == person_id, Person.owner_id == owner_id)
