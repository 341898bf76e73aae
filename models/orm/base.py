"""What all tables share."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar
from uuid import UUID, uuid4

from peewee import BigIntegerField, Field, Model, TextField, UUIDField

from contracts.access import Author
from contracts.errors import Limited, LimitReached, RecordNotFound, VersionConflict
from contracts.kit.clock import now
from infra.database import SCHEMA, db, ledger_epoch
from models.orm.statements import insertion, updating

T = TypeVar("T")
E = TypeVar("E", bound=StrEnum)
R = TypeVar("R", bound="Record")

MAX_WITH_ARCHIVED = 200
VERSIONS_IN_EPOCH = 2**20


# A column that the driver converts by itself, such as a zoned timestamp or an array.
if TYPE_CHECKING:

    class Column(Field[T]): ...

else:

    class Column(Field, Generic[T]): ...  # Peewee's fields are generic only in its stubs


class BytesColumn(Column[T]):
    def python_value(self, value: memoryview | None) -> bytes | None:
        return None if value is None else bytes(value)


class EnumColumn(Column[E]):
    def __init__(self, members: type[E], **options: Any) -> None:
        super().__init__(**options)
        self._members = members

    def db_value(self, value: E | None) -> str | None:
        return None if value is None else str(value)

    def python_value(self, value: str | None) -> E | None:
        return None if value is None else self._members(value)


class Row(Model):
    class Meta:
        database = db
        schema = SCHEMA
        legacy_table_names = False

    def save(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("use `insert_later` or `update_later`; Peewee's `save` guesses which")

    def insert_later(self) -> None:
        """Send the new row along with the transaction's next statement, where an error shows."""
        names = tuple(self.__data__)
        db.defer(insertion(type(self), names), self._take(names))

    def update_later(self) -> None:
        """The same for the changed columns. A row that is not there is an error."""
        if names := tuple(sorted(self._dirty)):
            db.defer(updating(type(self), names), self._take((*names, "id")))

    def insert_or(self, on_conflict: str) -> bool:
        """Insert with an `ON CONFLICT` clause, and tell whether a row was written."""
        names = tuple(self.__data__)
        statement = f"{insertion(type(self), names)} {on_conflict}"
        return bool(db.execute_sql(statement, self._take(names)).rowcount)

    def require_writable(self) -> None:
        """Raise `RuntimeError` unless this transaction may write the row."""

    def _take(self, names: tuple[str, ...]) -> list[object]:
        self.require_writable()
        self._dirty.clear()
        return [self._meta.fields[name].db_value(self.__data__[name]) for name in names]


class Record(Row):
    id = UUIDField(primary_key=True, default=uuid4)
    created_at = Column[datetime](default=now)


class Aggregate(Record):
    """Has a version, and is stamped with who made it and who last changed it."""

    version = BigIntegerField(default=0)
    created_by = TextField()
    updated_at = Column[datetime]()
    updated_by = TextField()

    def require_version(self, author: Author) -> None:
        if author.if_match is not None and self.version not in author.if_match:
            raise VersionConflict

    def store(self, author: Author) -> None:
        """Save the changes made so far as the next version."""
        is_new = self.version == 0
        self.version = 1 if is_new else max(self.version + 1, version_floor())
        self.updated_at = self.created_at if is_new else now()
        self.updated_by = author.id
        if is_new:
            self.created_by = author.id
            self.insert_later()
        else:
            self.update_later()

    def stamp(self) -> tuple[UUID, int, datetime, datetime]:
        """The leading fields of a `Stamped` view."""
        return self.id, self.version, self.created_at, self.updated_at


def version_floor() -> int:
    """Above every version from before the last restore, which the database may not know."""
    return ledger_epoch() * VERSIONS_IN_EPOCH


def find(records: Iterable[R], record_id: UUID) -> R:
    for record in records:
        if record.id == record_id:
            return record
    raise RecordNotFound


def swapped(ids: list[UUID], old: UUID, new: UUID | None) -> list[UUID]:
    """With None for `new`, the id is dropped."""
    return [kept for each in ids if (kept := new if each == old else each)]


def require_room(kind: Limited, records: Sequence[object], limit: int) -> None:
    if len(records) >= limit:
        raise LimitReached(kind, limit)
