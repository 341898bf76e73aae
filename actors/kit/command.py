"""Running a command: once, under the account lock, and after the account's parked ones."""

import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from uuid import UUID

import msgspec
import redis
from msgspec.structs import replace
from structlog.contextvars import bound_contextvars

from actors.kit.declare import CommandActor
from actors.kit.turns import Turns
from contracts.errors import AccountStuck, InternalError, Outage, Problem, RecordUnreadable
from contracts.kit.clock import now
from contracts.kit.command import Delivery, Invocation, NotReady, Outcome, Payload
from contracts.kit.trace import trace_id
from contracts.kit.values import Value
from infra.database import db, transaction
from infra.delivery import Reply, open_delivery, seal_reply
from infra.logs import log
from infra.metrics import SET_ASIDE, count_incident, count_run
from infra.services import Services
from infra.sqlstate import LOCK_TIMEOUT, cause_of, sqlstate_of
from infra.tally import Ending
from models.account import Account, lock_account
from models.messaging import parking
from models.messaging.command import CommandRow, KeyTaken, RelatedCommands
from models.privacy.audit import Audit

MAX_ATTEMPTS = 4
RETRY_PAUSE = timedelta(milliseconds=250)
ASIDE_PAUSE = timedelta(seconds=1)
WAIT_SECONDS = 0.02


@dataclass(frozen=True)
class _Delivered:
    """It came through Redis, so the account's parked commands go first."""

    deadline: float

    @property
    def is_late(self) -> bool:
        return now().timestamp() > self.deadline

    def must_wait(self, parked: list[CommandRow], follows_scans: bool) -> bool:
        return any(follows_scans or not row.is_aside for row in parked)

    def is_dropped(self, related: RelatedCommands) -> bool:
        """Its caller may have been told of an error by now. Only parking is a promise."""
        return not related.own and self.is_late


class _Claimed:
    """It is parked, its turn has come, and this runner has its lease."""

    def must_wait(self, parked: list[CommandRow], follows_scans: bool) -> bool:
        return follows_scans and any(row.is_aside for row in parked)

    def is_dropped(self, related: RelatedCommands) -> bool:
        return not related.own


_Mode = _Delivered | _Claimed


class _ParkedAhead(Exception):
    """A parked command of the account must reach its outcome first."""


class _LostRace(Exception):
    """Another writer took the idempotency key or gave the outcome. Its row decides."""


class _NothingToRun(Exception):
    """The command has its outcome already, or its message is dropped. That counts as no run."""

    def __init__(self, outcome: Outcome | None = None) -> None:
        self.outcome = outcome


