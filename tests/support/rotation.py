"""The steps of a rotation in the test's own process, which is quicker than the commands."""

import os
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from actors.jobs.reencrypt import reencrypt
from contracts.access import Author, Role
from contracts.kit.trace import continue_trace
from infra.keyring import KeyFile
from models.keys.rotation import activate_key, add_key, remove_key, retire_key
from tests.support.full_account import sealed_columns
from tests.support.inprocess import opened, run_job, services_of
from tests.support.stepped import SteppedStack
from tests.support.waiting import eventually

OPERATOR = Author("specimen operator", Role.OPERATOR, continue_trace())


def with_new_key(ring):
    return replace(ring, keys=ring.keys | {max(ring.keys) + 1: os.urandom(32)})


def key_file(stack):
    return KeyFile(Path(stack.env["PIN_KEYS"]))


def activate_new_key(stack, *followers):
    """Add and activate a key, and return its version. On a live stack, name whom to wait for."""
    with opened(stack.env["DATABASE_URL"]):
        version = add_key(key_file(stack), OPERATOR)
        activate_key(key_file(stack), version, OPERATOR)
    if isinstance(stack, SteppedStack):
        stack.reload_keys()
    for name in followers:
        eventually(lambda name=name: active_in(stack[name]) == version)
    return version


def active_in(process):
    return [each["active"] for each in process.records() if each["event"] == "keys loaded"][-1]


def reencrypt_now(stack):
    with services_of(stack) as services:
        return run_job(reencrypt, services)


def retire(stack, version):
    with opened(stack.env["DATABASE_URL"]):
        retire_key(key_file(stack), version, OPERATOR)
    remove_key(key_file(stack), version)


def rows_under(stack, version):
    """The ids of the rows that refer to a key version, in any table of the real schema."""
    tables = stack.sql(
        "SELECT table_name FROM information_schema.columns"
        " WHERE table_schema = 'profile' AND column_name = 'key_version'"
    )
    tables.remove(("ledger",))  # its key is in storage
    query = "SELECT id::text FROM {} WHERE key_version = %s"
    return {row[0] for (table,) in tables for row in stack.sql(query.format(table), version)}


def dump(stack, without=()):
    """Every row of the tables that hold ciphertext, and of the outbox, less some columns."""
    tables = {table for table, _ in sealed_columns()} | {"outbox"}
    query = "SELECT to_jsonb(each) - %s::text[] FROM {} each ORDER BY id"
    return {table: stack.sql(query.format(table), list(without)) for table in tables}


def flipped(sealed):
    return sealed[:-1] + bytes([sealed[-1] ^ 1])


@contextmanager
def replaced(stack, cell, sealed):
    """Put other bytes in a `Cell` for a while."""
    update = f"UPDATE {cell.table} SET {cell.column} = %s WHERE id = %s"
    stack.sql(update, sealed, cell.row_id)
    try:
        yield
    finally:
        stack.sql(update, cell.sealed, cell.row_id)


def key_status(stack, env=None):
    lines = stack.run("keys", "status", env=env).stdout.splitlines()
    return [tuple(line.split(maxsplit=2)) for line in lines]
