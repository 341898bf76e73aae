"""Scans in a directory, for one machine. `web.files` serves its links.

A file is written in `partial/`, renamed into `staged/` when whole, and hard-linked into `kept/`.
Nothing writes to a file after its rename, so the bytes that were checked are the bytes kept.

Without `kept/` the storage is down, not empty: that is how an unmounted disk looks.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from uuid import uuid4

import structlog

from contracts.errors import RecordNotFound, StorageUnavailable
from infra.storage import content
from infra.storage.base import Link, checked_key, link_expiry, origin_of
from infra.storage.tickets import DownloadTicket, Tickets, UploadTicket

ROUTE = "/files"
PIECE_BYTES = 256 * 1024
# Linking finds no file if another upload replaces it at that very moment.
LINK_ATTEMPTS = 10

log = structlog.get_logger()


class DirectoryStorage:
    def __init__(self, root: Path, public_url: str) -> None:
        self.origin = origin_of(public_url)
        self._links = public_url.rstrip("/") + ROUTE
        self._root = root
        self._areas = root / "partial", root / "staged", root / "kept"
        self._partial, self._staged, self._kept = self._areas
        if root.is_file():
            raise ValueError("PIN_STORAGE_URL names a file, not a directory")

    @cached_property
    def tickets(self) -> Tickets:
        self.ping()
        with _disk():
            return Tickets(self._root / "secret")

    def set_up(self) -> None:
        with _disk():
            for folder in (self._root, self._kept):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def ping(self) -> None:
        with _disk():
            self._kept.stat()
            # Backups tend to leave out empty folders.
            for area in (self._partial, self._staged):
                area.mkdir(mode=0o700, exist_ok=True)
        if not all(os.access(area, os.R_OK | os.W_OK | os.X_OK) for area in self._areas):
            raise StorageUnavailable

    def upload_link(self, key: str, content_type: str, size: int) -> Link:
        ticket = UploadTicket(checked_key(key), content_type, link_expiry(), size)
        url = f"{self._links}/{self.tickets.issue(ticket)}"
        return Link(url, "PUT", {"Content-Type": str(content_type)}, ticket.expires_at)

    def download_link(self, key: str, file_name: str, content_type: str) -> Link:
        disposition = content.content_disposition(file_name, content_type)
        ticket = DownloadTicket(checked_key(key), content_type, link_expiry(), disposition)
        return Link(f"{self._links}/{self.tickets.issue(ticket)}", "GET", {}, ticket.expires_at)

    def begin_upload(self, key: str) -> "Upload":
        with _disk():
            return Upload(self._new_partial(key), self._staged / _name(key))

    def keep(self, key: str, content_type: str, size: int) -> None:
        self.ping()
        kept = self._kept / _name(key)
        with _disk():
            if not kept.exists():
                self._promote(key, content_type, size)
            if not kept.exists():
                raise content.invalid(content.NOT_UPLOADED)
            _check(kept, content_type, size)
            _sync(self._kept)

    def kept_file(self, key: str) -> Path:
        self.ping()
        kept = self._kept / _name(key)
        with _disk():
            if not kept.exists():
                raise RecordNotFound
        return kept

    def read(self, key: str) -> Iterator[bytes]:
        with _disk(), self.kept_file(key).open("rb") as file:
            while piece := file.read(PIECE_BYTES):
                yield piece

    def discard_upload(self, key: str) -> None:
        # With the disk unmounted every file is missing, and none of them has been deleted.
        self.ping()
        with _disk():
            (self._staged / _name(key)).unlink(missing_ok=True)

    def delete(self, key: str) -> None:
        with _disk():
            # What a killed process left half written.
            for partial in self._partial.glob(f"{_name(key)}~*"):
                partial.unlink(missing_ok=True)
            self.discard_upload(key)
            (self._kept / _name(key)).unlink(missing_ok=True)

    def _promote(self, key: str, content_type: str, size: int) -> None:
        # A name of our own pins the bytes, whatever is uploaded meanwhile.
        pinned = self._new_partial(key)
        try:
            for _ in range(LINK_ATTEMPTS):
                with suppress(FileNotFoundError):
                    pinned.hardlink_to(self._staged / _name(key))
                    break
            with suppress(FileNotFoundError, FileExistsError):
                _check(pinned, content_type, size)
                (self._kept / _name(key)).hardlink_to(pinned)
        finally:
            pinned.unlink(missing_ok=True)

    def _new_partial(self, key: str) -> Path:
        return self._partial / f"{_name(key)}~{uuid4().hex}"


class Upload:
    """A file on its way in. `close` leaves nothing of it, unless `finish` came first."""

    def __init__(self, partial: Path, staged: Path) -> None:
        self._partial = partial
        self._staged = staged
        self._file = os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb")

    def write(self, piece: bytes) -> None:
        with _disk():
            self._file.write(piece)

    def finish(self) -> None:
        with _disk():
            self._file.flush()
            os.fsync(self._file.fileno())
            self._partial.replace(self._staged)

    def close(self) -> None:
        with _disk(), self._file:
            self._partial.unlink(missing_ok=True)


def _name(key: str) -> str:
    """One flat name, so that a deletion leaves no folders named after their owner."""
    return checked_key(key).replace("/", "_")


def _check(path: Path, content_type: str, size: int) -> None:
    content.check_size(path.stat().st_size, size)
    with path.open("rb") as file:
        content.check_type(file.read(content.HEAD_BYTES), content_type)


def _sync(folder: Path) -> None:
    """The database is about to say that the file exists, so its name must outlive a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def _disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        log.warning("neighbour unavailable", neighbour="storage", cause=error.strerror)
        raise StorageUnavailable from None