class CommandRunner:
    def __init__(self, services: Services, actors: Mapping[str, CommandActor]) -> None:
        self._services = services
        self._keys = services.keys
        self._actors = actors
        self._interrupted: deque[CommandRow] = deque()
        self._turns = Turns(max(1, services.settings.worker_threads // 2))

    def deliver(self, key_version: int, sealed: str) -> None:
        """What Dramatiq calls. It never raises: with no outcome, `web` parks the command."""
        try:
            delivery = open_delivery(self._keys, key_version, sealed)
        except Exception as error:
            log.warning("delivery not opened", error=error)
            return
        # A `web` of another schema must not write through us, and may be unable to read a reply.
        if delivery.migration == db.migration:
            self._turns.run(delivery.invocation.account_id, partial(self._answer, delivery))

    def _answer(self, delivery: Delivery) -> None:
        outcome, started = None, time.thread_time()
        try:
            outcome = self.run(delivery.invocation, delivery.deadline)
        except NotReady as waiting:
            # No thread waits for the work. If it is slow, `web` parks the command meanwhile.
            if waiting.work:
                waiting.work.add_done_callback(lambda _: self._answer(delivery))
                return
        except Exception as error:
            log.warning(
                "command left to parking",
                command_id=str(delivery.invocation.id),
                cause=cause_of(error),
            )
        reply = Reply(outcome, time.thread_time() - started)
        with suppress(redis.RedisError):
            self._services.broker.reply(delivery.reply_to, seal_reply(delivery, reply))

    def run(self, invocation: Invocation, deadline: float) -> Outcome | None:
        """Return None if it is past its deadline, and was dropped or is still parked."""
        delivered = _Delivered(deadline)
        while True:
            try:
                return self._attempt(invocation, delivered)
            except (_ParkedAhead, _LostRace):
                if not self._clear_the_way(invocation, delivered):
                    return None

    def run_first_parked(self, account_id: UUID) -> bool:
        """Return False if no parked command of the account can be run now."""
        self._keys.active()  # without keys, count no attempt
        self._release_interrupted()
        with transaction():
            row = parking.claim_first(account_id)
        if row is None:
            return False
        try:
            self._run_parked(row)
        except Outage as outage:
            row.cause = cause_of(outage)
            self._interrupted.append(row)
            self._release_interrupted()
            raise
        except (NotReady, _ParkedAhead) as cause:
            with transaction():
                parking.release(row, ASIDE_PAUSE, counted=False, aside=isinstance(cause, NotReady))
        except Exception as error:
            self._end_attempt(row, error)
        return True

    def _end_attempt(self, row: CommandRow, error: Exception) -> None:
        # Failing it would free no lock, so the account's next command would wait just the same.
        is_counted, cause = sqlstate_of(error) != LOCK_TIMEOUT, cause_of(error)
        if is_counted and row.attempts >= MAX_ATTEMPTS:
            _fail(row, InternalError(), cause)
            return
        with transaction():
            parking.release(row, RETRY_PAUSE * row.attempts, counted=is_counted, cause=cause)

    def _clear_the_way(self, invocation: Invocation, waiting: _Delivered) -> bool:
        """Run or await the account's parked commands. Return False if they outlast the deadline."""
        account_id, follows_scans = invocation.account_id, self._follows_scans(invocation)
        while True:
            ran = self.run_first_parked(account_id)
            with transaction(read_only=True):
                parked = parking.parked_of(account_id)
            if not waiting.must_wait(parked, follows_scans):
                return True
            # A drawing may take minutes, and this thread is every account's.
            if waiting.is_late or (not ran and any(row.is_aside for row in parked)):
                return False
            if not ran:
                time.sleep(WAIT_SECONDS)

    def _release_interrupted(self) -> None:
        """Take back attempts that an outage cut short. PostgreSQL may hear of it only later."""
        with suppress(IndexError):
            while row := self._interrupted.popleft():
                try:
                    with transaction():
                        parking.release(row, RETRY_PAUSE, counted=False, cause=row.cause)
                except Outage:
                    self._interrupted.append(row)
                    raise

    def _run_parked(self, row: CommandRow) -> None:
        try:
            if row.attempts <= MAX_ATTEMPTS and row.decrypted.invocation:
                self._attempt(row.decrypted.invocation, _Claimed())
            else:
                _fail(row, InternalError(), "NoAttemptEnded")
        except RecordUnreadable as unreadable:
            _fail(row, unreadable, unreadable.code)

    def _attempt(self, invocation: Invocation, mode: _Mode) -> Outcome | None:
        trace = trace_id(invocation.author.traceparent)
        with bound_contextvars(
            trace_id=trace, command_id=str(invocation.id), command=invocation.name
        ):
            started = time.perf_counter()
            outcome: Outcome | None
            try:
                outcome = self._keys.writing(partial(self._decide, invocation, mode))
            except (_ParkedAhead, _LostRace, NotReady):
                raise
            except _NothingToRun as nothing:
                outcome = nothing.outcome
            except Exception as error:
                count_run(invocation.name, started, Ending.FAILED, cause_of(error))
                log.error("command interrupted", cause=cause_of(error), error=error)
                raise
            else:
                code = outcome.refusal.code if outcome.refusal else ""
                count_run(invocation.name, started, Ending.of(outcome.status), code)
            log.info(
                "command ran" if outcome else "command dropped", status=outcome and outcome.status
            )
            return outcome

    def _decide(self, invocation: Invocation, mode: _Mode) -> Outcome:
        actor, payload = self._read(invocation)
        answer = self._ask(actor, payload, invocation.account_id)
        try:
            with transaction():
                lock_account(invocation.account_id)
                related = RelatedCommands(invocation)
                if related.own and not related.own.is_parked:
                    raise _NothingToRun(related.own.outcome)
                if mode.must_wait(related.parked, actor.command.follows_scans(payload)):
                    raise _ParkedAhead
                if mode.is_dropped(related):
                    raise _NothingToRun
                if related.first and related.first.is_parked and related.is_repeat:
                    raise _NothingToRun  # `web` answers with the first one's id
                author = invocation.author
                if related.own and related.own.is_aside:  # it matched before others passed
                    author = replace(author, if_match=None)
                account = Account.for_writing(
                    self._services.settings, invocation.account_id, author, actor.command.guard
                )
                return related.replay() or self._apply(actor, invocation, payload, account, answer)
        except KeyTaken:
            raise _LostRace from None
        except (Outage, AccountStuck):
            raise
        except Problem as problem:
            return self._refuse(invocation, problem)

    def _read(self, invocation: Invocation) -> tuple[CommandActor, Payload]:
        actor = self._actors[invocation.name]
        return actor, msgspec.json.decode(invocation.payload, type=actor.command.takes)

    def _follows_scans(self, invocation: Invocation) -> bool:
        actor, payload = self._read(invocation)
        return actor.command.follows_scans(payload)

    def _ask(self, actor: CommandActor, payload: Payload, account_id: UUID) -> object:
        """A neighbour's refusal waits its turn: a guard or an earlier success comes first."""
        try:
            return actor.ask(payload, self._services, account_id)
        except Outage:
            raise
        except Problem as problem:
            return problem

    def _apply(
        self,
        actor: CommandActor,
        invocation: Invocation,
        payload: Payload,
        account: Account,
        answer: object,
    ) -> Outcome:
        if isinstance(answer, Problem):
            raise answer
        result = actor.handle(payload, account, answer)
        outcome = Outcome.of(result, 201 if actor.command.creates else 200)
        records = _record_ids(payload) + _record_ids(result)
        Audit.add(
            invocation.name,
            invocation.author,
            account.id,
            records,
            account.changed_fields,
            new_persons=account.persons.added,
        )
        if not CommandRow.finish(invocation, outcome):
            raise _LostRace
        return outcome

    def _refuse(self, invocation: Invocation, problem: Problem) -> Outcome:
        outcome = Outcome.refused(problem)
        with transaction():
            if CommandRow.finish(invocation, outcome):
                return outcome
            own = RelatedCommands(invocation).own
            raise _NothingToRun(own.outcome if own else outcome)


def _fail(row: CommandRow, problem: Problem, cause: str) -> None:
    with transaction():
        if not row.fail_unread(problem, cause):
            return
    count_incident(SET_ASIDE, "command")
    about = {"command_id": row.id, "command": row.operation, "account_id": row.owner_id}
    log.error("parked command failed", cause=cause, **about)


def _record_ids(value: Value) -> list[UUID]:
    """A country's id would tell a citizenship, so only our own records are named."""
    names = ("id", "person_id", "document_id", "replaces_document_id", "template_id", "file_id")
    return [record_id for name in names if (record_id := getattr(value, name, None))]
