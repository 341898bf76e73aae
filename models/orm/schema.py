"""Creating and migrating schema `profile`."""

import random
import time
from collections.abc import Callable
from pathlib import Path

from peewee import OperationalError
from playhouse.migrations import Runner
from psycopg2.errors import DeadlockDetected, LockNotAvailable

from contracts.errors import DatabaseAhead
from infra.database import SCHEMA, Lock, db, lift_time_limits, transaction, use_database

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
    try:
        with transaction(any_schema=True):
            lift_time_limits()
            db.execute_sql("SELECT pg_advisory_lock(%s, 0)", (int(Lock.MIGRATIONS),))
            # Even with IF NOT EXISTS, creating needs a right that the schema's owner may lack.
            if db.execute_sql("SELECT to_regnamespace(%s)", (SCHEMA,)).fetchone()[0] is None:
                db.execute_sql(f"CREATE SCHEMA {SCHEMA}")
            db.execute_sql("SET lock_timeout = %s", (LOCK_WAIT,))
            missing = _missing()
        for name in missing:
            while not _try_applying(name):
                on_busy(name)
                time.sleep(random.uniform(*RETRY_SECONDS))  # noqa: S311 - out of step with any job
        return missing
    finally:
        db.close()


def is_migrated() -> bool:
    with transaction(read_only=True, any_schema=True):
        return not _missing()


def _missing() -> list[str]:
    """Raises `DatabaseAhead` if a later release has migrated."""
    migrations = _runner().status()
    if any(each.path is None for each in migrations):
        raise DatabaseAhead
    return [each.name for each in migrations if not each.applied]


def _try_applying(name: str) -> bool:
    runner = _runner()
    try:
        runner.History.create_table()
        with db.atomic():
            # Each writer has read this table, so none that checked the old schema commits later.
            db.execute_sql("LOCK schema_migration")
            runner.up(name)
    except OperationalError as error:
        if isinstance(getattr(error, "orig", None), LockNotAvailable | DeadlockDetected):
            return False
        raise
    return True


def _runner() -> Runner:
    return Runner(db, str(MIGRATIONS), schema=SCHEMA)
