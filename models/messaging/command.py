"""One row a command: parked while it waits, then holding its outcome.

`web` parks a command while an actor may be finishing it. Both insert the same id, and a row
that has an outcome never changes, so exactly one of them decides.
"""

import hmac
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cached_property
from typing import Self
from uuid import UUID

import msgspec
from msgspec.structs import replace
from peewee import (
    BigIntegerField,
    BooleanField,
    IntegerField,
    IntegrityError,
    ModelSelect,
    TextField,
    UUIDField,
)
from psycopg2.errors import UniqueViolation

from contracts.access import Author
from contracts.errors import Erased, IdempotencyKeyReused, Problem
from contracts.kit.command import CommandStatus, Invocation, Outcome
from contracts.kit.values import V, Value
from infra.cipher import DOCUMENT_ROOM
from infra.database import db
from infra.keys import bound_keys
from models.orm.base import BytesColumn, Column, EnumColumn
from models.orm.declaration import About, Declaration
from models.orm.sealed import MasterSealed, SealedColumn
from models.orm.statements import compiled

PENDING = CommandStatus.PENDING
_NO_KEY = b""  # a stored key is a hash, so this equals none

# Only a command that was parked keeps the cause of a 5xx: its caller may never look.
_FINISH_IF_PARKED = """
    ON CONFLICT (id) DO UPDATE
    SET status = excluded.status, idempotency_key = excluded.idempotency_key,
        key_version = excluded.key_version, content = excluded.content, cause = {cause}
    WHERE command.status = 'Pending'
"""

_SET_KEYS = """
    UPDATE command SET idempotency_key = new.key
    FROM unnest(%s::uuid[], %s::bytea[]) AS new (id, key) WHERE command.id = new.id
"""


class KeyTaken(Exception):
    """Another request took the idempotency key meanwhile. Roll back and look again."""


class CommandContent(Value):
    """The digest is kept encrypted: a bare hash of a name or a date is easy to guess."""

    digest: bytes
    invocation: Invocation | None = msgspec.field(name="order", default=None)
    outcome: Outcome | None = None


class CommandRow(MasterSealed):
    class Meta:
        table_name = "command"

    declared = Declaration("stored outcomes", About.MENTIONED)

    position = BigIntegerField()
    owner_id = UUIDField()
    caller_id = TextField()
    operation = TextField()
    idempotency_key = BytesColumn[bytes | None](null=True)
    status = EnumColumn(CommandStatus)
    attempts = IntegerField(default=0)
    not_before = Column[datetime]()
    is_aside = BooleanField()  # it waits for its file to be drawn, and lets others pass
    cause = TextField(null=True)  # for operators: why a parked one's last attempt failed
    content = SealedColumn(CommandContent, room=DOCUMENT_ROOM)

    @classmethod
    def tally(cls, rows: Sequence[Self]) -> dict[str, int]:
        parked = sum(row.is_parked and not row.is_erased for row in rows)
        finished = [row for row in rows if not row.is_parked]
        return {"parked commands": parked} | super().tally(finished)

    @classmethod
    def erase(cls, rows: Sequence[Self], author: Author) -> None:
        """The rows stay, so a repeat or a late message finds an outcome and changes nothing."""
        chosen = cls.id.in_([row.id for row in rows if not row.is_erased])
        failing = cls.update(status=CommandStatus.FAILED, idempotency_key=None, cause=None)
        failing.where(chosen, cls.status == PENDING).execute()
        cls.update(content=None, key_version=None).where(chosen).execute()

    @property
    def is_erased(self) -> bool:
        return self.content is None

    @cached_property
    def decrypted(self) -> CommandContent:
        return self.read(CommandRow.content)

    @property
    def is_parked(self) -> bool:
        return self.status is PENDING

    @property
    def outcome(self) -> Outcome | None:
        if self.is_parked:
            return None
        return Outcome.refused(Erased()) if self.content is None else self.decrypted.outcome

    @property
    def replay(self) -> Outcome | None:
        """The outcome as a later request under the same key gets it."""
        outcome = self.outcome
        return outcome and replace(outcome, is_replay=True)

    @classmethod
    def finish(cls, invocation: Invocation, outcome: Outcome) -> bool:
        """Record the outcome, unless the command has one already. Only a success keeps its key."""
        status = CommandStatus.FAILED if outcome.refusal else CommandStatus.SUCCEEDED
        # Nothing is compared with a refusal, and erasure could not tell whose values it hashes.
        digest = b"" if outcome.refusal else invocation.digest
        row = cls.of(invocation, status, CommandContent(digest, outcome=outcome))
        if outcome.refusal:
            row.idempotency_key = None
        cause = f"'{outcome.refusal.code}'" if outcome.refusal and outcome.status >= 500 else "NULL"
        try:
            return row.insert_or(_FINISH_IF_PARKED.format(cause=cause))
        except IntegrityError as error:
            broken = error.__context__
            if isinstance(broken, UniqueViolation) and broken.diag.table_name == "command":
                raise KeyTaken from None
            raise

    def fail_unread(self, problem: Problem, cause: str | None = None) -> bool:
        """Fail a parked command without decrypting it. Return False if it has an outcome."""
        self.write(CommandRow.content, CommandContent(b"", outcome=Outcome.refused(problem)))
        cls = type(self)
        failing = cls.update(
            status=CommandStatus.FAILED,
            idempotency_key=None,
            key_version=self.key_version,
            content=self.content,
            cause=cause,
        )
        return bool(failing.where(cls.id == self.id, cls.status == PENDING).execute())

    @classmethod
    def of(cls, invocation: Invocation, status: CommandStatus, content: CommandContent) -> Self:
        row = cls(
            id=invocation.id,
            owner_id=invocation.account_id,
            caller_id=invocation.author.id,
            operation=invocation.name,
            idempotency_key=_stored_key(invocation),
            status=status,
        )
        row.write(cls.content, content)
        return row


