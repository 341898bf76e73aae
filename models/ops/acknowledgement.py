"""Incidents that an operator has seen. The next one of the kind is a problem again."""

from datetime import datetime

from peewee import CompositeKey, TextField

from contracts.access import Author
from models.orm.base import Column, Row
from models.privacy.audit import Audit


class Acknowledgement(Row):
    class Meta:
        primary_key = CompositeKey("alert", "subject")

    alert = TextField()
    subject = TextField()
    through = Column[datetime]()

    @classmethod
    def give(cls, author: Author, alert: str, subject: str, through: datetime) -> None:
        cls.insert(alert=alert, subject=subject, through=through).on_conflict(
            conflict_target=[cls.alert, cls.subject], preserve=[cls.through]
        ).execute()
        Audit.add("acknowledgeFinding", author, None, fields=filter(None, (alert, subject)))

    @classmethod
    def given(cls) -> dict[tuple[str, str], datetime]:
        return {(row.alert, row.subject): row.through for row in cls.select()}
