"""Files in storage that have no row: a restore took it back."""

from collections.abc import Mapping
from datetime import datetime
from typing import Self
from uuid import UUID

from peewee import UUIDField, fn

from contracts.kit.clock import now
from models.orm.base import Column, Row
from models.scan import REPRIEVE, Scan


class StrayFile(Row):
    id = UUIDField(primary_key=True)
    owner_id = UUIDField()
    found_at = Column[datetime](default=now)

    @classmethod
    def note(cls, owners: Mapping[UUID, UUID]) -> None:
        """Take the owners of files in storage by file id, and remember the unknown ones."""
        known = set(Scan.select(Scan.id).where(Scan.id.in_(list(owners))).scalars())
        for file_id in owners.keys() - known:
            cls(id=file_id, owner_id=owners[file_id]).insert_or("ON CONFLICT DO NOTHING")

    @classmethod
    def next_due(cls, but: list[object]) -> Self | None:
        has_row = fn.EXISTS(Scan.select(Scan.id).where(Scan.id == cls.id))
        is_old = cls.found_at <= now() - REPRIEVE
        due: Self | None = cls.get_or_none(is_old, ~has_row, cls.id.not_in(but))
        return due
