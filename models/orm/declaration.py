"""What a sealed table says of itself. Rotation, erasure and export follow from it."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, Protocol
from uuid import UUID


class About(Enum):
    """Whose data a row holds. An account's erasure or export takes its rows of every kind."""

    ACCOUNT = auto()  # nobody's in particular, so one person's erasure or export leaves it
    PERSON = auto()  # the person in `person_id`
    MENTIONED = auto()  # everyone whose records its content names by id


@dataclass(frozen=True)
class Declaration:
    """`name` is a plural for operators. `key_of` says whose data key encrypts the rows."""

    name: str
    about: About
    key_of: Literal["profile", "person"] | None = None


class Someone(Protocol):
    """A person, as far as a row needs to know to tell whether it is about them."""

    @property
    def id(self) -> UUID: ...

    @property
    def is_self(self) -> bool: ...

    @property
    def is_active(self) -> bool: ...
