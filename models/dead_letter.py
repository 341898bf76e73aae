"""Identity records that could not be applied. They hold personal data, so they stay here."""

from typing import Self
from uuid import NAMESPACE_OID, UUID, uuid5

from peewee import BigIntegerField, BooleanField, IntegerField, TextField, UUIDField

from contracts.values import Value
from infra.keys import Keys
from models.account import lock_account
from models.profile import Profile
from models.sealed import MasterSealed, SealedColumn


class KafkaRecord(Value):
    partition: int
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes
    traceparent: str


class DeadLetter(MasterSealed):
    owner_id = UUIDField(null=True)
    partition = IntegerField()
    offset = BigIntegerField()
    reason = TextField()
    replay_wanted = BooleanField(default=False)
    record = SealedColumn(KafkaRecord)

    @classmethod
    def keep(cls, keys: Keys, record: KafkaRecord, owner_id: UUID | None, reason: str) -> None:
        """Keep a record once however often it is delivered, and none about an erased account."""
        if owner_id:
            lock_account(owner_id)
            profile = Profile.get_or_none(Profile.id == owner_id)
            if profile and profile.erased_at:
                return
        letter = cls(
            id=uuid5(NAMESPACE_OID, f"{record.partition}/{record.offset}/{record.timestamp}"),
            owner_id=owner_id,
            partition=record.partition,
            offset=record.offset,
            reason=reason,
        )
        letter.keys = keys
        letter.write(cls.record, record)
        cls.insert(letter.__data__).on_conflict_ignore().execute()

    @classmethod
    def wanted(cls, limit: int) -> list[Self]:
        """Those that an operator asked to replay."""
        return list(cls.select().where(cls.replay_wanted).order_by(cls.created_at).limit(limit))

    def settle(self, reason: str | None) -> None:
        """End a replay: without a reason, the letter has been applied."""
        if reason is None:
            self.delete_instance()
        else:
            self.reason, self.replay_wanted = reason, False
            self.save()
