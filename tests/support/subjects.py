"""Erasing and exporting as an operator does, and looking for what is left."""

import json
import re
import zipfile
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass
from uuid import uuid4

from contracts.errors import RecordUnreadable
from infra.storage.spool import Spool
from tests.support.full_account import decrypt_everything
from tests.support.marks import found_in

REASON = "Request 17"


def erase(stack, user_id, *options, **how):
    return stack.run("erase", user_id, "--reason", REASON, "--yes", *options, **how)


def planned(output):
    """The counts that `erase` showed, by kind."""
    lines = (line.split(maxsplit=1) for line in output.splitlines() if line.startswith("  "))
    return {kind: int(count) for count, kind in lines if count.isdigit()}


@dataclass(frozen=True)
class Archive:
    files: dict[str, bytes]

    @classmethod
    def read(cls, path):
        with zipfile.ZipFile(path) as archive:
            return cls({name: archive.read(name) for name in archive.namelist()})

    @property
    def data(self):
        return json.loads(self.files["data.json"])

    def holds(self, marks):
        return found_in(b"".join(self.files.values()), marks)


def export(stack, user_id, *options, **how):
    path = stack.folder / f"{uuid4()}.zip"
    stack.run("export-subject", user_id, "--out", path, *options, **how)
    return Archive.read(path)


def cells_of(stack, user_id):
    return [cell for cell in decrypt_everything(stack) if cell.owner_id == user_id]


def recoverable(stack, marks):
    """The marks that someone with the database, the storage and every master key can find."""
    found = [cell.clear or b"" for cell in decrypt_everything(stack)]
    tables = stack.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'profile'")
    for (table,) in tables:
        found += [row.encode() for (row,) in stack.sql(f'SELECT t::text FROM "{table}" t')]
    return found_in(b"\n".join([*found, *_opened_files(stack, b"".join(found))]), marks)


def _opened_files(stack, known):
    """Each file as it is stored, and under any key that stands in `known`."""
    keys = {b64decode(each) for each in re.findall(rb'"([\w+/]{43}=)"', known)}
    for path in stack.storage.rglob("*"):
        with suppress(FileNotFoundError, IsADirectoryError):  # the clean-up may be at work
            yield (stored := path.read_bytes())
            place = f"{path.parent.stem.replace('_', '/')}/{path.suffix[1:]}"
            for key in keys:
                with suppress(RecordUnreadable), Spool(key, place) as spool:
                    spool.load([stored])
                    yield b"".join(spool.content())


def stored_files(stack, user_id):
    """The ids of the account's files, wherever in storage they are."""
    return {path.stem.split("_")[1] for path in stack.storage.glob(f"*/{user_id}_*")}


def damage(stack, table, column, row_id):
    """Change one bit of a ciphertext."""
    flipped = f"set_byte({column}, 20, get_byte({column}, 20) # 1)"
    assert stack.sql(f"UPDATE {table} SET {column} = {flipped} WHERE id = %s RETURNING 1", row_id)
