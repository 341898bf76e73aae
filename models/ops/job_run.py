"""What each job's last runs did."""

from collections import defaultdict
from datetime import datetime

import msgspec
from msgspec.structs import asdict
from peewee import BigAutoField, BigIntegerField, BooleanField, TextField

from contracts.ops import JobRunView
from models.orm.base import Column, Row

KEPT = 5


class JobRun(Row):
    id = BigAutoField()
    name = TextField()
    started_at = Column[datetime]()
    finished_at = Column[datetime]()
    succeeded = BooleanField()
    done = BigIntegerField()
    made = BigIntegerField()
    failed = BigIntegerField()
    error = TextField(null=True)
    operator = TextField(null=True)

    @classmethod
    def add(cls, name: str, run: JobRunView) -> None:
        cls.insert(name=name, **asdict(run)).execute()
        older = cls.select(cls.id).where(cls.name == name).order_by(cls.id.desc()).offset(KEPT)
        cls.delete().where(cls.id.in_(older)).execute()

    @classmethod
    def by_job(cls) -> dict[str, list[JobRunView]]:
        """Newest first."""
        runs = defaultdict(list)
        for row in cls.select().order_by(cls.id.desc()):
            runs[row.name].append(msgspec.convert(row, JobRunView, from_attributes=True))
        return runs
