"""Encrypted columns, and the tables that hold them. Reading one is an explicit call."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar
from uuid import UUID

from peewee import IntegerField, Model

from contracts.access import Author
from infra.cipher import KEY_BYTES, NAME_ROOM, UNPADDED, Cipher, Ciphertext, unreadable
from infra.database import Lock, holds_lock
from infra.keyring import MasterKey
from infra.keys import bound_keys
from models.orm.base import Column, Record
from models.orm.declaration import About, Declaration, Someone

T = TypeVar("T")
H = TypeVar("H", bound="HolderSealed")

# The tables whose key may encrypt other rows. An erasure that takes one takes those rows too.
HOLDER_FIELDS = {"profile": "owner_id", "person": "person_id"}


class SealedColumn(Column[Ciphertext | None], Generic[T]):
    """Its length tells nothing of a value whose JSON fits into `room` bytes."""

    def __init__(
        self, holds: type[T], column_name: str | None = None, room: int = NAME_ROOM
    ) -> None:
        super().__init__(null=True, column_name=column_name)
        self.holds, self.room = holds, room

    def bind(self, model: type[Model], name: str, set_attribute: bool = True) -> None:
        if not issubclass(model, Sealed):
            raise TypeError(f"{model.__name__} has a sealed column, so it must be a sealed table")
        super().bind(model, name, set_attribute)

    def db_value(self, value: object) -> bytes | None:
        if value is not None and not isinstance(value, Ciphertext):
            raise TypeError("an encrypted column takes only a ciphertext")
        return None if value is None else bytes(value)

    def python_value(self, value: memoryview | None) -> Ciphertext | None:
        return None if value is None else Ciphertext(value)


class Sealed(Record):
    """A row with encrypted columns, each bound to its table, column, row and owner.

    A table derives from `KeyHolder`, `HolderSealed` or `MasterSealed`, and sets `declared`.
    That puts it into rotation, erasure and export.
    """

    declared: ClassVar[Declaration]
    tables: ClassVar[list[type["Sealed"]]] = []
    owner_field: ClassVar[str] = "owner_id"

    @classmethod
    def validate_model(cls) -> None:
        """Peewee calls this when a class is defined."""
        if cls.__module__ != __name__:
            if faults := list(cls._faults()):
                raise TypeError(f"{cls.__name__} {faults[0]}")
            Sealed.tables.append(cls)

    @classmethod
    def _faults(cls) -> Iterator[str]:
        if "declared" not in vars(cls):
            yield "must set `declared`"
            return
        columns = cls._meta.fields
        if not issubclass(cls, KeyHolder | HolderSealed | MasterSealed):
            yield "must derive from KeyHolder, HolderSealed or MasterSealed"
        if cls.owner_field not in columns:
            yield "must name its account in `owner_id`"
        if cls.declared.about is not About.PERSON and "person_id" in columns:
            yield "has a `person_id`, so it must be about that person"
        tells_whom = "person_id" in columns or cls.is_about is not Sealed.is_about
        if cls.declared.about is About.PERSON and not tells_whom:
            yield "must name its person in `person_id`"
        if issubclass(cls, HolderSealed) != bool(cls.declared.key_of):
            yield "must give `key_of` if, and only if, it is HolderSealed"
        if cls.declared.key_of and cls.declared.key_of not in HOLDER_FIELDS:
            yield "must be under the key of its profile or its person, and no other"
        elif cls.declared.key_of and HOLDER_FIELDS[cls.declared.key_of] not in columns:
            yield f"must name its holder in `{HOLDER_FIELDS[cls.declared.key_of]}`"
        if issubclass(cls, MasterSealed) and len(cls.sealed_columns()) != 1:
            yield "must have one sealed column: a write moves the row to the active key"

    # What erasure and export ask. A table overrides these where its rows need more.

    def is_about(self, person: Someone) -> bool:
        return bool(self.__data__["person_id"] == person.id)

    def is_part_of(self, record_id: UUID) -> bool:
        """Whether erasing this document or template alone takes the row."""
        return record_id in (self.id, self.__data__.get("document_id"))

    @property
    def is_erased(self) -> bool:
        """Only a row that outlives its erasure can be."""
        return False

    @classmethod
    def tally(cls, rows: Sequence[Self]) -> dict[str, int]:
        """What erasing these rows would destroy, for the operator."""
        return {cls.declared.name: sum(not row.is_erased for row in rows)}

    @classmethod
    def erase(cls, rows: Sequence[Self], author: Author) -> None:
        """It may be repeated, and must work on damaged rows."""
        cls.delete().where(cls.id.in_([row.id for row in rows])).execute()

    # Encryption

    @abstractmethod
    def cipher(self) -> Cipher: ...

    def owner(self) -> UUID | None:
        owner_id: UUID | None = self.__data__[self.owner_field]
        return owner_id

    def read(self, column: SealedColumn[T]) -> T:
        return self.cipher().open(self._stored(column), self._place(column), column.holds)

    def write(self, column: SealedColumn[T], value: T) -> None:
        setattr(self, column.name, self.cipher().seal(value, self._place(column), column.room))

    @classmethod
    def sealed_columns(cls) -> list[SealedColumn[Any]]:
        return [each for each in cls._meta.sorted_fields if isinstance(each, SealedColumn)]

    def plaintexts(self) -> dict[str, bytes]:
        """What each filled column holds, unparsed."""
        return {
            column.name: self.cipher().decrypt(self._stored(column), self._place(column))
            for column in self.sealed_columns()
            if column.name != "wrapped_key" and getattr(self, column.name) is not None
        }

    def encrypt(self, plaintexts: dict[str, bytes]) -> None:
        """Write them again, under the key that the row has now."""
        for name, content in plaintexts.items():
            column = getattr(type(self), name)
            setattr(self, name, self.cipher().encrypt(content, self._place(column), column.room))

    def shred(self) -> None:
        """Empty every encrypted column, the data key's included."""
        for column in self.sealed_columns():
            setattr(self, column.name, None)

    @property
    def label(self) -> str:
        """How operators are told of the row."""
        return f"{self._meta.table_name} {self.id}"

    def _stored(self, column: SealedColumn[T]) -> Ciphertext:
        sealed: Ciphertext | None = getattr(self, column.name)
        if sealed is None:
            raise unreadable()
        return sealed

    def _place(self, column: SealedColumn[T]) -> str:
        return f"{self._meta.table_name}.{column.column_name}/{self.id}/{self.owner()}"


