"""Each running process keeps a row fresh, and deletes it when it stops in good order."""

from datetime import datetime, timedelta
from math import isnan

from peewee import BigIntegerField, DoubleField, IntegerField, TextField, fn

from contracts.ops import IdentityLag, ProcessView
from models.orm.base import Column, Record

KINDS = ("web", "worker", "relay", "identity", "clock")
BEAT_SECONDS = 2.0
GONE_AFTER = timedelta(seconds=7)
FORGOTTEN_AFTER = timedelta(minutes=15)


class Process(Record):
    is_gone: bool

    kind = TextField()
    host = TextField()
    pid = IntegerField()
    seen_at = Column[datetime]()
    active_key = IntegerField(null=True)
    key_versions = Column[list[int]]()
    metrics_port = IntegerField(null=True)
    lag_seconds = DoubleField()  # NaN while the consumer cannot read, which MAX then gives
    lag_records = BigIntegerField()

    def beat(self) -> None:
        """Times are the database's, so that hosts' clocks need not agree."""
        values = self.__data__ | {"seen_at": fn.now()}
        Process.insert(values).on_conflict(
            conflict_target=[Process.id], preserve=[getattr(Process, name) for name in values]
        ).execute()

    @classmethod
    def forget_old(cls) -> None:
        cls.delete().where(cls.seen_at < fn.now() - FORGOTTEN_AFTER).execute()

    @classmethod
    def listed(cls) -> list[ProcessView]:
        query = cls.select(cls, (cls.seen_at < fn.now() - GONE_AFTER).alias("is_gone"))
        query = query.where(cls.seen_at >= fn.now() - FORGOTTEN_AFTER)
        return [
            ProcessView(
                id=row.id,
                kind=row.kind,
                host=row.host,
                pid=row.pid,
                started_at=row.created_at,
                seen_at=row.seen_at,
                is_gone=row.is_gone,
                active_key=row.active_key,
                key_versions=row.key_versions,
                metrics_port=row.metrics_port,
            )
            for row in query.order_by(cls.kind, cls.created_at)
        ]

    @classmethod
    def identity_lag(cls) -> IdentityLag | None:
        query = cls.select(fn.MAX(cls.lag_seconds), fn.SUM(cls.lag_records))
        live = query.where(cls.kind == "identity", cls.seen_at >= fn.now() - GONE_AFTER)
        seconds, records = live.scalar(as_tuple=True)
        if seconds is None:
            return None
        return IdentityLag(None, None) if isnan(seconds) else IdentityLag(seconds, int(records))
