"""How much of the storage one account's scans may take."""

from uuid import UUID

from peewee import ModelSelect

from contracts.errors import RecordUnreadable, ScanQuotaReached
from contracts.scan_file import MAX_SCAN_BYTES
from models.orm.statements import compiled
from models.person import Person
from models.scan import Scan, ScanState

MIB = 1024 * 1024
# About a drawn photograph. Each file counts as a page at least, which also bounds their number.
PAGE_BYTES = 4 * MIB


def require_within_quota(owner_id: UUID, quota_mib: int) -> None:
    """A file counts from its upload link until it is deleted. It needs the account's lock."""
    scans, persons = _undeleted(owner_id), {each.id: each for each in _holders(owner_id)}
    for scan in scans:
        scan.holder = persons.get(scan.person_id)
    if sum(map(_weight, scans)) > quota_mib * MIB:
        raise ScanQuotaReached(quota_mib)


def _weight(scan: Scan) -> int:
    try:
        return scan.decrypted.size + PAGE_BYTES * max(1, len(scan.decrypted.pages))
    except RecordUnreadable:  # one damaged row must not stop the account's uploads
        return MAX_SCAN_BYTES + PAGE_BYTES


@compiled
def _undeleted(owner_id: UUID) -> "ModelSelect[Scan]":
    is_stored = Scan.state != ScanState.DELETED, Scan.details.is_null(False)
    needed = Scan.id, Scan.owner_id, Scan.person_id, Scan.details
    return Scan.select(*needed).where(Scan.owner_id == owner_id, *is_stored)


@compiled
def _holders(owner_id: UUID) -> "ModelSelect[Person]":
    needed = Person.id, Person.owner_id, Person.key_version, Person.wrapped_key
    return Person.select(*needed).where(Person.owner_id == owner_id)
