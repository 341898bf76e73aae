"""What the two back ends have in common."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Protocol
from urllib.parse import urlsplit

from contracts.kit.clock import now

LINK_LIFE = timedelta(minutes=5)

_KEY = re.compile(r"[0-9A-Za-z-]+(/[0-9A-Za-z-]+)*")


@dataclass(frozen=True)
class StorageSettings:
    url: str
    public_url: str
    endpoint: str | None = None
    public_endpoint: str | None = None
    region: str | None = None
    access_key: str | None = None
    secret_key: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Link:
    url: str = field(repr=False)
    method: str
    headers: dict[str, str]
    expires_at: datetime


class Storage(Protocol):
    """Scans by key, a relative path of UUIDs. An outage raises StorageUnavailable.

    An upload lands in a staging area. `keep` copies it to where no upload link reaches.
    """

    @property
    def origin(self) -> str:
        """Where links point, for a content security policy."""

    def set_up(self) -> None:
        """Make a new storage usable. Call it only while the database knows of no file."""

    def ping(self) -> None:
        """Return only if the storage answers."""

    def upload_link(self, key: str, content_type: str, size: int) -> Link:
        """A PUT of exactly `size` bytes. It is made without asking the storage."""

    def keep(self, key: str, content_type: str, size: int) -> None:
        """Make the upload permanent, or raise ScanInvalid and let the client upload again.

        Once a key is kept its bytes never change: a repeat only checks them. The staged copy
        stays until `discard_upload`, which is best called when the upload link has expired.
        """

    def download_link(self, key: str, file_name: str, content_type: str) -> Link:
        """A GET of the kept bytes. It is made without asking the storage."""

    def read(self, key: str) -> Iterator[bytes]:
        """The kept bytes in pieces. The first step raises RecordNotFound if there are none."""

    def discard_upload(self, key: str) -> None:
        """Remove the staged copy, if any. A live upload link can still make another."""

    def delete(self, key: str) -> None:
        """Remove the staged and the kept copy, if any."""


def checked_key(key: str) -> str:
    if not _KEY.fullmatch(key):
        raise ValueError("A storage key is a relative path of UUIDs")
    return key


def link_expiry() -> datetime:
    # Signatures count whole seconds, and a link must not end before it says it does.
    return now().replace(microsecond=0) + LINK_LIFE


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"
