"""An account's KYC requests. A request, the profile's status and the event change together."""

from collections.abc import Callable
from functools import cached_property
from uuid import UUID

from msgspec import UNSET
from peewee import ModelSelect

from contracts.access import Author
from contracts.errors import (
    FieldError,
    LimitReached,
    RecordNotFound,
    ValidationFailed,
    VerificationDisabled,
    VerificationExists,
    VerificationIncomplete,
    VerificationInProgress,
)
from contracts.events import VerificationCompleted, VerificationSubmitted
from contracts.kit.clock import now
from contracts.profile import VerificationStatus
from contracts.verification import DraftChanges, RequestStatus
from models.evidence import NO_SELF, Evidence
from models.household import Household
from models.messaging.outbox import Outbox
from models.orm.base import MAX_WITH_ARCHIVED
from models.orm.statements import compiled
from models.privacy.audit import Audit
from models.profile import Profile
from models.scan import Scan
from models.verification import OPEN, UNDER_REVIEW, Verification

_STATUS_AFTER = {
    RequestStatus.APPROVED: VerificationStatus.VERIFIED,
    RequestStatus.REJECTED: VerificationStatus.REJECTED,
    RequestStatus.REVOKED: VerificationStatus.NOT_VERIFIED,
    RequestStatus.OUTDATED: VerificationStatus.OUTDATED,
}


class Kyc:
    def __init__(self, profile: Profile, persons: Household, author: Author, enabled: bool) -> None:
        self._profile = profile
        self._persons = persons
        self._author = author
        self._enabled = enabled

    @cached_property
    def latest(self) -> Verification | None:
        return next(iter(_latest_of(self._profile.id)), None)

    def get(self, request_id: UUID) -> Verification:
        request = Verification.get_or_none(
            Verification.id == request_id, Verification.owner_id == self._profile.id
        )
        if request is None:
            raise RecordNotFound
        return request

    # The applicant

    def start(self, document_ids: list[UUID]) -> Verification:
        self._require_enabled()
        if self._latest_in(*OPEN, RequestStatus.APPROVED):
            raise VerificationExists
        earlier = Verification.select().where(Verification.owner_id == self._profile.id)
        if earlier.count() >= MAX_WITH_ARCHIVED:  # none is ever deleted
            raise LimitReached("verificationRequests", MAX_WITH_ARCHIVED)
        request = Verification(owner_id=self._profile.id, document_ids=self._choose(document_ids))
        request.take_new_key()
        request.store(self._author)
        return request

    def change_draft(self, changes: DraftChanges) -> Verification:
        request = self._editable(changes.request_id)
        request.require(RequestStatus.DRAFT)
        if changes.document_ids is not UNSET:
            self._point(request, self._choose(changes.document_ids or []))
        return request

    def submit(self, request_id: UUID) -> Verification:
        request = self._editable(request_id)
        self._require_enabled()
        request.require(RequestStatus.DRAFT)
        if self._persons.oneself is None:
            raise VerificationIncomplete(FieldError("person", NO_SELF))
        evidence = Evidence.freeze(self._persons.oneself, request.document_ids)
        request.submit(evidence)
        request.store(self._author)
        Scan.update(is_evidence=True).where(Scan.id.in_(evidence.file_ids)).execute()
        self._set_status(VerificationStatus.PENDING)
        submitted_at = request.submitted_at or now()
        event = VerificationSubmitted(request.id, request.owner_id, submitted_at, request.version)
        Outbox.add(event, self._author)
        return request

    def revoke(self, request_id: UUID) -> Verification:
        request = self._editable(request_id)
        request.require(*OPEN)
        self.close(request, RequestStatus.REVOKED)
        return request

    # The reviewer

    def review(
        self, request_id: UUID, move: Callable[[Verification, Author], None]
    ) -> Verification:
        """Make one of a reviewer's moves: take, release, approve or reject."""
        request = self._editable(request_id)
        move(request, self._author)
        request.store(self._author)
        self._announce_end(request)
        return request

    # Changes to the data

    def require_not_under_review(self, record_id: UUID) -> None:
        if self._profile.verification_status is VerificationStatus.PENDING:
            request = self._latest_in(*UNDER_REVIEW)
            if request and record_id in (request.person_id, *request.document_ids):
                raise VerificationInProgress

    def swap_document(self, old: UUID, new: UUID) -> None:
        if draft := self._latest_in(RequestStatus.DRAFT):
            self._point(draft, [new if each == old else each for each in draft.document_ids])

    def reconcile(self) -> None:
        """Hold the request to the data and to the calendar, outdating it where they differ."""
        oneself = self._persons.oneself
        if draft := self._latest_in(RequestStatus.DRAFT):
            active = {document.id for document in oneself.active_documents} if oneself else set()
            self._point(draft, [each for each in draft.document_ids if each in active])
        elif request := self._latest_in(*UNDER_REVIEW, RequestStatus.APPROVED):
            has_lapsed = request.status is RequestStatus.APPROVED and request.evidence.gaps()
            if has_lapsed or not request.evidence.matches(oneself):
                self.close(request, RequestStatus.OUTDATED)
                Audit.add("outdateVerification", self._author, request.owner_id, [request.id])

    def close(self, request: Verification, status: RequestStatus) -> None:
        request.close(status)
        request.store(self._author)
        self._announce_end(request)

    def _announce_end(self, request: Verification) -> None:
        """Nobody was told of a draft, so nobody is told of its end."""
        if request.completed_at and request.submitted_at:
            self._set_status(_STATUS_AFTER[request.status])
            event = VerificationCompleted(
                request.id,
                request.owner_id,
                request.status,
                request.rejection_code,
                request.completed_at,
                request.version,
            )
            Outbox.add(event, self._author)

    def _set_status(self, status: VerificationStatus) -> None:
        self._profile.verification_status = status
        self._profile.verification_changed_at = now()
        self._profile.store(self._author)

    def _latest_in(self, *statuses: RequestStatus) -> Verification | None:
        return self.latest if self.latest and self.latest.status in statuses else None

    def _editable(self, request_id: UUID) -> Verification:
        request = self.get(request_id)
        request.require_version(self._author)
        return request

    def _choose(self, document_ids: list[UUID]) -> list[UUID]:
        if self._persons.oneself:
            return self._persons.oneself.choose_documents(document_ids)
        if document_ids:
            raise ValidationFailed(FieldError("documentIds", NO_SELF))
        return []

    def _point(self, draft: Verification, document_ids: list[UUID]) -> None:
        if document_ids != draft.document_ids:
            draft.document_ids = document_ids
            draft.store(self._author)

    def _require_enabled(self) -> None:
        if not self._enabled:
            raise VerificationDisabled


@compiled
def _latest_of(owner_id: UUID) -> "ModelSelect[Verification]":
    """A request that is open or approved is always the latest."""
    is_live = Verification.status.in_([*OPEN, RequestStatus.APPROVED])
    query = Verification.select().where(Verification.owner_id == owner_id)
    return query.order_by(is_live.desc(), Verification.created_at.desc()).limit(1)
