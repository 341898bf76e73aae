"""How far identity's topic is read. It commits with each event, so a restore rewinds it."""

from peewee import BigIntegerField, IntegerField

from contracts.errors import Recovering
from infra.database import db, ledger_epoch
from models.orm.base import Row

_NOTE = """
    INSERT INTO identity_offset AS old VALUES (%s, %s, %s) ON CONFLICT (partition) DO UPDATE
    SET next_offset = excluded.next_offset,
        read_through_in = coalesce(excluded.read_through_in, old.read_through_in)
"""


class IdentityOffset(Row):
    partition = IntegerField(primary_key=True)
    next_offset = BigIntegerField()
    read_through_in = IntegerField(null=True)  # the last epoch whose catch-up reached its end

    @staticmethod
    def note(partition: int, next_offset: int, epoch: int, *, is_end: bool = False) -> None:
        """`epoch` is that in which the reader found its place. In a later one it is too far on."""
        if epoch != ledger_epoch():
            raise Recovering
        db.defer(_NOTE, (partition, next_offset, epoch if is_end else None))

    @classmethod
    def by_partition(cls) -> dict[int, int]:
        return {row.partition: row.next_offset for row in cls.select()}

    @classmethod
    def read_through(cls, epoch: int) -> set[int]:
        return {row.partition for row in cls.select().where(cls.read_through_in == epoch)}
