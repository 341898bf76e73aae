"""Where this database stands in its ledger. The table has one row."""

from datetime import datetime
from typing import Self

from peewee import BigIntegerField, BooleanField, IntegerField, TextField, fn

from infra.database import Standing, db
from models.orm.base import Column, Row

_SERVER = """
    SELECT current_run(), concat_ws(' ',
        (SELECT system_identifier FROM pg_control_system()),
        left(pg_walfile_name(pg_current_wal_lsn()), 8),
        (SELECT oid FROM pg_database WHERE datname = current_database()),
        'ledger'::regclass::oid
    )
"""


class Position(Row):
    """`place` changes with most restores and with every failover, and `run` with a restart too."""

    class Meta:
        table_name = "ledger"

    id = BooleanField(primary_key=True)
    deployment = TextField(null=True)
    named_at = Column[datetime](null=True)
    copy_of = TextField(null=True)
    place = TextField()
    run = TextField()
    standing = IntegerField()
    is_compared = BooleanField()  # with storage, in this run
    is_adopted = BooleanField()  # the ledger has taken on the audit records from before it
    epoch = IntegerField()
    # The last batch that it has, and the last audit id in that.
    batch = BigIntegerField()
    tag = TextField()
    through = BigIntegerField()
    key_version = IntegerField(null=True)  # a master key that is known to open the ledger

    @classmethod
    def read(cls) -> Self:
        return cls.select().get()

    @staticmethod
    def server() -> tuple[str, str]:
        """The run and the place of the server that answers now."""
        run, place = db.execute_sql(_SERVER).fetchone()
        return run, place

    def move(self, **values: object) -> bool:
        """Return False, and change nothing, if the row or the server is no longer the same."""
        cls = type(self)
        names = "run", "standing", "tag", "epoch"
        unchanged = [getattr(cls, name) == getattr(self, name) for name in names]
        same_server = fn.current_run() == values.get("run", self.run)
        if not cls.update(**values).where(*unchanged, same_server).execute():
            return False
        self.__data__.update(values)
        return True

    @property
    def is_open(self) -> bool:
        return self.standing == Standing.OPEN
