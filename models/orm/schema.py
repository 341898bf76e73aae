"""Creating and migrating schema `profile`."""

from pathlib import Path

from playhouse.migrations import Runner

from infra.database import SCHEMA, Lock, db, lift_time_limits, transaction


def migrate() -> list[str]:
    """Apply the missing migrations, each in its own transaction, and name them."""
    try:
        with transaction():
            lift_time_limits()
            db.execute_sql("SELECT pg_advisory_lock(%s, 0)", (int(Lock.MIGRATIONS),))
            # Even with IF NOT EXISTS, creating needs a right that the schema's owner may lack.
            if db.execute_sql("SELECT to_regnamespace(%s)", (SCHEMA,)).fetchone()[0] is None:
                db.execute_sql(f"CREATE SCHEMA {SCHEMA}")
        return list(_runner().up())
    finally:
        db.close()


def is_migrated() -> bool:
    with transaction(read_only=True):
        return all(migration.applied for migration in _runner().status())


def _runner() -> Runner:
    return Runner(db, str(Path(__file__).parents[1] / "migrations"), schema=SCHEMA)
