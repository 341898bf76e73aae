"""The actors' last hour, added up over all processes."""

from collections import defaultdict
from datetime import datetime, timedelta
from itertools import accumulate

from peewee import EXCLUDED, BigIntegerField, CompositeKey, DoubleField, IntegerField, TextField, fn

from contracts.ops import ActorMinute, ActorView
from infra.database import db
from infra.metrics import BUCKETS, Tally
from models.orm.base import Column, Row

SHOWN = timedelta(hours=1)


class Activity(Row):
    """One actor's runs in one minute that took up to `BUCKETS[bucket]` seconds."""

    class Meta:
        table_name = "actor_minute"
        primary_key = CompositeKey("minute", "actor", "bucket")

    minute = Column[datetime]()
    actor = TextField()
    bucket = IntegerField()
    runs = BigIntegerField()
    failures = BigIntegerField()
    seconds = DoubleField()

    @classmethod
    def add(cls, tally: Tally) -> None:
        minute = fn.date_trunc("minute", fn.now())
        # In one order, or two processes could deadlock.
        rows = [
            {"minute": minute, "actor": actor, "bucket": bucket, **vars(tally[actor, bucket])}
            for actor, bucket in sorted(tally)
        ]
        summed = (cls.runs, cls.failures, cls.seconds)
        cls.insert_many(rows).on_conflict(
            conflict_target=[cls.minute, cls.actor, cls.bucket],
            update={column: column + getattr(EXCLUDED, column.name) for column in summed},
        ).execute()

    @classmethod
    def forget_old(cls) -> None:
        cls.delete().where(cls.minute < fn.now() - SHOWN).execute()

    @classmethod
    def last_hour(cls) -> list[ActorView]:
        recent = cls.select().where(cls.minute > fn.now() - SHOWN)
        sums = (fn.SUM(cls.runs), fn.SUM(cls.failures), fn.SUM(cls.seconds))
        by_minute = recent.select(cls.actor, cls.minute, *sums).group_by(cls.actor, cls.minute)
        minutes = defaultdict(list)
        for actor, at, runs, failures, seconds in db.execute(by_minute.order_by(cls.minute)):
            minutes[actor].append(ActorMinute(at, int(runs), int(failures), seconds / int(runs)))

        by_bucket = recent.select(cls.actor, cls.bucket, sums[0]).group_by(cls.actor, cls.bucket)
        spread: dict[str, list[int]] = defaultdict(lambda: [0] * len(BUCKETS))
        for actor, bucket, runs in db.execute(by_bucket):
            spread[actor][bucket] = int(runs)

        return [
            ActorView(
                name=actor,
                runs=sum(spread[actor]),
                failures=sum(minute.failures for minute in minutes[actor]),
                p50_seconds=_percentile(spread[actor], 0.5),
                p99_seconds=_percentile(spread[actor], 0.99),
                minutes=minutes[actor],
            )
            for actor in sorted(minutes)
        ]


def _percentile(spread: list[int], share: float) -> float:
    reached = zip(BUCKETS, accumulate(spread), strict=True)
    return next(bound for bound, runs in reached if runs >= share * sum(spread))
