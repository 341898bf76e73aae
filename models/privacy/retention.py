"""The end of the KYC requests that an erasure kept."""

from datetime import datetime
from uuid import UUID

from contracts.access import Author
from contracts.errors import RecordUnreadable
from models.account import lock_account
from models.orm.statements import rows_with
from models.privacy.audit import Audit
from models.privacy.erasure_record import ErasureDetails, ErasureRecord
from models.scan import Scan
from models.verification import Verification


def keeping_since(before: datetime) -> list[ErasureRecord]:
    """Without their contents."""
    query = ErasureRecord.select(ErasureRecord.id, ErasureRecord.owner_id)
    return list(query.where(ErasureRecord.keeps_kyc, ErasureRecord.created_at <= before))


def end_retention(listed: ErasureRecord, before: datetime, author: Author) -> None:
    """It goes by what is encrypted: anyone who can write to the database can change a date."""
    lock_account(listed.owner_id)
    record = ErasureRecord.get_by_id(listed.id)
    details = record.decrypted
    if not isinstance(details, ErasureDetails) or details.tombstone.erased_at > before:
        return
    requests = rows_with(Verification, "owner_id", record.owner_id)
    if ended := [each for each in requests if each.id in details.kept and not each.is_erased]:
        Verification.erase(ended, author)
        release_scans(record.owner_id)
        Audit.add("endKycRetention", author, record.owner_id, [each.id for each in ended])
    record.keeps_kyc = False
    record.update_later()


def release_scans(owner_id: UUID) -> None:
    """Leave to the clean-up the files that only erased requests showed."""
    requests = [
        each for each in rows_with(Verification, "owner_id", owner_id) if not each.is_erased
    ]
    for scan in Scan.select().where(Scan.owner_id == owner_id, Scan.is_evidence):
        if not any(_shows(request, scan) for request in requests):
            scan.release()


def _shows(request: Verification, scan: Scan) -> bool:
    try:
        return request.person_id == scan.person_id and scan.id in request.evidence.file_ids
    except RecordUnreadable:
        return True
