"""Encrypted columns. They refuse plain bytes, and reading one is an explicit call."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Any, Generic, TypeVar
from uuid import UUID

from peewee import IntegerField

from infra.cipher import Cipher, Ciphertext, unreadable
from infra.database import Lock, holds_lock
from infra.keyring import MasterKey
from infra.keys import bound_keys
from models.orm.base import Column, Record

T = TypeVar("T")
H = TypeVar("H", bound="HolderSealed")


class SealedColumn(Column[Ciphertext | None], Generic[T]):
    def __init__(self, holds: type[T], column_name: str | None = None) -> None:
        super().__init__(null=True, column_name=column_name)
        self.holds = holds

    def db_value(self, value: object) -> bytes | None:
        if value is not None and not isinstance(value, Ciphertext):
            raise TypeError("an encrypted column takes only a ciphertext")
        return None if value is None else bytes(value)

    def python_value(self, value: memoryview | None) -> Ciphertext | None:
        return None if value is None else Ciphertext(value)


class Sealed(Record):
    """A row with encrypted columns, each bound to its table, column, row and owner."""

    @abstractmethod
    def cipher(self) -> Cipher: ...

    def owner(self) -> UUID | None:
        owner_id: UUID | None = self.__data__["owner_id"]
        return owner_id

    def read(self, column: SealedColumn[T]) -> T:
        return self.cipher().open(self._stored(column), self._place(column), column.holds)

    def write(self, column: SealedColumn[T], value: T) -> None:
        setattr(self, column.name, self.cipher().seal(value, self._place(column)))

    @classmethod
    def sealed_columns(cls) -> list[SealedColumn[Any]]:
        return [each for each in cls._meta.sorted_fields if isinstance(each, SealedColumn)]

    def plaintexts(self) -> dict[str, bytes]:
        """What each filled column holds, unparsed, for encrypting it again."""
        return {
            column.name: self.cipher().decrypt(self._stored(column), self._place(column))
            for column in self.sealed_columns()
            if column.name != "wrapped_key" and getattr(self, column.name) is not None
        }

    def encrypt(self, contents: dict[str, bytes]) -> None:
        for name, content in contents.items():
            setattr(
                self, name, self.cipher().encrypt(content, self._place(getattr(type(self), name)))
            )

    def shred(self) -> None:
        """Empty every encrypted column, the data key's included."""
        for column in self.sealed_columns():
            setattr(self, column.name, None)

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

    def master(self) -> MasterKey:
        if self.key_version is None:
            raise unreadable()
        return bound_keys().version(self.key_version)


class MasterSealed(UnderMaster):
    """A row encrypted with a master key itself.

    It has one encrypted column: a write moves the row to the active key, and would strand another.
    """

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
        self.wrapped_key = master.cipher.encrypt(self._cipher.key, place)

    def holding(self, rows: Iterable[H]) -> list[H]:
        """Let `rows` use this key, and return them oldest first."""
        held = sorted(rows, key=lambda row: row.created_at)
        for row in held:
            row.holder = self
        return held


class HolderSealed(AccountRow):
    """A row that is encrypted with the data key of another row, its `holder`."""

    holder: KeyHolder

    def cipher(self) -> Cipher:
        return self.holder.cipher()
