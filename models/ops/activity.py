"""The last hour's requests, actors' runs and incidents, added up over all processes."""

from collections import defaultdict
from datetime import datetime, timedelta

from peewee import EXCLUDED, BigIntegerField, CompositeKey, DoubleField, IntegerField, TextField, fn

from contracts.ops import ActorMinute
from infra.database import db
from infra.tally import INCIDENT, Ending, Tally
from models.ops.figures import Figures, Part
from models.orm.base import Column, EnumColumn, Row

SHOWN = timedelta(hours=1)
INCIDENTS_KEPT = timedelta(hours=25)

# A source and a name.
Counted = tuple[str, str]


class Activity(Row):
    """The runs of one `tally.Kind` in one minute."""

    class Meta:
        primary_key = CompositeKey("minute", "source", "name", "ending", "code", "bucket")

    minute = Column[datetime]()
    source = TextField()
    name = TextField()
    ending = EnumColumn(Ending)
    code = TextField()
    bucket = IntegerField()
    runs = BigIntegerField()
    seconds = DoubleField()
    last_at = Column[datetime]()

    @classmethod
    def add(cls, tally: Tally, age: timedelta) -> None:
        """A tally is as old as the outage that it has waited through."""
        at = fn.now() - age
        stamp = {"minute": fn.date_trunc("minute", at), "last_at": at}
        # In one order, or two processes could deadlock.
        rows = [stamp | kind._asdict() | vars(tally[kind]) for kind in sorted(tally)]
        cls.insert_many(rows).on_conflict(
            conflict_target=[cls.minute, cls.source, cls.name, cls.ending, cls.code, cls.bucket],
            update={
                cls.runs: cls.runs + EXCLUDED.runs,
                cls.seconds: cls.seconds + EXCLUDED.seconds,
                cls.last_at: fn.GREATEST(cls.last_at, EXCLUDED.last_at),
            },
        ).execute()

    @classmethod
    def forget_old(cls) -> None:
        is_past = (cls.source != INCIDENT) & (cls.last_at < fn.now() - SHOWN)
        cls.delete().where(is_past | (cls.last_at < fn.now() - INCIDENTS_KEPT)).execute()

    @classmethod
    def figures(
        cls, window: timedelta, *, ago: timedelta = timedelta(), of: str | None = None
    ) -> dict[Counted, Figures]:
        """To the minute, for the `window` that ended so long `ago`, `of` one source or all."""
        kind = cls.source, cls.name, cls.ending, cls.code, cls.bucket
        query = cls.select(*kind, fn.SUM(cls.runs), fn.MAX(cls.last_at)).group_by(*kind)
        query = query.where(cls.last_at > fn.now() - (ago + window))
        if ago:
            query = query.where(cls.last_at <= fn.now() - ago)
        if of:
            query = query.where(cls.source == of)
        found: dict[Counted, Figures] = defaultdict(Figures)
        for source, name, ending, code, bucket, runs, last_at in db.execute(query):
            found[source, name].append(Part(Ending(ending), code, bucket, int(runs), last_at))
        return found

    @classmethod
    def incidents(cls, name: str, window: timedelta, ago: timedelta = timedelta()) -> Figures:
        return cls.figures(window, ago=ago, of=INCIDENT)[INCIDENT, name]

    @classmethod
    def minutes(cls, *, by_name: bool = True) -> dict[Counted, list[ActorMinute]]:
        """The last hour's, oldest first. Not `by_name`, a source's name is its own."""
        kind = cls.source, cls.name if by_name else cls.source, cls.minute
        failures = fn.SUM(cls.runs).filter(cls.ending == Ending.FAILED)
        query = cls.select(*kind, fn.SUM(cls.runs), failures, fn.SUM(cls.seconds))
        query = query.where(cls.last_at > fn.now() - SHOWN).group_by(*kind).order_by(cls.minute)
        found = defaultdict(list)
        for source, name, at, runs, failed, seconds in db.execute(query):
            minute = ActorMinute(at, int(runs), int(failed or 0), seconds / int(runs))
            found[source, name].append(minute)
        return found
