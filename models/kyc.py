"""An account's KYC requests. A request, the profile's status and the event change together.

An account has at most one approval, and at most one open request beside it.
"""

from collections.abc import Callable
from functools import cached_property
from uuid import UUID

from msgspec import UNSET
from peewee import ModelSelect

from contracts.access import Author
from contracts.errors import (
    FieldError,
    RecordNotFound,
    RecordUnreadable,
    ValidationFailed,
    VerificationDisabled,
    VerificationExists,
    VerificationFinal,
    VerificationIncomplete,
    VerificationInProgress,
)
from contracts.events import VerificationCompleted, VerificationSubmitted
from contracts.kit.clock import now
from contracts.profile import VerificationStatus
from contracts.review import Noted, Rejection
from contracts.verification import DraftChanges, OutdatedReason, RejectionCode, RequestStatus
from infra.logs import log
from infra.metrics import CRYPTO_ERRORS, count_incident
from models.evidence import NO_SELF, Evidence
from models.household import Household
from models.kyc_history import KycHistory
from models.messaging.outbox import Outbox
from models.orm.base import MAX_WITH_ARCHIVED, require_room, swapped
from models.orm.statements import compiled
from models.person import Person
from models.privacy.audit import Audit
from models.profile import Profile
from models.scan import Scan
from models.verification import OPEN, UNDER_REVIEW, Verification

OUTDATE, BAR = "outdateVerification", "barApplying"


