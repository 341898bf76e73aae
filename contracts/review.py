"""KYC as the reviewer sees it."""

from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

from marshmallow import fields, post_load

from contracts.access import Guard
from contracts.document import ScanView
from contracts.errors import (
    Reason,
    ReviewNotAssigned,
    VerificationIncomplete,
    VerificationInvalidState,
)
from contracts.fields import Choice, Id, Text
from contracts.fields.listing import PageQuery
from contracts.fields.schema import Input, refuse
from contracts.kit.command import Command
from contracts.kit.values import Stamped, Value, Words
from contracts.scan import PageView
from contracts.snapshot import ClearDocument, ClearPerson
from contracts.verification import (
    Fault,
    OnRequest,
    OutdatedReason,
    RejectionCode,
    RequestStatus,
    RequestView,
)

EMPTY_FAULT = Reason("Name a document or a field.", "Укажите документ или поле.", "Required")


class QueueStatus(StrEnum):
    SUBMITTED = RequestStatus.SUBMITTED.value
    IN_REVIEW = RequestStatus.IN_REVIEW.value


class Assignee(StrEnum):
    ME = "me"


class ReviewView(Stamped):
    """A request without personal data. From `claimEndsAt`, another reviewer may take it over."""

    owner_user_id: UUID
    status: RequestStatus
    documents_count: int
    submitted_at: datetime | None
    assignee_id: UUID | None
    claim_ends_at: datetime | None
    completed_at: datetime | None
    outdated_at: datetime | None
    outdated_reason: OutdatedReason | None
    rejection_code: RejectionCode | None


class LinkedScan(ScanView):
    url: str
    expires_at: datetime
    pages: list[PageView]
    problem: str | None


class ReviewedDocument(ClearDocument):
    """`otherAccounts` counts the other accounts that hold this document on their `Self`."""

    title: str
    titles: Words
    scans: list[LinkedScan]
    other_accounts: int


class Applicant(Value):
    """The account as identity names it."""

    last_name: str | None
    first_name: str | None
    middle_name: str | None
    status: str


class WarningCode(StrEnum):
    EARLIER_FRAUD = "EarlierFraud"
    ACCOUNT_BLOCKED = "AccountBlocked"
    NAME_DIFFERS = "NameDiffersFromAccount"
    UNCHANGED = "UnchangedSinceRejection"
    MINOR = "Minor"
    DOCUMENT_EXPIRED = "DocumentExpired"
    EXPIRY_UNKNOWN = "ExpiryUnknown"
    HELD_BY_OTHERS = "HeldByOtherAccounts"


class ReviewWarning(Value):
    code: WarningCode
    document_id: UUID | None = None


class ReviewSnapshot(Value):
    """`history` has the account's earlier decided requests, newest first."""

    request: ReviewView
    person: ClearPerson
    documents: list[ReviewedDocument]
    account: Applicant
    history: list[RequestView]
    warnings: list[ReviewWarning]


class Rejection(OnRequest):
    rejection_code: RejectionCode
    comment: str | None = None
    problems: list[Fault] | None = None


class QueueQuery(PageQuery):
    status = Choice(QueueStatus, load_default=None)
    assignee = Choice(Assignee, load_default=None)


class FaultSchema(Input):
    document_id = Id(allow_none=True)
    field = Text(100, allow_none=True)

    @post_load
    def build(self, data: dict[str, Any], **_: Any) -> Fault:
        if not any(data.values()):
            raise refuse(EMPTY_FAULT)
        return Fault(**data)


class RejectionSchema(Input):
    rejection_code = Choice(RejectionCode, required=True)
    comment = Text(2000, allow_none=True)
    problems = fields.List(fields.Nested(FaultSchema), allow_none=True)


# These work on the applicant's account, and a block there does not stop a review.
TAKE_REQUEST = Command(
    "takeVerificationInReview",
    "Claim a submitted request, or take over a claim that has been idle for an hour.",
    takes=OnRequest,
    gives=ReviewView,
    guard=Guard.EXISTS,
    refuses=(VerificationInvalidState,),
)
RELEASE_REQUEST = Command(
    "releaseVerification",
    "Put my claim back into the queue, at its old place.",
    takes=OnRequest,
    gives=ReviewView,
    guard=Guard.EXISTS,
    refuses=(VerificationInvalidState, ReviewNotAssigned),
)
APPROVE_REQUEST = Command(
    "approveVerification",
    "Approve my claim.",
    takes=OnRequest,
    gives=ReviewView,
    guard=Guard.EXISTS,
    refuses=(VerificationInvalidState, ReviewNotAssigned, VerificationIncomplete),
)
REJECT_REQUEST = Command(
    "rejectVerification",
    "Reject my claim. The applicant sees the code, the comment and the problems.",
    takes=Rejection,
    gives=ReviewView,
    body=RejectionSchema(),
    guard=Guard.EXISTS,
    refuses=(VerificationInvalidState, ReviewNotAssigned),
)
