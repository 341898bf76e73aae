import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from uuid import UUID

from actors.kit.aside import Aside, stops_all
from actors.kit.declare import Progress, job
from actors.ledger.sealing import keep_key
from contracts.errors import StorageUnavailable
from infra.database import transaction
from infra.keys import Keys
from infra.ledger import LedgerBroken
from infra.logs import log
from infra.services import Services
from models.keys.reencryption import (
    Moved,
    count_stale,
    has_unpadded,
    move_account,
    move_rows,
    old_versions,
    stale_accounts,
    stale_rows,
)
from models.ledger.position import Position
from models.orm.catalog import sealed_tables
from models.orm.sealed import MasterSealed

BATCH = 100
# A pass misses rows that are busy, or written by a process that has not yet seen the new key.
MAX_PASSES = 8
PASS_PAUSE = 0.5
START = UUID(int=0)


@job("re-encrypt", "30 3 * * *", also_when=lambda _: bool(old_versions()) or has_unpadded())
def reencrypt(services: Services) -> Iterator[Progress]:
    """What is left is whatever is still stale, so a killed run needs no bookmark."""
    progress = Progress(0, 0)
    for progress in _move_records(services.keys):
        yield progress
    with transaction(read_only=True):
        position = Position.read()
    try:
        keep_key(services, position)
    except (StorageUnavailable, LedgerBroken) as error:
        log.error("the ledger is still under an old key", cause=str(error))
        yield replace(progress, failed=progress.failed + 1)


def _move_records(keys: Keys) -> Iterator[Progress]:
    done = left_behind = 0
    unreadable: set[str] = set()
    old, left = _what_is_left(keys)
    for number in range(MAX_PASSES):
        if left <= left_behind:
            return
        time.sleep(PASS_PAUSE if number else 0)
        total, left_behind = done + left, 0
        for moved in _move_everything(keys, old):
            done += moved.records
            left_behind += moved.left_behind
            for record in set(moved.unreadable) - unreadable:
                log.error("record unreadable", job="re-encrypt", record=record)
            unreadable.update(moved.unreadable)
            yield Progress(done, max(done, total), len(unreadable))
        old, left = _what_is_left(keys)
    if (busy := left - left_behind) > 0:
        log.error("records are busy, or still written under an old key", versions=old, count=busy)
        yield Progress(done, done + left, len(unreadable) + busy)


def _what_is_left(keys: Keys) -> tuple[list[int], int]:
    keys.reload()
    with transaction(read_only=True):
        old = old_versions()
        return old, count_stale(old)


def _move_everything(keys: Keys, old: list[int]) -> Iterator[Moved]:
    after, aside = START, Aside("re-encrypt")
    while accounts := _next_accounts(old, after):
        for account_id in accounts:
            yield keys.writing(partial(_move_account, old, account_id, aside))
        after = accounts[-1]
    for table in sealed_tables(MasterSealed):
        last: UUID | None = START
        while last:
            moved, last = keys.writing(partial(_move_rows, table, old, last, BATCH, aside))
            yield moved


def _next_accounts(old: list[int], after: UUID) -> list[UUID]:
    with transaction(read_only=True):
        return stale_accounts(old, after, BATCH)


def _move_account(old: list[int], account_id: UUID, aside: Aside) -> Moved:
    moved: list[Moved] = []

    def move() -> None:
        with transaction():
            moved.append(move_account(account_id))

    if aside.attempt(move, account_id, account_id):
        return moved[-1]
    with transaction(read_only=True):
        return Moved(0, [f"account {account_id}"], count_stale(old, account_id))


def _move_rows(
    table: type[MasterSealed], old: list[int], after: UUID, limit: int, aside: Aside
) -> tuple[Moved, UUID | None]:
    """A batch that fails is halved until the row at fault is alone."""
    rows = []
    try:
        with transaction():
            rows = stale_rows(table, old, after, limit)
            return move_rows(rows), rows[-1].id if rows else None
    except Exception as error:
        if stops_all(error) or not rows:
            raise
        if len(rows) > 1:
            return _move_rows(table, old, after, len(rows) // 2, aside)
        aside.add(error, rows[0].id, None)
        return Moved(0, [rows[0].label], 1), rows[0].id
