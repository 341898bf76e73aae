"""Applying identity's user events, and keeping those that fail."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from structlog.contextvars import bound_contextvars

from contracts.access import Author, Role
from contracts.errors import AccountStuck, DatabaseBusy, Outage, RecordUnreadable
from contracts.identity import IdentityMessage, MalformedEvent, block_in, parse_event, subject_of
from contracts.kit.trace import trace_id
from infra.database import Standing, transaction
from infra.logs import log
from infra.metrics import IDENTITY_EVENTS, count_run
from infra.services import Services
from infra.sqlstate import cause_of
from infra.tally import Ending
from models.messaging.dead_letter import EXPIRED, STUCK, DeadLetter, KafkaRecord
from models.messaging.identity import apply_message

NAME = "identity-users-sync"
BATCH = 100

# Writes down, in the record's own transaction, that it has been read.
Note = Callable[[], None]

_transaction = partial(transaction, needs=Standing.READING)


def _no_note() -> None:
    pass


def take_record(services: Services, record: KafkaRecord | None, note: Note = _no_note) -> None:
    """Apply the record, or keep it as a dead letter. After an outage, take it again."""
    started = time.perf_counter()
    if record is None:
        IDENTITY_EVENTS.labels("tombstone").inc()
        count_run(NAME, started)
        return
    place = f"{record.partition}/{record.offset}"
    with bound_contextvars(trace_id=trace_id(record.traceparent), record=place):
        if reason := apply_record(services, record, note):
            try:
                _keep(record, reason, note)
            except AccountStuck:
                _keep(record, reason := STUCK, note)
            except Outage:
                raise
            except Exception:  # the profile's row may be the very thing that cannot be read
                _keep(record, reason, note, unchecked=True)
            IDENTITY_EVENTS.labels("dead_letter").inc()
            log.error("identity event became a dead letter", reason=reason)
    count_run(NAME, started, Ending.REFUSED if reason else Ending.OK)


def _keep(record: KafkaRecord, reason: str, note: Note, *, unchecked: bool = False) -> None:
    with _transaction():
        DeadLetter.keep(record, subject_of(record.key, record.value), reason, unchecked=unchecked)
        note()


def apply_record(services: Services, record: KafkaRecord, note: Note = _no_note) -> str | None:
    """Return None, or why the record cannot be applied. A block in it applies even then."""
    reason = _failure_of(services, partial(_apply_whole, services, record, note))
    if reason in (None, STUCK) or not (block := block_in(record.value)):
        return reason
    return _failure_of(services, partial(_apply, services, block, record, _no_note)) or reason


def _failure_of(services: Services, work: Callable[[], object]) -> str | None:
    """An outage is raised instead."""
    try:
        services.keys.writing(work)
    except Outage:
        raise
    except AccountStuck:
        return STUCK
    except MalformedEvent as malformed:
        return str(malformed)
    except Exception as error:
        log.error("identity event crashed", error=error)
        return cause_of(error)
    return None


def _apply_whole(services: Services, record: KafkaRecord, note: Note) -> None:
    message = parse_event(record.value)
    if message and message.surprises:
        log.warning("identity event is unusual", surprises=message.surprises)
    result = _apply(services, message, record, note) if message else "unknown_type"
    IDENTITY_EVENTS.labels(result).inc()


def _apply(services: Services, message: IdentityMessage, record: KafkaRecord, note: Note) -> str:
    with _transaction():
        applied = apply_message(
            services.settings, message, Author(NAME, Role.SYSTEM, record.traceparent)
        )
        note()
    return "applied" if applied else "skipped"


def replay_letter(services: Services, letter: DeadLetter) -> bool:
    """Apply a dead letter again. It is deleted if that works, and keeps the new reason if not."""
    try:
        is_gap = letter.reason == EXPIRED
        reason = EXPIRED if is_gap else apply_record(services, letter.read(DeadLetter.record))
    except RecordUnreadable as unreadable:
        reason = unreadable.code
    with _transaction():
        letter.settle(reason)
    log.info("dead letter replayed", letter_id=str(letter.id), reason=reason)
    return reason is None


def replay_wanted(services: Services) -> int:
    """Replay the letters that an operator has marked, and count them."""
    with _transaction(read_only=True):
        letters = DeadLetter.wanted(BATCH)
    for letter in letters:
        replay_letter(services, letter)
    return len(letters)


def replay_stuck(services: Services) -> None:
    """Such a letter may hold a block. A try may wait for a lock, so the first failure ends it."""
    with _transaction(read_only=True):
        letters = DeadLetter.stuck(BATCH)
    with suppress(DatabaseBusy, AccountStuck):
        all(replay_letter(services, letter) for letter in letters)
