"""Objects as files in a directory, for one machine.

Without `kept/` the storage is down, not empty: that is how an unmounted disk looks.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from contracts.errors import RecordNotFound
from infra.storage.base import PIECE_BYTES, checked, on_disk
from infra.storage.refusals import refused, writing_to


class DirectoryStorage:
    separator = "_"

    def __init__(self, root: Path) -> None:
        self._root, self._kept = root, root / "kept"
        if root.is_file():
            raise ValueError("PIN_STORAGE_URL names a file, not a directory")

    def set_up(self) -> None:
        with writing_to("storage"):
            for folder in (self._root, self._kept):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def ping(self, *, for_writing: bool = False) -> None:
        with on_disk():
            os.scandir(self._kept).close()
            if for_writing and not os.access(self._kept, os.W_OK):
                is_read_only = os.statvfs(self._kept).f_flag & os.ST_RDONLY
                raise refused("storage", "read_only" if is_read_only else "denied")

    def write(self, name: str, content: IO[bytes]) -> bool:
        path = self._path(name)
        with writing_to("storage"):
            folders = path.parents[: name.count("/") + 1]
            for folder in reversed(folders[:-1]):
                folder.mkdir(mode=0o700, exist_ok=True)
            # A link appears whole, and only the first one is made.
            # Its own `with` would leave the draft behind if the last flush failed.
            with closing(NamedTemporaryFile(dir=path.parent, prefix=".")) as draft:
                content.seek(0)
                shutil.copyfileobj(content, draft.file)
                draft.flush()
                os.fsync(draft.fileno())
                try:
                    path.hardlink_to(draft.name)
                except FileExistsError:
                    return False
            for folder in folders:
                _sync(folder)
        return True

    def read(self, name: str) -> Iterator[bytes]:
        path = self._path(name)
        with on_disk():
            try:
                file = path.open("rb")
            except FileNotFoundError:
                raise RecordNotFound from None
            with file:
                while piece := file.read(PIECE_BYTES):
                    yield piece

    def names(self, folder: str, after: str = "") -> Iterator[str]:
        path = self._path(folder)
        with on_disk(), suppress(FileNotFoundError), os.scandir(path) as found:
            yield from (each.name for each in found if each.name > after and each.name[0] != ".")

    def delete(self, name: str) -> None:
        path = self._path(name)
        with writing_to("storage"), suppress(FileNotFoundError):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()

    def _path(self, name: str) -> Path:
        path = self._root / checked(name)
        self.ping()  # with the disk unmounted every file is missing, and none has been deleted
        return path


def _sync(folder: Path) -> None:
    """The database is about to say that the file exists, so its name must outlive a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
