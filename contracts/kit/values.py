"""The base of every value that travels."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import Generic, Literal, TypeVar, dataclass_transform
from uuid import UUID

import msgspec

T = TypeVar("T")
V = TypeVar("V", bound="Value")
Language = Literal["en", "ru"]


@dataclass_transform(frozen_default=True)
class Value(msgspec.Struct, frozen=True, rename="camel"):
    """A frozen record that is JSON with camelCase keys. Its `repr` shows no content."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


class Words(Value):
    """One text in both of the service's languages."""

    en: str
    ru: str

    def spoken(self, language: Language) -> str:
        return self.ru if language == "ru" else self.en


class Status(StrEnum):
    ACTIVE = "Active"
    ARCHIVED = "Archived"


class Country(Value):
    id: UUID
    iso_code2: str


class Stamped(Value):
    """What every aggregate shows."""

    id: UUID
    version: int
    created_at: datetime
    updated_at: datetime


class Items(Value, Generic[T]):
    items: list[T]


class Page(Value, Generic[T]):
    items: list[T]
    next_cursor: str | None


def patched(value: V, changes: Value) -> V:
    """Copy `value` with each of its fields that `changes` sets."""
    named = {name: getattr(changes, name, msgspec.UNSET) for name in value.__struct_fields__}
    return msgspec.structs.replace(
        value, **{name: new for name, new in named.items() if new is not msgspec.UNSET}
    )


def require_fields(source: type[Value], target: type[Value], *, but: Iterable[str] = ()) -> None:
    """Call it where `target` is declared: `patched` would drop a field that it lacks."""
    if lost := set(source.__struct_fields__) - {*target.__struct_fields__, *but}:
        raise TypeError(f"{target.__name__} lacks {sorted(lost)} of {source.__name__}")


def differences(old: V, new: V) -> list[str]:
    """Name the fields that differ, as clients spell them."""
    names = zip(old.__struct_fields__, old.__struct_encode_fields__, strict=True)
    return [public for name, public in names if getattr(old, name) != getattr(new, name)]
