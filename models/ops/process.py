"""Each running process keeps a row fresh, and deletes it when it stops in good order."""

from datetime import datetime, timedelta
from math import isnan
from typing import Any
from uuid import UUID

from peewee import BigIntegerField, DoubleField, Expression, IntegerField, TextField, fn

from contracts.ops import IdentityLag, ProcessView
from infra.database import db
from models.orm.base import Column, Record

KINDS = ("web", "worker", "relay", "identity", "clock")
BEAT_SECONDS = 2.0
GONE_AFTER = timedelta(seconds=7)
FORGOTTEN_AFTER = timedelta(minutes=15)


class Process(Record):
    kind = TextField()
    host = TextField()
    pid = IntegerField()
    seen_at = Column[datetime]()
    missed_at = Column[datetime | None](null=True)  # when another found it silent
    migration = TextField(null=True)  # the last that its release knows; 0.1.0 does not say
    lacks = Column[list[str]]()
    caught_up_at = Column[datetime | None](null=True)
    active_key = IntegerField(null=True)
    key_versions = Column[list[int]]()
    metrics_port = IntegerField(null=True)
    lag_seconds = DoubleField()  # NaN while the consumer cannot read, which MAX then gives
    lag_records = BigIntegerField()

    def beat(self) -> None:
        """Times are the database's, so that hosts' clocks need not agree."""
        values = self.__data__ | {"seen_at": fn.now(), "created_at": fn.now()}
        values["migration"] = db.migration
        fresh = [getattr(Process, name) for name in values if name != "created_at"]
        Process.insert(values).on_conflict(conflict_target=[Process.id], preserve=fresh).execute()

    def miss_the_silent(self) -> None:
        """For one that PostgreSQL has heard all along, so that the others' silence is their own."""
        cls = type(self)
        own_beat = cls.select(cls.seen_at).where(cls.id == self.id)
        silent = cls.select(cls.id).where(cls.seen_at + GONE_AFTER < own_beat, cls._is_live())
        missing = cls.id.in_(silent.for_update(skip_locked=True))
        cls.update(missed_at=fn.now()).where(missing).execute()

    @property
    def is_gone(self) -> bool:
        return self.missed_at is not None and self.missed_at > self.seen_at

    @property
    def is_outdated(self) -> bool:
        return bool(self.migration != db.migration)

    @classmethod
    def _is_forgotten(cls) -> Any:
        """Not by its silence alone: after a long outage of PostgreSQL that is everyone's."""
        return (cls.seen_at < fn.now() - FORGOTTEN_AFTER) & ~cls._is_live()

    @classmethod
    def _is_live(cls) -> Expression:
        return cls.missed_at.is_null() | (cls.missed_at <= cls.seen_at)

    @classmethod
    def forget_old(cls) -> None:
        cls.delete().where(cls._is_forgotten()).execute()

    @classmethod
    def listed(cls) -> list[ProcessView]:
        recent = cls.select().where(~cls._is_forgotten()).order_by(cls.kind, cls.created_at)
        # One of another release is meant to go, and may be unable to sign off.
        rows = [row for row in recent if not (row.is_gone and row.is_outdated)]
        replaced = _replaced(rows)
        return [
            ProcessView(
                id=row.id,
                kind=row.kind,
                host=row.host,
                pid=row.pid,
                started_at=row.created_at,
                seen_at=row.seen_at,
                is_gone=row.is_gone,
                is_replaced=row.id in replaced,
                is_outdated=row.is_outdated,
                lacks=row.lacks,
                active_key=row.active_key,
                key_versions=row.key_versions,
                metrics_port=row.metrics_port,
            )
            for row in rows
        ]

    @classmethod
    def identity_lag(cls) -> IdentityLag | None:
        query = cls.select(fn.MAX(cls.lag_seconds), fn.SUM(cls.lag_records))
        live = query.where(cls.kind == "identity", cls._is_live())
        seconds, records = live.scalar(as_tuple=True)
        if seconds is None:
            return None
        return IdentityLag(None, None) if isnan(seconds) else IdentityLag(seconds, int(records))

    @classmethod
    def last_catch_up(cls) -> datetime | None:
        found: datetime | None = cls.select(fn.MAX(cls.caught_up_at)).scalar()
        return found


def _replaced(rows: list[Process]) -> set[UUID]:
    """Each process, oldest first, stands in for one of its kind that went before it began."""
    waiting = sorted((row for row in rows if row.is_gone), key=lambda row: row.seen_at)
    replaced = set()
    for heir in rows:
        for gone in waiting:
            if gone.kind == heir.kind and gone.seen_at < heir.created_at and gone is not heir:
                waiting.remove(gone)
                replaced.add(gone.id)
                break
    return replaced
