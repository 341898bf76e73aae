"""The row that each erasure leaves, from which its tombstone is entered in the ledger."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self, cast
from uuid import UUID

from peewee import BooleanField, ModelSelect, TextField, UUIDField

from contracts.access import Author
from contracts.administer import ErasureView
from contracts.errors import RecordUnreadable
from contracts.kit.values import Value
from contracts.ledger import Tombstone
from contracts.subject import PastErasure
from models.orm.declaration import About, Declaration, Someone
from models.orm.sealed import MasterSealed, SealedColumn


class ErasureDetails(Value):
    """`kept` are the requests kept in this database, which after a restore may be others."""

    reason: str
    tombstone: Tombstone
    kept: list[UUID]
    copy_ids: tuple[UUID, ...] = ()  # documents that went with a person, for a repeat


# Release 0.1.0 stored the reason alone.
_Stored = cast(type[ErasureDetails | str], ErasureDetails | str)


class ErasureRecord(MasterSealed):
    """The reason may name someone. The rest is encrypted with it so that SQL cannot make it."""

    class Meta:
        table_name = "erasure"

    declared = Declaration("erasures", About.PERSON)

    owner_id = UUIDField()
    person_id = UUIDField(null=True)
    record_id = UUIDField(null=True)
    operator = TextField()
    is_entered = BooleanField(default=False)
    keeps_kyc = BooleanField(default=False)
    details = SealedColumn(_Stored, column_name="reason")

    @classmethod
    def tally(cls, rows: Sequence[Self]) -> dict[str, int]:
        return {}

    @classmethod
    def erase(cls, rows: Sequence[Self], author: Author) -> None:
        """They stay, and say why nothing else is left."""

    @staticmethod
    def of(owner_id: UUID) -> "ModelSelect[ErasureRecord]":
        return ErasureRecord.select().where(ErasureRecord.owner_id == owner_id)

    @classmethod
    def unentered(cls, limit: int, but: Sequence[object]) -> list[Self]:
        waiting = cls.select().where(~cls.is_entered, cls.id.not_in(but))
        return list(waiting.order_by(cls.created_at).limit(limit))

    @classmethod
    def unknown(cls, erasure_ids: Sequence[UUID]) -> list[UUID]:
        known = set(cls.select(cls.id).where(cls.id.in_(erasure_ids)).scalars())
        return [each for each in erasure_ids if each not in known]

    @cached_property
    def decrypted(self) -> ErasureDetails | str:
        return self.read(ErasureRecord.details)

    @property
    def reason(self) -> str:
        return self.decrypted if isinstance(self.decrypted, str) else self.decrypted.reason

    def fill(self, details: ErasureDetails) -> None:
        self.write(ErasureRecord.details, details)
        self.decrypted, self.keeps_kyc = details, bool(details.kept)

    def is_about(self, person: Someone) -> bool:
        """Erasing an account erases each of its persons."""
        return self.person_id in (None, person.id) and not self.record_id

    def is_part_of(self, record_id: UUID) -> bool:
        return self.record_id == record_id

    def view(self) -> PastErasure:
        try:
            reason = self.reason
        except RecordUnreadable:
            reason = None
        return PastErasure(self.created_at, self.operator, reason)

    def listed(self) -> ErasureView:
        past = self.view()
        return ErasureView(
            self.id, past.at, past.operator, past.reason, self.person_id, self.record_id
        )
