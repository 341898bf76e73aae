"""What the two back ends have in common."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO, Protocol

from contracts.errors import StorageUnavailable
from infra.logs import log

PIECE_BYTES = 128 * 1024

_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*", re.ASCII)


@dataclass(frozen=True)
class StorageSettings:
    url: str
    endpoint: str | None = None
    region: str | None = None
    access_key: str | None = None
    secret_key: str | None = field(default=None, repr=False)


class Storage(Protocol):
    """Objects by name, a relative path. None ever changes. An outage raises StorageUnavailable."""

    # What stands between the owner's id and the file's in the names of release 0.1.0.
    separator: str

    def set_up(self) -> None:
        """Make a new storage usable. Call it only while the database knows of no file."""

    def ping(self, *, for_writing: bool = False) -> None:
        """Return only if it answers and, `for_writing`, is not plainly read-only."""

    def write(self, name: str, content: IO[bytes]) -> bool:
        """Store the whole of `content` for good, or return False if the name is taken."""

    def read(self, name: str) -> Iterator[bytes]:
        """The bytes in pieces. The first step raises RecordNotFound if there are none."""

    def names(self, folder: str, after: str = "") -> Iterator[str]:
        """The objects and folders right inside `folder` that sort above `after`, in any order."""

    def delete(self, name: str) -> None:
        """Remove the object, or everything under the name, if there is any."""


def checked(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise ValueError("A storage name is a plain relative path")
    return name


@contextmanager
def on_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        log.warning("neighbour unavailable", neighbour="storage", cause=error.strerror)
        raise StorageUnavailable from None
