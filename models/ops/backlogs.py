"""What is waiting, for the ops console and for Prometheus. Nothing here needs the keys."""

from datetime import timedelta
from typing import Any

from peewee import fn

from contracts.kit.clock import now
from contracts.ops import Backlog, Backlogs
from contracts.verification import RequestStatus
from models.ledger.position import Position
from models.messaging.command import CommandRow
from models.messaging.dead_letter import EXPIRED, DeadLetter
from models.messaging.outbox import Outbox
from models.messaging.troubled import HAS_FAILED, IS_PARKED
from models.ops.process import Process
from models.privacy.audit import Audit
from models.privacy.erasure_record import ErasureRecord
from models.scan import Scan
from models.verification import CLAIM_IDLE, Verification

REVIEW_DUE_WITHIN = timedelta(hours=48)


def read_backlogs() -> Backlogs:
    unpublished = Outbox.published_at.is_null()
    submitted_at = Verification.submitted_at
    submitted = Verification.status == RequestStatus.SUBMITTED
    in_review = Verification.status == RequestStatus.IN_REVIEW
    unattended = submitted | (in_review & (Verification.claim_used_at <= now() - CLAIM_IDLE))
    return Backlogs(
        parked=_backlog(CommandRow.created_at, IS_PARKED & ~CommandRow.is_aside),
        outbox=_backlog(Outbox.created_at, unpublished),
        held_events=_backlog(Outbox.created_at, unpublished & Outbox.error.is_null(False)),
        dead_letters=_backlog(DeadLetter.created_at, True),
        identity_gaps=_backlog(DeadLetter.created_at, DeadLetter.reason == EXPIRED),
        kyc_submitted=_backlog(submitted_at, submitted),
        kyc_overdue=_backlog(submitted_at, unattended & (submitted_at < now() - REVIEW_DUE_WITHIN)),
        kyc_in_review=_backlog(submitted_at, in_review),
        unsealed_audit=_backlog(Audit.at, Audit.id > Position.read().through),
        unentered_erasures=_backlog(ErasureRecord.created_at, ~ErasureRecord.is_entered),
        failed_commands=_backlog(CommandRow.created_at, HAS_FAILED),
        scans_drawing=_backlog(CommandRow.created_at, IS_PARKED & CommandRow.is_aside),
        scans_to_delete=_backlog(Scan.sweep_due_at, Scan.sweep_due_at <= now()),
    )


def is_refused_by_kafka() -> bool:
    """Kafka may answer a probe, and still not let the consumer read or the relay write."""
    lag = Process.identity_lag()
    is_stopped = lag is not None and lag.seconds is None
    return is_stopped or any("AUTHORIZATION" in error for error in Outbox.refusals())


def _backlog(since: Any, condition: object) -> Backlog:
    query = since.model.select(fn.COUNT(since), fn.MIN(since)).where(condition)
    return Backlog(*query.scalar(as_tuple=True))
