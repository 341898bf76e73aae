from uuid import UUID

from msgspec.structs import asdict, astuple, replace

from contracts.access import Guard, Permission
from contracts.errors import Erased, RecordUnreadable, ReviewNotAssigned
from contracts.kit.values import Page
from contracts.review import (
    ANNUL_REQUEST,
    APPROVE_REQUEST,
    REJECT_REQUEST,
    RELEASE_REQUEST,
    TAKE_REQUEST,
    Applicant,
    DecidedRequest,
    LinkedScan,
    QueueQuery,
    RequestState,
    ReviewedDocument,
    ReviewSnapshot,
    ReviewView,
    Search,
)
from contracts.scan import LinkView
from contracts.scan_file import Flaw
from infra.links import Download, Links, link_expiry
from infra.storage.scans import ORIGINAL
from models.account import Account
from models.evidence import Evidence, FrozenDocument
from models.household import count_other_holders
from models.kyc_history import past_remarks
from models.orm.base import find
from models.review_changes import changes_since
from models.review_queue import find_request, find_requests
from models.review_views import decided_view, review_view
from models.review_warnings import review_warnings
from models.scan import Scan
from models.verification import NO_REMARKS, Verification
from web.paths import ADMIN
from web.pipeline import reading
from web.pipeline.declare import audited, command, query, the_caller
from web.pipeline.route import Call
from web.scan import link_to

QUEUE = f"{ADMIN}/verification-requests"
REQUEST = QUEUE + "/{requestId}"
REVIEW, SUPERVISE = Permission.VERIFICATION_REVIEW, Permission.VERIFICATION_SUPERVISE


def list_verification_queue(call: Call) -> Page[ReviewView]:
    """Requests that wait, oldest first; with `assignee=me`, my claims; or those that I look for."""
    requests, following = find_requests(Search(**call.values), the_caller(call))
    return Page([_state(call, request) for request in requests], following)


def get_verification_request(call: Call, request_id: UUID) -> RequestState:
    """Who holds a request, or who decided it and when. It has no personal data."""
    request = find_request(request_id)
    return RequestState(**asdict(_state(call, request)), is_erased=request.is_about_erased)


def view_verification_snapshot(call: Call, account: Account, request_id: UUID) -> ReviewSnapshot:
    """The frozen data of my claim or, for a supervisor, of any decided request. Audited."""
    request = account.kyc.get(request_id)
    evidence = _evidence(call, request)
    account.shown_ids += [request.id, evidence.person_id, *request.document_ids]
    rows = Scan.select().where(Scan.owner_id == account.id, Scan.id.in_(evidence.file_ids))
    scans = account.kyc.holder_of(request).holding(rows)
    documents = [_reviewed(call, account.id, evidence, each, scans) for each in evidence.documents]
    earlier, named = account.kyc.history().decided_before(request), account.profile.decrypted
    account.shown_ids += [each.id for each in earlier]
    changes = changes_since(account, earlier[0], evidence) if earlier else None
    if changes:
        account.shown_ids += filter(None, [earlier[0].person_id, *earlier[0].document_ids])
    return ReviewSnapshot(
        request=review_view(request),
        decision=_decided(request) if request.decided_at else None,
        person=evidence.disclosed_person(),
        documents=documents,
        account=Applicant(
            named.last_name, named.first_name, named.middle_name, account.profile.status
        ),
        history=list(map(_decided, earlier)),
        changes=changes,
        warnings=review_warnings(account, request, earlier, documents),
    )


def _state(call: Call, request: Verification) -> ReviewView:
    """An applicant who is on the staff must not learn which colleague judged them."""
    view = review_view(request)
    is_own = call.author.is_user(request.owner_id)
    return replace(view, assignee_id=None, decided_by=None, annulled_by=None) if is_own else view


def _evidence(call: Call, request: Verification) -> Evidence:
    if request.decided_at and SUPERVISE in call.caller.granted:
        request.require_not_own(call.author)
        if request.is_about_erased:
            raise Erased
        return request.evidence
    call.caller.require(REVIEW)
    return request.show(call.author)


def _decided(request: Verification) -> DecidedRequest:
    return decided_view(request, NO_REMARKS if request.is_about_erased else past_remarks(request))


def _reviewed(
    call: Call, owner_id: UUID, evidence: Evidence, document: FrozenDocument, rows: list[Scan]
) -> ReviewedDocument:
    services, details = call.runtime.services, document.details
    scans = [
        LinkedScan(*astuple(scan), *astuple(_links(services.links, find(rows, scan.file_id))))
        for scan in document.scans
    ]
    return ReviewedDocument(
        **asdict(document.disclosed(evidence.person.birth_date)),
        title=details.titles.spoken(reading.language(call.request)),
        titles=details.titles,
        scans=scans,
        other_accounts=count_other_holders(owner_id, details),
    )


def _links(links: Links, scan: Scan) -> LinkView:
    """One damaged scan must not hide the request."""
    try:
        return link_to(links, scan, for_staff=True)
    except RecordUnreadable:
        ticket = Download(scan.owner_id, scan.id, link_expiry(), ORIGINAL, is_for_staff=True)
        return LinkView(links.url(ticket), ticket.expires_at, [], Flaw.DAMAGED)


def _applicant(call: Call) -> UUID:
    return find_request(call.values["request_id"]).owner_id


ROUTES = (
    query(QUEUE, list_verification_queue, needs=REVIEW, of=None, takes=QueueQuery()),
    query(REQUEST, get_verification_request, needs=REVIEW, of=None),
    command("POST", f"{REQUEST}/take", TAKE_REQUEST, needs=REVIEW, of=_applicant),
    command("POST", f"{REQUEST}/release", RELEASE_REQUEST, needs=REVIEW, of=_applicant),
    audited(
        "GET",
        f"{REQUEST}/snapshot",
        view_verification_snapshot,
        needs=(REVIEW, SUPERVISE),
        of=_applicant,
        guard=Guard.EXISTS,
        refuses=(ReviewNotAssigned,),
    ),
    command("POST", f"{REQUEST}/approve", APPROVE_REQUEST, needs=REVIEW, of=_applicant),
    command("POST", f"{REQUEST}/reject", REJECT_REQUEST, needs=REVIEW, of=_applicant),
    command("POST", f"{REQUEST}/annul", ANNUL_REQUEST, needs=SUPERVISE, of=_applicant),
)
