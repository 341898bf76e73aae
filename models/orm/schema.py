"""Creating and migrating schema `profile`."""

import random
import time
from collections.abc import Callable
from pathlib import Path

from playhouse.migrations import Migration, Runner

from contracts.errors import DatabaseAhead, DatabaseBusy
from infra.database import SCHEMA, Lock, db, lift_time_limits, transaction, use_database
from infra.sqlstate import is_conflict

MIGRATIONS = Path(__file__).parents[1] / "migrations"

# Readers of a table queue behind a migration that waits for it, so it waits this long for each.
LOCK_WAIT = "200ms"
RETRY_SECONDS = (0.5, 2.0)


def open_database(url: str) -> None:
    use_database(url, max(file.stem for file in MIGRATIONS.glob("[0-9]*.py")))


def migrate(on_busy: Callable[[str], None]) -> list[str]:
    """Apply the missing migrations, each in its own transaction, and name them.

    `on_busy` hears of a migration each time that it steps back from a table in use.
    """
    applied: list[str] = []
    try:
        while True:
            migration = None
            try:
                with transaction(any_schema=True):
                    if not (migration := _take_turn()):
                        return applied
                    _apply(migration)
                applied.append(migration.name)
            except DatabaseBusy as busy:
                if not (migration and is_conflict(busy)):
                    raise
                on_busy(migration.name)
                time.sleep(random.uniform(*RETRY_SECONDS))  # noqa: S311 - out of step with any job
    finally:
        db.close()


def is_migrated() -> bool:
    with transaction(read_only=True, any_schema=True):
        return not _missing()


def _missing() -> list[Migration]:
    """Raises `DatabaseAhead` if a later release has migrated."""
    migrations = _runner().status()
    if any(each.path is None for each in migrations):
        raise DatabaseAhead
    return [each for each in migrations if not each.applied]


def _take_turn() -> Migration | None:
    """Wait for any other `migrate`, and find what comes next."""
    lift_time_limits()
    db.execute_sql("SELECT pg_advisory_xact_lock(%s, 0)", (int(Lock.MIGRATIONS),))
    return next(iter(_missing()), None)


def _apply(migration: Migration) -> None:
    runner = _runner()
    db.execute_sql("SET LOCAL lock_timeout = %s", (LOCK_WAIT,))
    # Even with IF NOT EXISTS, creating needs a right that the schema's owner may lack.
    if not db.execute_sql("SELECT FROM pg_namespace WHERE nspname = %s", (SCHEMA,)).rowcount:
        db.execute_sql(f"CREATE SCHEMA {SCHEMA}")
    runner.History.create_table()
    # Each writer has read this table, so none that checked the old schema commits later.
    db.execute_sql("LOCK schema_migration")
    migration.load().up(runner.migrator, db)  # `runner.up` would commit by itself
    runner.History.create(name=migration.name)


def _runner() -> Runner:
    return Runner(db, str(MIGRATIONS), schema=SCHEMA)