class UnderMaster(Sealed):
    """A row that names the master key which protects it."""

    key_version = IntegerField(null=True)

    def shred(self) -> None:
        super().shred()
        self.key_version = None

    @classmethod
    def under_master(cls) -> SealedColumn[Any]:
        """The column that the master key itself encrypts."""
        return cls.sealed_columns()[0]

    def master(self) -> MasterKey:
        if self.key_version is None:
            raise unreadable()
        return bound_keys().version(self.key_version)


class MasterSealed(UnderMaster):
    """A row encrypted with a master key itself."""

    def cipher(self) -> Cipher:
        return self.master().cipher

    def write(self, column: SealedColumn[T], value: T) -> None:
        self.key_version = bound_keys().active().version
        super().write(column, value)


class AccountRow(Sealed):
    """A row under a data key of its account, which re-encryption replaces under the lock."""

    def require_writable(self) -> None:
        if not holds_lock(Lock.ACCOUNT, self.owner()):
            raise RuntimeError("an account's rows are written only under its lock")


class KeyHolder(UnderMaster, AccountRow):
    """A row with a data key of its own. Without that key, what it encrypted is gone."""

    _cipher: Cipher | None = None

    wrapped_key = SealedColumn(bytes)

    def cipher(self) -> Cipher:
        if self._cipher is None:
            column = type(self).wrapped_key
            key = self.master().cipher.decrypt(self._stored(column), self._place(column))
            self._cipher = Cipher(key)
        return self._cipher

    @classmethod
    def under_master(cls) -> SealedColumn[Any]:
        return cls.wrapped_key

    def plaintexts(self) -> dict[str, bytes]:
        if self.wrapped_key is not None:
            self.cipher()  # a damaged key must show even while it encrypts nothing
        return super().plaintexts()

    def take_new_key(self) -> None:
        """Whatever the old key encrypted must be written again."""
        master = bound_keys().active()
        self._cipher = Cipher.generate()
        self.key_version = master.version
        place = self._place(type(self).wrapped_key)
        self.wrapped_key = master.cipher.encrypt(self._cipher.key, place, KEY_BYTES)

    def holding(self, rows: Iterable[H]) -> list[H]:
        """Let `rows` use this key, and return them oldest first."""
        held = sorted(rows, key=lambda row: row.created_at)
        for row in held:
            row.holder = self
        return held


class HolderSealed(AccountRow):
    """A row that is encrypted with the data key of another row, its `holder`."""

    holder: KeyHolder | None = None

    @property
    def holder_place(self) -> tuple[str | None, UUID]:
        """The table and the id of the holder, by the declaration."""
        return self.declared.key_of, self.__data__[HOLDER_FIELDS[str(self.declared.key_of)]]

    def cipher(self) -> Cipher:
        if self.holder is None:
            raise unreadable()
        return self.holder.cipher()

    def write(self, column: SealedColumn[T], value: T) -> None:
        if not self.holder or (self.holder._meta.table_name, self.holder.id) != self.holder_place:
            raise RuntimeError("only the declared holder's key may encrypt a row")
        super().write(column, value)


def is_unpadded(row: Sealed) -> bool:
    sealed = getattr(row, row.under_master().name) if isinstance(row, UnderMaster) else None
    return bool(sealed and sealed.startswith(UNPADDED))
