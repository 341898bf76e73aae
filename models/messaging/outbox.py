"""Events wait here, written in the transaction that caused them, until Kafka has them."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from peewee import BigAutoField, ModelSelect, TextField, Tuple, UUIDField, fn

from contracts.access import Author
from contracts.events import Event
from contracts.kit.clock import now
from contracts.kit.values import Value
from contracts.ops import HeldEvent
from infra.database import db
from models.orm.base import Column, Row
from models.orm.statements import compiled
from models.privacy.audit import Audit

LONGEST_PAUSE = timedelta(minutes=1)


class OutboxStatus(Value):
    """`waiting` includes the `held`, which the broker refused. `kept` can be published again."""

    waiting: int
    held: int
    kept: int
    oldest_waiting_at: datetime | None


class Outbox(Row):
    """All events of one key are written under one account lock, so their ids are in order.

    One with `held_until` has been sent before. With an `error` it was refused, and else it is late.
    """

    id = BigAutoField()
    topic = TextField()
    key = UUIDField()
    body = TextField()
    traceparent = TextField()
    created_at = Column[datetime](default=now)
    published_at = Column[datetime | None](null=True)
    held_until = Column[datetime | None](null=True)
    error = TextField(null=True)

    @classmethod
    def add(cls, event: Event, author: Author) -> None:
        cls(
            topic=event.TOPIC, key=event.key, body=event.enveloped(), traceparent=author.traceparent
        ).insert_later()

    @staticmethod
    def ready(limit: int) -> "list[Outbox]":
        """The oldest unpublished event of each key, unless it is late or refused."""
        # After a sudden backlog the statistics say that nothing waits, so any index looks as good.
        # Asking for the order of the index by key, with no sorting, leaves only that one.
        db.defer("SET LOCAL enable_sort = off")
        return Outbox._ready(limit)

    @staticmethod
    @compiled
    def _ready(limit: int) -> "ModelSelect[Outbox]":
        other = Outbox.alias()
        from_key = Tuple(other.key, other.topic) >= Tuple(Outbox.key, Outbox.topic)
        waiting = other.select(other.id).where(other.published_at.is_null(), from_key)
        first_of_key = waiting.order_by(other.key, other.topic, other.id).limit(1)
        query = Outbox.select().where(Outbox.published_at.is_null(), Outbox.id == first_of_key)
        is_new = Outbox.held_until.is_null() & Outbox.error.is_null()
        return query.where(is_new).order_by(Outbox.id).limit(limit)

    @staticmethod
    @compiled
    def late(limit: int) -> "ModelSelect[Outbox]":
        """Events that the broker has not answered in time, longest wait first."""
        unanswered = Outbox.published_at.is_null() & Outbox.error.is_null()
        query = Outbox.select().where(unanswered, Outbox.held_until <= fn.clock_timestamp())
        return query.order_by(Outbox.held_until).limit(limit)

    @staticmethod
    @compiled
    def ready_again(limit: int) -> "ModelSelect[Outbox]":
        """Refused events whose pause is over, longest wait first."""
        query = Outbox.select().where(Outbox._is_held(), Outbox.held_until <= fn.clock_timestamp())
        return query.order_by(Outbox.held_until).limit(limit)

    @classmethod
    def mark_published(cls, ids: Sequence[int]) -> None:
        cls.update(published_at=fn.clock_timestamp(), held_until=None, error=None).where(
            cls.id.in_(ids)
        ).execute()

    @classmethod
    def hold(cls, ids: Sequence[int], error: str, pause: timedelta) -> None:
        """Keep refused events, and with them the later ones of their keys, for another try."""
        until = fn.clock_timestamp() + pause
        cls.update(held_until=until, error=error).where(cls._waits(ids)).execute()

    @classmethod
    def postpone(cls, ids: Sequence[int], pause: timedelta) -> None:
        """Take unanswered events out of the way of other keys' events.

        The pause grows with their age, or a long outage would rewrite each row without end.
        """
        grown = fn.LEAST(fn.GREATEST(pause, (fn.now() - cls.created_at) / 10), LONGEST_PAUSE)
        cls.update(held_until=fn.clock_timestamp() + grown).where(cls._waits(ids)).execute()

    @classmethod
    def refusals(cls) -> dict[str, int]:
        """How many events are held for each of the broker's errors."""
        counts = cls.select(cls.error, fn.COUNT(cls.id)).where(cls._is_held()).group_by(cls.error)
        return dict(db.execute(counts))

    @classmethod
    def status(cls) -> OutboxStatus:
        counts = cls.select(fn.COUNT(cls.id), fn.COUNT(cls.error), fn.MIN(cls.created_at))
        waiting, held, oldest = counts.where(cls.published_at.is_null()).scalar(as_tuple=True)
        kept = cls.select().where(cls.published_at.is_null(False)).count()
        return OutboxStatus(waiting, held, kept, oldest)

    @classmethod
    def held(cls, limit: int, skip: int = 0) -> list[HeldEvent]:
        """Oldest first."""
        later = cls.alias()
        of_key = (later.key == cls.key) & (later.topic == cls.topic) & (later.id > cls.id)
        behind = later.select(fn.COUNT(later.id)).where(of_key, later.published_at.is_null())
        rows = cls.select(cls.id, cls.topic, cls.key, cls.error, cls.created_at, behind)
        oldest = rows.where(cls._is_held()).order_by(cls.id).limit(limit).offset(skip)
        return [HeldEvent(*row) for row in db.execute(oldest)]

    @classmethod
    def retry_held(cls, author: Author) -> int:
        """Have the relay try the refused events now, and count them."""
        Audit.add("retryHeldEvents", author, None)
        return int(cls.update(held_until=fn.now()).where(cls._is_held()).execute())

    @classmethod
    def publish_again(cls, author: Author, since: datetime) -> int:
        """Have the relay repeat what it published from `since` on, unchanged, and count it."""
        Audit.add("publishEventsAgain", author, None)
        # A late event takes its place in its key's line again, behind the repeated ones.
        is_late = cls.published_at.is_null() & cls.error.is_null() & cls.held_until.is_null(False)
        cls.update(held_until=None).where(is_late).execute()
        return int(cls.update(published_at=None).where(cls.published_at >= since).execute())

    @classmethod
    def _waits(cls, ids: Sequence[int]) -> object:
        return cls.published_at.is_null() & cls.id.in_(ids)

    @classmethod
    def _is_held(cls) -> object:
        return cls.published_at.is_null() & cls.error.is_null(False)
