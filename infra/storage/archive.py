"""A subject's export as a ZIP archive, made piece by piece. Nothing reaches a disk in the clear."""

from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from typing import IO, cast
from uuid import UUID
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec

from contracts.errors import RecordNotFound, RecordUnreadable
from contracts.kit.clock import elapsed
from contracts.scan import StoredFile
from contracts.subject import Export
from infra.storage.base import Storage
from infra.storage.scans import ORIGINAL, fetch_located
from infra.storage.spool import Spool

PIECE_BYTES = 512 * 1024
LEFT_OUT = "left-out.txt"


class Archive:
    """`gaps` names the records and scans that are known by now to be damaged or lost.

    `locate` finds a file by its owner's id and its own.
    """

    def __init__(
        self, export: Export, storage: Storage, locate: Callable[[UUID, UUID], StoredFile]
    ) -> None:
        self._export, self._storage = export, storage
        self._locate = partial(locate, export.user_id)
        self.gaps = list(export.unreadable)

    def check(self, seconds: float) -> None:
        """Look for gaps beforehand, among as many scans as can be read in this time."""
        until = elapsed() + seconds
        for _, spool in self._scans():
            spool.close()
            if elapsed() > until:
                return

    def pieces(self) -> Iterator[bytes]:
        """Only the last has the table of contents, without which the rest is no archive."""
        sink = _Sink()
        # Scans do not shrink. But some readers refuse a `stored` entry whose size comes after it.
        with ZipFile(cast(IO[bytes], sink), "w", ZIP_DEFLATED, compresslevel=0) as archive:
            data = msgspec.json.format(msgspec.json.encode(self._export))
            archive.writestr("data.json", data, compresslevel=6)
            for path, spool in self._scans():
                with spool, archive.open(path, "w") as entry:
                    for content in spool.content():
                        entry.write(content)
                        if sink.size >= PIECE_BYTES:
                            yield sink.take()
            if self.gaps:
                archive.writestr(LEFT_OUT, "\n".join(["Damaged or lost:", *self.gaps, ""]))
        yield sink.take()

    def _scans(self) -> Iterator[tuple[str, Spool]]:
        for path, file_id in self._export.files.items():
            try:
                spool = fetch_located(self._storage, partial(self._locate, file_id), ORIGINAL)
            except (RecordNotFound, RecordUnreadable):
                self.gaps.append(path)
            else:
                yield path, spool


class _Sink:
    """It cannot seek, so `ZipFile` never goes back to what has been taken."""

    def __init__(self) -> None:
        self._buffer = BytesIO()

    @property
    def size(self) -> int:
        return self._buffer.tell()

    def write(self, content: bytes) -> int:
        return self._buffer.write(content)

    def flush(self) -> None:
        pass

    def take(self) -> bytes:
        taken, self._buffer = self._buffer, BytesIO()
        return taken.getvalue()
