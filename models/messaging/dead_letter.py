"""Identity records that could not be applied. They hold personal data, so they stay here."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Self
from uuid import NAMESPACE_OID, UUID, uuid5

import msgspec
from peewee import BigIntegerField, BooleanField, IntegerField, TextField, UUIDField, fn

from contracts.access import Author
from contracts.errors import RecordNotFound, RecordUnreadable
from contracts.identity import field_at_fault
from contracts.kit.values import Value
from contracts.ops import LetterView
from infra.cipher import NAME_ROOM
from models.account import locked_profile
from models.orm.base import Column
from models.orm.declaration import About, Declaration
from models.orm.sealed import MasterSealed, SealedColumn
from models.privacy.audit import Audit
from models.profile import Profile

# The reason of a letter that stands for records which Kafka deleted before they were read.
EXPIRED = "Expired"
# That of one whose account could not be locked. It is tried again without being asked.
STUCK = "AccountStuck"


class KafkaRecord(Value):
    partition: int
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes
    traceparent: str


class DeadLetter(MasterSealed):
    declared = Declaration("dead letters", About.ACCOUNT)

    owner_id = UUIDField(null=True)
    partition = IntegerField()
    offset = BigIntegerField(column_name="record_offset")
    reason = TextField()
    field = TextField(null=True)
    replays = IntegerField(default=0)  # that have failed
    replayed_at = Column[datetime | None](null=True)
    replay_wanted = BooleanField(default=False)
    record = SealedColumn(KafkaRecord, room=2 * NAME_ROOM)

    @classmethod
    def keep(
        cls, record: KafkaRecord, owner_id: UUID | None, reason: str, *, unchecked: bool = False
    ) -> None:
        """Keep a record once however often it is delivered, and none about an erased account.

        One that is kept `unchecked` for that is deleted by its replay.
        """
        if not unchecked and _is_erased(owner_id, reason):
            return
        letter = cls(
            id=uuid5(NAMESPACE_OID, f"{record.partition}/{record.offset}/{record.timestamp}"),
            owner_id=owner_id,
            partition=record.partition,
            offset=record.offset,
            reason=reason,
            field=field_at_fault(record.value),
        )
        letter.write(cls.record, record)
        letter.insert_or("ON CONFLICT DO NOTHING")

    @classmethod
    def keep_gap(cls, partition: int, first_offset: int) -> None:
        """An empty letter, which stays until an operator drops it."""
        cls.keep(KafkaRecord(partition, first_offset, 0, None, b"", ""), None, EXPIRED)

    @classmethod
    def listed(cls, limit: int | None = None, skip: int = 0) -> list[LetterView]:
        """Oldest first. Nothing is decrypted."""
        columns = [getattr(cls, name) for name in LetterView.__struct_fields__]
        rows = cls.select(*columns).order_by(cls.created_at, cls.id).limit(limit).offset(skip)
        return [msgspec.convert(row, LetterView, from_attributes=True) for row in rows]

    @classmethod
    def ask_replay(cls, author: Author, ids: Sequence[UUID] | None = None) -> list[UUID]:
        """Mark these letters, or all, for the identity process, and name them, oldest first."""
        marking = cls.update(replay_wanted=True).returning(cls.id, cls.created_at)
        marked = (marking if ids is None else marking.where(cls.id.in_(ids))).execute()
        found = [letter.id for letter in sorted(marked, key=lambda letter: letter.created_at)]
        if set(ids or ()) - set(found):
            raise RecordNotFound
        Audit.add("replayDeadLetters", author, None, found)
        return found

    @classmethod
    def discard(cls, author: Author, ids: Sequence[UUID]) -> None:
        if cls.delete().where(cls.id.in_(ids)).execute() != len(set(ids)):
            raise RecordNotFound
        Audit.add("dropDeadLetters", author, None, ids)

    @classmethod
    def wanted(cls, limit: int) -> list[Self]:
        """Those that an operator asked to replay."""
        return list(cls.select().where(cls.replay_wanted).order_by(cls.created_at).limit(limit))

    @classmethod
    def stuck(cls, limit: int) -> list[Self]:
        """In any order, so that one account does not always come first."""
        return list(cls.select().where(cls.reason == STUCK).order_by(fn.random()).limit(limit))

    def settle(self, reason: str | None) -> None:
        """End a replay: without a reason, the letter has been applied."""
        if reason is None or (self.reason == STUCK and _is_erased(self.owner_id, reason)):
            self.delete_instance()
        else:
            cls = type(self)
            cls.update(
                reason=reason,
                field=self._field_at_fault(),
                replay_wanted=False,
                replays=cls.replays + 1,
                replayed_at=fn.now(),
            ).where(cls.id == self.id).execute()

    def _field_at_fault(self) -> str | None:
        with suppress(RecordUnreadable):
            return field_at_fault(self.read(DeadLetter.record).value)
        return None


def _is_erased(owner_id: UUID | None, reason: str) -> bool:
    """Without the lock it may miss an erasure under way. The letter's next try then finds it."""
    profile = owner_id and (Profile.find if reason == STUCK else locked_profile)(owner_id)
    return bool(profile and profile.erased_at)
