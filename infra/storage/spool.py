"""A file's format in storage: a format byte, then Cobblestone-256, which is AES-GCM in chunks."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import Self

from cryptography.cobblestone import Cobblestone256Decryptor, Cobblestone256Encryptor
from cryptography.exceptions import InvalidTag

from infra.cipher import unreadable
from infra.storage.base import PIECE_BYTES
from infra.storage.refusals import writing_to

FORMAT = b"\x01"


class Spool:
    """One file on its way to or from storage. What it puts on the local disk is ciphertext.

    `place` says where the file belongs. Anywhere else it does not open.
    """

    def __init__(self, key: bytes, place: str) -> None:
        self.size = 0  # of the content
        self.file = SpooledTemporaryFile(PIECE_BYTES)  # noqa: SIM115 - closed on exit
        self.source: Callable[[], Iterator[bytes]] | None = None  # if it holds nothing itself
        self._secret = key, FORMAT + place.encode()
        self._encryptor = Cobblestone256Encryptor(*self._secret)
        self.file.write(FORMAT)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with suppress(OSError):  # it tries again to flush what the disk has refused
            self.file.close()

    def add(self, content: bytes) -> None:
        self.size += len(content)
        self._write(self._encryptor.update(content))

    def finish(self) -> None:
        self._write(self._encryptor.finalize())

    def fill(self, content: Iterable[bytes]) -> None:
        for piece in content:
            self.add(piece)
        self.finish()

    def load(self, stored: Iterable[bytes]) -> None:
        """Take in a stored file. Unless all of it is sound, raise RecordUnreadable."""

        def copied() -> Iterator[bytes]:
            for piece in stored:
                self._write(piece)
                yield piece

        self.file.seek(0)
        self.size = sum(map(len, self.decrypted(copied())))

    def pass_through(self, source: Callable[[], Iterator[bytes]]) -> None:
        """Do without the disk: read all the content now to check it, and again when wanted."""
        self.close()
        self.source, self.size = source, sum(map(len, source()))

    def content(self) -> Iterator[bytes]:
        if self.source:
            return self.source()
        self.file.seek(0)
        return self.decrypted(iter(partial(self.file.read, PIECE_BYTES), b""))

    def decrypted(self, sealed: Iterator[bytes]) -> Iterator[bytes]:
        decryptor, first = Cobblestone256Decryptor(*self._secret), next(sealed, b"")
        if not first.startswith(FORMAT):
            raise unreadable()
        try:
            yield decryptor.update(first[1:])
            yield from map(decryptor.update, sealed)
            yield decryptor.finalize()
        except InvalidTag:
            raise unreadable() from None

    def _write(self, sealed: bytes) -> None:
        with writing_to("spool"):
            self.file.write(sealed)
            self.file.flush()
