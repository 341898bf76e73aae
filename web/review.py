from uuid import UUID

from msgspec.structs import asdict, astuple

from contracts.access import Guard, Permission
from contracts.errors import RecordUnreadable, ReviewNotAssigned
from contracts.kit.values import Page
from contracts.review import (
    APPROVE_REQUEST,
    REJECT_REQUEST,
    RELEASE_REQUEST,
    TAKE_REQUEST,
    Applicant,
    Assignee,
    LinkedScan,
    QueueQuery,
    QueueStatus,
    ReviewedDocument,
    ReviewSnapshot,
    ReviewView,
)
from contracts.scan import LinkView
from contracts.scan_file import Flaw
from contracts.verification import RequestStatus, RequestView
from infra.links import Download, Links, link_expiry
from infra.storage.scans import ORIGINAL
from models.account import Account
from models.evidence import Evidence, FrozenDocument
from models.household import count_other_holders
from models.kyc_history import past_view
from models.orm.base import find
from models.review_warnings import review_warnings
from models.scan import Scan
from models.verification import Verification
from web.paths import ADMIN
from web.pipeline import reading
from web.pipeline.declare import audited, command, query, the_caller
from web.pipeline.route import Call
from web.scan import link_to

QUEUE = f"{ADMIN}/verification-requests"
REQUEST = QUEUE + "/{requestId}"
REVIEW = Permission.VERIFICATION_REVIEW


def list_verification_queue(
    call: Call,
    status: QueueStatus | None,
    assignee: Assignee | None,
    limit: int,
    cursor: int | None,
) -> Page[ReviewView]:
    """Requests that wait, oldest first; with `assignee=me`, my claims."""
    usual = QueueStatus.IN_REVIEW if assignee else QueueStatus.SUBMITTED
    reviewer_id = the_caller(call) if assignee else None
    requests, following = Verification.queue(
        RequestStatus(status or usual), reviewer_id, limit, cursor
    )
    return Page([request.review_view() for request in requests], following)


def view_verification_snapshot(call: Call, account: Account, request_id: UUID) -> ReviewSnapshot:
    """My claim's frozen data in the clear, with scan links. Audited; it keeps the claim fresh."""
    request = account.kyc.get(request_id)
    evidence = request.show(call.author)
    account.shown_ids += [request.id, evidence.person_id, *request.document_ids]
    rows = Scan.select().where(Scan.owner_id == account.id, Scan.id.in_(evidence.file_ids))
    scans = account.kyc.holder_of(request).holding(rows)
    documents = [_reviewed(call, account.id, evidence, each, scans) for each in evidence.documents]
    earlier, named = account.kyc.history().decided_before(request), account.profile.decrypted
    account.shown_ids += [each.id for each in earlier]
    return ReviewSnapshot(
        request=request.review_view(),
        person=evidence.disclosed_person(),
        documents=documents,
        account=Applicant(
            named.last_name, named.first_name, named.middle_name, account.profile.status
        ),
        history=[_earlier(account, each) for each in earlier],
        warnings=review_warnings(account, request, earlier, documents),
    )


def _earlier(account: Account, request: Verification) -> RequestView:
    """Of a request that was kept through its person's erasure, only the decision is shown."""
    is_kept = all(person.id != request.person_id for person in account.persons.all)
    return request.view(with_remarks=False) if is_kept else past_view(request)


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
        return link_to(links, scan)
    except RecordUnreadable:
        ticket = Download(scan.owner_id, scan.id, link_expiry(), ORIGINAL)
        return LinkView(links.url(ticket), ticket.expires_at, [], Flaw.DAMAGED)


def _applicant(call: Call) -> UUID:
    return Verification.applicant(call.values["request_id"])


ROUTES = (
    query(QUEUE, list_verification_queue, needs=REVIEW, of=None, takes=QueueQuery()),
    command("POST", f"{REQUEST}/take", TAKE_REQUEST, needs=REVIEW, of=_applicant),
    command("POST", f"{REQUEST}/release", RELEASE_REQUEST, needs=REVIEW, of=_applicant),
    audited(
        "GET",
        f"{REQUEST}/snapshot",
        view_verification_snapshot,
        needs=REVIEW,
        of=_applicant,
        guard=Guard.EXISTS,
        refuses=(ReviewNotAssigned,),
    ),
    command("POST", f"{REQUEST}/approve", APPROVE_REQUEST, needs=REVIEW, of=_applicant),
    command("POST", f"{REQUEST}/reject", REJECT_REQUEST, needs=REVIEW, of=_applicant),
)
