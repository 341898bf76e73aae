"""Events wait here, written in the transaction that caused them, until Kafka has them."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Self

from peewee import BigAutoField, TextField, UUIDField, fn

from contracts.access import Author
from contracts.events import Event
from contracts.values import now
from models.base import Column, Row


class Outbox(Row):
    """All events of one key are written under one account lock, so their ids are in order."""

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
        cls.insert(
            topic=event.TOPIC, key=event.key, body=event.enveloped(), traceparent=author.traceparent
        ).execute()

    @classmethod
    def ready(cls, limit: int) -> list[Self]:
        """The oldest unpublished event of each key, unless it is held."""
        earlier = cls.alias()
        first_of_key = earlier.select(fn.MIN(earlier.id)).where(
            earlier.published_at.is_null(), earlier.key == cls.key, earlier.topic == cls.topic
        )
        not_held = cls.held_until.is_null() | (cls.held_until <= fn.now())
        query = cls.select().where(cls.published_at.is_null(), not_held, cls.id == first_of_key)
        return list(query.order_by(cls.id).limit(limit))

    @classmethod
    def mark_published(cls, ids: Sequence[int]) -> None:
        cls.update(published_at=fn.clock_timestamp(), held_until=None, error=None).where(
            cls.id.in_(ids)
        ).execute()

    @classmethod
    def hold(cls, event_id: int, error: str, pause: timedelta) -> None:
        """Keep a refused event, and with it the later ones of its key, for another try."""
        cls.update(held_until=fn.now() + pause, error=error).where(cls.id == event_id).execute()
