from collections.abc import Iterator
from functools import partial
from uuid import UUID

from actors.declare import Progress, job
from infra.database import transaction
from infra.keys import Keys
from infra.logs import log
from infra.services import Services
from models.reencryption import (
    MASTER_SEALED,
    Moved,
    accounts_under,
    key_usage,
    move_account,
    move_rows,
    old_versions,
    rows_under,
)
from models.sealed import MasterSealed

BATCH = 100
# Writers that had not yet seen the new key may leave a few records behind a pass.
MAX_PASSES = 3
START = UUID(int=0)


@job("re-encrypt", "30 3 * * *", also_when=lambda services: bool(old_versions(services.keys)))
def reencrypt(services: Services) -> Iterator[Progress]:
    """What is left is whatever is still under an old key, so a killed run needs no bookmark."""
    keys = services.keys
    done = 0
    unreadable: set[str] = set()
    for _ in range(MAX_PASSES):
        keys.reload()
        with transaction(read_only=True):
            old, usage = old_versions(keys), key_usage()
        total, before = done + sum(sum(usage[version].values()) for version in old), done
        for moved in _move_everything(keys, old) if old else ():
            done += moved.records
            for record in set(moved.unreadable) - unreadable:
                log.error("record unreadable", job="re-encrypt", record=record)
            unreadable.update(moved.unreadable)
            yield Progress(done, max(done, total), len(unreadable))
        if done == before:
            return


def _move_everything(keys: Keys, old: list[int]) -> Iterator[Moved]:
    after = START
    while accounts := _next_accounts(old, after):
        for account_id in accounts:
            yield keys.writing(partial(_move_account, keys, account_id))
        after = accounts[-1]
    for table in MASTER_SEALED:
        last: UUID | None = START
        while last:
            moved, last = keys.writing(partial(_move_rows, keys, table, old, last))
            yield moved


def _next_accounts(old: list[int], after: UUID) -> list[UUID]:
    with transaction(read_only=True):
        return accounts_under(old, after, BATCH)


def _move_account(keys: Keys, account_id: UUID) -> Moved:
    with transaction():
        return move_account(keys, account_id)


def _move_rows(
    keys: Keys, table: type[MasterSealed], old: list[int], after: UUID
) -> tuple[Moved, UUID | None]:
    with transaction():
        rows = rows_under(table, old, after, BATCH)
        return move_rows(keys, rows), rows[-1].id if rows else None
