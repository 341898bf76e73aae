"""Snapshots for the CRM, which call verified only what a reviewer saw in that form."""

from uuid import UUID

import msgspec
from msgspec.structs import asdict, replace

from contracts.document_types import DOCUMENT_TYPES
from contracts.person import Relation
from contracts.profile import VerificationStatus
from contracts.snapshot import RequisiteSnapshot, SnapshotDocument, SnapshotPerson, Unvouched
from models.account import Account


def issue_snapshot(account: Account, template_id: UUID) -> RequisiteSnapshot:
    plain = replace(
        account.requisites.disclose(template_id), verification_status=account.kyc.status
    )
    if _claims_approval(plain):
        account.kyc.follow_calendar()  # a deal does not wait for the daily job
        plain = replace(plain, verification_status=account.profile.verification_status)
    return _vouched(account, plain)


def read_snapshot(account: Account, stored: str) -> RequisiteSnapshot:
    """One that was kept for its idempotency key. Schema 5 kept them unvouched."""
    try:
        return msgspec.json.decode(stored, type=RequisiteSnapshot)
    except msgspec.ValidationError:
        return _vouched(account, msgspec.json.decode(stored, type=Unvouched))


def _vouched(account: Account, plain: Unvouched) -> RequisiteSnapshot:
    approval = account.kyc.approval if _claims_approval(plain) else None
    seen = approval.evidence if approval and approval.evidence.shows_person(plain.person) else None
    person = SnapshotPerson(**asdict(plain.person), is_verified=seen is not None)
    documents = [
        SnapshotDocument(**asdict(each), is_verified=bool(seen and seen.shows_document(each)))
        for each in plain.documents
    ]
    passports = [each for each in documents if DOCUMENT_TYPES[each.type].is_passport]
    is_whole = person.is_verified and all(passport.is_verified for passport in passports)
    parts = asdict(plain)
    parts.update(person=person, documents=documents)
    if person.relation is not Relation.SELF or (_claims_approval(plain) and not is_whole):
        parts.update(verification_status=VerificationStatus.NOT_VERIFIED)
    return RequisiteSnapshot(**parts, owner_verification_status=plain.verification_status)


def _claims_approval(plain: Unvouched) -> bool:
    is_verified = plain.verification_status is VerificationStatus.VERIFIED
    return is_verified and plain.person.relation is Relation.SELF