class Kyc:
    def __init__(self, profile: Profile, persons: Household, author: Author, enabled: bool) -> None:
        self._profile = profile
        self._persons = persons
        self._author = author
        self._enabled = enabled

    @property
    def approval(self) -> Verification | None:
        return self._live_in(RequestStatus.APPROVED)

    @property
    def status(self) -> VerificationStatus:
        """What is served. Whoever can write to the database can set the profile's column."""
        stored = self._profile.verification_status
        if stored is VerificationStatus.VERIFIED and not self._holds(self.approval):
            count_incident(CRYPTO_ERRORS, "status")
            log.error("status not vouched for", account_id=str(self._profile.id))
            return VerificationStatus.NOT_VERIFIED
        return stored

    def history(self) -> KycHistory:
        return KycHistory(self._profile.id)

    def get(self, request_id: UUID) -> Verification:
        request = Verification.get_or_none(
            Verification.id == request_id, Verification.owner_id == self._profile.id
        )
        if request is None:
            raise RecordNotFound
        return request

    def holder_of(self, request: Verification) -> Person:
        return self._persons.get(request.evidence.person_id)

    # The applicant

    @property
    def may_apply(self) -> bool:
        status = self._profile.verification_status
        if not self._enabled or status is VerificationStatus.PENDING:
            return False
        if status is VerificationStatus.NOT_VERIFIED:
            return True
        try:
            return not (self._is_barred or self._live_in(*UNDER_REVIEW)) and self._is_news([])
        except RecordUnreadable:  # one damaged document must not hide the profile
            return False

    def start(self, document_ids: list[UUID]) -> Verification:
        self._require_enabled()
        if self._is_barred:
            raise VerificationFinal
        if self._live_in(*OPEN) or not self._is_news(chosen := self._choose(document_ids)):
            raise VerificationExists
        # None is ever deleted.
        history = self.history()
        require_room("verificationRequests", history.requests, MAX_WITH_ARCHIVED)
        request = Verification(
            owner_id=self._profile.id, document_ids=chosen, earlier_decisions=len(history.decided)
        )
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
        evidence.require_complete(self._persons.oneself)
        if not self._is_news(request.document_ids):
            raise VerificationExists
        request.submit(evidence)
        request.store(self._author)
        Scan.update(is_evidence=True).where(Scan.id.in_(evidence.file_ids)).execute()
        self._publish(request)
        self._settle_status()
        return request

    def revoke(self, request_id: UUID) -> Verification:
        request = self._editable(request_id)
        request.require(*OPEN)
        self.withdraw(request)
        return request

    # The reviewer

    def move_claim(
        self, request_id: UUID, move: Callable[[Verification, Author], None]
    ) -> Verification:
        """Take or release."""
        request = self._editable(request_id)
        move(request, self._author)
        request.store(self._author)
        return request

    def approve(self, approval: Noted) -> Verification:
        request = self._editable(approval.request_id)
        request.approve(self._author, approval.note or None)
        request.evidence.require_complete(self.holder_of(request))
        if earlier := self.approval:
            self._outdate(earlier, OutdatedReason.DOCUMENT_CHANGED)
        self._end(request)
        self._settle_status()
        return request

    def reject(self, rejection: Rejection) -> Verification:
        request = self._editable(rejection.request_id)
        request.reject(self._author, rejection)
        if request.rejection_code is RejectionCode.SUSPECTED_FRAUD and (earlier := self.approval):
            self._outdate(earlier, OutdatedReason.ANNULLED)
        if request.is_final:  # what a restore needs to make it again
            Audit.add(BAR, self._author, request.owner_id, [request.id], [rejection.rejection_code])
        self._end(request)
        self._settle_status()
        return request

    def annul(self, annulment: Noted) -> Verification:
        """A lifted rejection is still a rejection, so consumers hear nothing of it."""
        request = self._editable(annulment.request_id)
        request.annul(self._author, annulment.note or None)
        if request.status is RequestStatus.APPROVED:
            self._outdate(request, OutdatedReason.ANNULLED)
        else:
            request.store(self._author)
        self._settle_status()
        return request

    # Changes to the data

    def is_under_review(self, record_id: UUID) -> bool:
        may_be = (VerificationStatus.PENDING, VerificationStatus.VERIFIED)
        request = (
            self._live_in(*UNDER_REVIEW) if self._profile.verification_status in may_be else None
        )
        return bool(request and record_id in (request.person_id, *request.document_ids))

    def require_not_under_review(self, record_id: UUID) -> None:
        if self.is_under_review(record_id):
            raise VerificationInProgress

    def swap_document(self, old: UUID, new: UUID | None) -> None:
        if draft := self._live_in(RequestStatus.DRAFT):
            self._point(draft, swapped(draft.document_ids, old, new))

    def reconcile(self) -> None:
        """Hold the requests to the data and to the calendar, outdating them where they differ."""
        oneself = self._persons.oneself
        if draft := self._live_in(RequestStatus.DRAFT):
            active = {document.id for document in oneself.active_documents} if oneself else set()
            self._point(draft, [each for each in draft.document_ids if each in active])
        self.follow_calendar()
        for request in self.approval, self._live_in(*UNDER_REVIEW):
            if request and (reason := request.evidence.difference_from(self.holder_of(request))):
                self._outdate(request, reason)
                self._settle_status()

    def follow_calendar(self) -> None:
        """End an approval that has lapsed. It needs none of the person's values to be readable."""
        if (approval := self.approval) and approval.evidence.gaps(self.holder_of(approval)):
            self._outdate(approval, OutdatedReason.DOCUMENT_EXPIRED)
            self._settle_status()

    def withdraw(self, request: Verification) -> None:
        """End an open request for its owner, or a live one for an erasure."""
        if request.status is RequestStatus.APPROVED:
            request.outdate(OutdatedReason.ERASED)
        else:
            request.close(RequestStatus.REVOKED)
        self._end(request)
        self._settle_status()

    def publish_again(self, request: Verification, *, is_outdated: bool) -> None:
        """After a restore. A draft is one that was submitted later, so consumers await its end."""
        is_doubtful = request.status is RequestStatus.APPROVED and self._holds(request) is False
        if is_doubtful or (is_outdated and request.is_live):
            request.outdate(OutdatedReason.ANNULLED)
        elif not request.submitted_at:
            request.close(RequestStatus.REVOKED)
        request.store(self._author)
        self._publish(request)
        self._settle_status()

    def _holds(self, approval: Verification | None) -> bool | None:
        """Whether it was approved, and `Self` still has that data. None if `Self` is damaged."""
        oneself = self._persons.oneself
        if not (approval and oneself and approval.was_approved):
            return False
        try:
            return approval.evidence.is_held_by(oneself)
        except RecordNotFound:
            return False
        except RecordUnreadable:
            return None

    def _outdate(self, request: Verification, reason: OutdatedReason) -> None:
        request.outdate(reason)
        self._end(request)
        Audit.add(OUTDATE, self._author, request.owner_id, [request.id])

    def _end(self, request: Verification) -> None:
        """Nobody was told of a draft, so nobody is told of its end."""
        request.store(self._author)
        if request.submitted_at:
            self._publish(request)

    def _publish(self, request: Verification) -> None:
        if at := request.outdated_at or request.completed_at:
            outcome = request.status, request.rejection_code, at, request.version
            Outbox.add(VerificationCompleted(request.id, request.owner_id, *outcome), self._author)
        else:
            submitted_at = request.submitted_at or now()
            Outbox.add(
                VerificationSubmitted(request.id, request.owner_id, submitted_at, request.version),
                self._author,
            )

    def _settle_status(self) -> None:
        if (status := self.history().status) is not self._profile.verification_status:
            self._profile.verification_status = status
            self._profile.verification_changed_at = now()
            self._profile.store(self._author)

    def _is_news(self, document_ids: list[UUID]) -> bool:
        """Beside an approval, only a passport that it lacks is. No ids stand for all of Self's."""
        approval, oneself = self.approval, self._persons.oneself
        if not (approval and oneself):
            return True
        if oneself.documents_count == len(approval.document_ids):  # so none need be read
            return False
        chosen = document_ids or [each.id for each in oneself.active_documents]
        new = [oneself.document(each) for each in chosen if each not in approval.document_ids]
        return any(document.decrypted.kind.is_passport for document in new)

    @cached_property
    def _live(self) -> list[Verification]:
        return _live_of(self._profile.id)

    @property
    def _is_barred(self) -> bool:
        return any(request.is_final for request in self._live)

    def _live_in(self, *statuses: RequestStatus) -> Verification | None:
        return next((request for request in self._live if request.status in statuses), None)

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
def _live_of(owner_id: UUID) -> "ModelSelect[Verification]":
    is_live = Verification.status.in_([*OPEN, RequestStatus.APPROVED]) | Verification.is_final
    return Verification.select().where(Verification.owner_id == owner_id, is_live)
