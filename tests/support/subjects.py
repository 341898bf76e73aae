"""Erasing and exporting as an operator does, and looking for what is left."""

import json
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from uuid import uuid4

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
    for path in stack.storage.glob("*/*"):
        with suppress(FileNotFoundError):  # the clean-up may be at work
            found.append(path.read_bytes())
    return found_in(b"\n".join(found), marks)


def stored_files(stack, user_id):
    """The ids of the account's files, wherever in storage they are."""
    return {path.name.split("_")[1] for path in stack.storage.glob(f"*/{user_id}_*")}


def damage(stack, table, column, row_id):
    """Change one bit of a ciphertext."""
    flipped = f"set_byte({column}, 20, get_byte({column}, 20) # 1)"
    assert stack.sql(f"UPDATE {table} SET {column} = {flipped} WHERE id = %s RETURNING 1", row_id)