class RelatedCommands:
    """The rows that bear on an invocation, read in one statement."""

    def __init__(self, invocation: Invocation) -> None:
        key = _stored_key(invocation)
        rows = _related(invocation.id, invocation.account_id, key or _NO_KEY)
        self._invocation = invocation
        self.own = next((row for row in rows if row.id == invocation.id), None)
        self.first = next(
            (row for row in rows if key and row.idempotency_key == key and row is not self.own),
            None,
        )
        self.parked = [
            row for row in rows if row.is_parked and row.owner_id == invocation.account_id
        ]

    @property
    def is_repeat(self) -> bool:
        """Whether the first request under the invocation's key was the same one."""
        first = self.first
        return bool(
            first and (first.content is None or first.decrypted.digest == self._invocation.digest)
        )

    def replay(self) -> Outcome | None:
        """The first success under the invocation's key, if there was one."""
        if self.first and not self.is_repeat:
            raise IdempotencyKeyReused
        return self.first.replay if self.first else None


def once_per_key(
    invocation: Invocation, make: Callable[[], V], read: Callable[[str], V]
) -> tuple[V, bool]:
    """Give a synchronous operation a command's idempotency. Call it under the account lock.

    Return the result, and whether it is an earlier request's.
    """
    if invocation.idempotency_key is None:
        return make(), False
    if first := RelatedCommands(invocation).replay():
        if first.refusal:
            raise Erased
        return read(first.body), True
    result = make()
    try:
        CommandRow.finish(invocation, Outcome.of(result))
    except KeyTaken:  # by a request about another account, or the lock would have held it
        raise IdempotencyKeyReused from None
    return result, False


def put_keys_under(secret: bytes) -> None:
    """Turn the plain hashes that schema 5 stored into keyed ones. Call it once."""
    keyed = CommandRow.select(CommandRow.id, CommandRow.idempotency_key).where(
        CommandRow.idempotency_key.is_null(False)
    )
    after = UUID(int=0)
    while rows := list(keyed.where(CommandRow.id > after).order_by(CommandRow.id).limit(2000)):
        hashes = [_keyed(secret, row.idempotency_key) for row in rows]
        db.execute_sql(_SET_KEYS, ([row.id for row in rows], hashes))
        after = rows[-1].id


def _stored_key(invocation: Invocation) -> bytes | None:
    return _keyed(bound_keys().lasting_secret(), invocation.idempotency_key)


def _keyed(secret: bytes, key: bytes | None) -> bytes | None:
    """Clients choose guessable keys, and put names into them."""
    return key and hmac.digest(secret, key, "sha256")


@compiled
def _related(command_id: UUID, account_id: UUID, key: bytes) -> "ModelSelect[CommandRow]":
    parked = (CommandRow.owner_id == account_id) & (CommandRow.status == PENDING)
    return CommandRow.select().where(
        (CommandRow.id == command_id) | (CommandRow.idempotency_key == key) | parked
    )
