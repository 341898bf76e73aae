"""What a reviewer should know of a request beyond its own data."""

from datetime import date

from contracts.errors import RecordUnreadable
from contracts.kit.clock import today
from contracts.review import ReviewedDocument, ReviewWarning, WarningCode
from contracts.verification import RejectionCode, RequestStatus
from models.account import Account
from models.evidence import Evidence
from models.profile import FullName
from models.verification import Verification

ADULT_AGE = 18


def review_warnings(
    account: Account,
    request: Verification,
    earlier: list[Verification],
    documents: list[ReviewedDocument],
) -> list[ReviewWarning]:
    """`earlier` are the decided requests before it, newest first."""
    evidence = request.evidence
    codes = [each.rejection_code for each in earlier]
    of_account = {
        WarningCode.EARLIER_FRAUD: RejectionCode.SUSPECTED_FRAUD in codes,
        WarningCode.ACCOUNT_BLOCKED: not account.profile.is_active,
        WarningCode.NAME_DIFFERS: _differs(evidence.person, account.profile.decrypted),
        WarningCode.UNCHANGED: _repeats_rejected(account, evidence, earlier),
        WarningCode.MINOR: _is_minor(evidence.person.birth_date),
    }
    warnings = [ReviewWarning(code) for code, applies in of_account.items() if applies]
    holder = account.kyc.holder_of(request)
    for frozen, shown in zip(evidence.documents, documents, strict=True):
        of_document = {
            WarningCode.DOCUMENT_EXPIRED: evidence.has_lapsed(frozen, holder),
            WarningCode.EXPIRY_UNKNOWN: shown.is_expired is None,
            WarningCode.HELD_BY_OTHERS: shown.other_accounts > 0,
        }
        warnings += [ReviewWarning(code, shown.id) for code, so in of_document.items() if so]
    return warnings


def _differs(applied: FullName, accounts: FullName) -> bool:
    """A part that identity does not hold, letter case and ё for е make no other person."""

    def loosely(name: FullName) -> list[str]:
        return [part.casefold().replace("ё", "е") for part in name.spelling]

    parts = zip(loosely(applied), loosely(accounts), strict=True)
    return any(known and known != given for given, known in parts)


def _repeats_rejected(account: Account, evidence: Evidence, earlier: list[Verification]) -> bool:
    rejected = next((each for each in earlier if each.status is RequestStatus.REJECTED), None)
    if rejected is None or rejected.is_erased or rejected.person_id != evidence.person_id:
        return False
    try:
        return _content(account.kyc.get(rejected.id).evidence) == _content(evidence)
    except RecordUnreadable:  # the history still shows the rejection
        return False


def _content(evidence: Evidence) -> object:
    person = evidence.person
    documents = {each.id: (each.disclosed(None), each.scans) for each in evidence.documents}
    return person.spelling, person.birth_date, person.citizenship, documents


def _is_minor(born: date | None) -> bool:
    day = today()
    return born is not None and (born.year + ADULT_AGE, born.month, born.day) > day.timetuple()[:3]
