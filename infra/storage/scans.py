"""A scan's objects: its original, and a picture and a thumbnail for each page."""

import hmac
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from hashlib import sha256
from uuid import UUID

from contracts.errors import AlreadyUploaded, RecordNotFound, StorageNotWritable
from contracts.scan import StoredFile
from infra.cipher import KEY_BYTES
from infra.storage.base import Storage
from infra.storage.spool import Spool

ORIGINAL = "original"

_OWNER = re.compile(r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
_FILE = re.compile(rf"{_OWNER.pattern}_{_OWNER.pattern}(?:\.sealed)?")


def page(number: int) -> str:
    return f"page-{number}"


def thumbnail(number: int) -> str:
    return f"thumbnail-{number}"


class ScanFiles:
    def __init__(self, storage: Storage, file: StoredFile) -> None:
        self._storage, self._file = storage, file
        self._folder = f"kept/{file.owner_id}_{file.file_id}.sealed"

    def spool(self, part: str) -> Spool:
        """A file that has no key yet is spooled under one that nobody keeps."""
        file = self._file
        return Spool(file.key or os.urandom(KEY_BYTES), f"{file.owner_id}/{file.file_id}/{part}")

    def upload(self, spool: Spool) -> None:
        """Store a filled spool as the original. Only the same bytes may be sent again."""
        if not self._storage.write(self._name(ORIGINAL), spool.file):
            with self.fetch(ORIGINAL) as first:
                if _digest(first) != _digest(spool):
                    raise AlreadyUploaded

    def write(self, part: str, content: Iterable[bytes]) -> None:
        """If the part is there already, it stays."""
        with self.spool(part) as spool:
            spool.fill(content)
            self._storage.write(self._name(part), spool.file)

    def fetch(self, part: str) -> Spool:
        """The whole part, checked, so that no reader gets the beginning of a damaged one."""
        if not self._file.key and part != ORIGINAL:
            raise RecordNotFound
        with ExitStack() as on_failure:
            spool = on_failure.enter_context(self.spool(part))
            try:
                if self._file.key:
                    spool.load(self._storage.read(self._name(part)))
                else:
                    spool.fill(self.read_plain("kept"))
            except StorageNotWritable:
                spool.pass_through(partial(self._content, part))
            on_failure.pop_all()
        return spool

    def delete(self) -> None:
        self.delete_plain()
        self._storage.delete(self._folder)

    def delete_parts(self, parts: Iterable[str]) -> None:
        for part in parts:
            self._storage.delete(self._name(part))

    # Release 0.1.0 put an upload under `staged`, and a copy under `kept` when it was attached.

    def read_plain(self, area: str) -> Iterator[bytes]:
        return self._storage.read(self._plain_name(area))

    def delete_plain(self) -> None:
        for area in "staged", "kept":
            self._storage.delete(self._plain_name(area))

    def _plain_name(self, area: str) -> str:
        return f"{area}/{self._file.owner_id}{self._storage.separator}{self._file.file_id}"

    def _content(self, part: str) -> Iterator[bytes]:
        if not self._file.key:
            return self.read_plain("kept")
        with self.spool(part) as empty:
            return empty.decrypted(self._storage.read(self._name(part)))

    def _name(self, part: str) -> str:
        """It depends on the key, so what was written under a key that got lost is in no way."""
        if self._file.key is None:
            raise RuntimeError("nothing is stored without a key")
        return f"{self._folder}/{hmac.digest(self._file.key, b'name', 'sha256').hex()[:8]}.{part}"


def fetch_located(storage: Storage, locate: Callable[[], StoredFile], part: str) -> Spool:
    """A file in the clear may get its key, and go, just after it was located."""
    file = locate()
    if file.key is None:
        with suppress(RecordNotFound):
            return ScanFiles(storage, file).fetch(part)
        file = locate()
    return ScanFiles(storage, file).fetch(part)


def stored_files(storage: Storage) -> Iterator[StoredFile]:
    """Every file, as far as its name tells. One may come twice."""
    for area in "kept", "staged":
        for name in storage.names(area):
            is_owners = _OWNER.fullmatch(name)  # a folder of release 0.1.0 in a bucket
            inner = (
                [f"{name}_{each}" for each in storage.names(f"{area}/{name}")]
                if is_owners
                else [name]
            )
            for found in filter(None, map(_FILE.fullmatch, inner)):
                yield StoredFile(UUID(found[1]), UUID(found[2]))


def _digest(spool: Spool) -> bytes:
    digest = sha256()
    for piece in spool.content():
        digest.update(piece)
    return digest.digest()
