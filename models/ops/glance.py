"""How the console reads: also while the database catches up, and without waiting for a lock."""

from collections.abc import Iterator
from contextlib import contextmanager

from infra.database import Standing, db, transaction


@contextmanager
def glance() -> Iterator[None]:
    with transaction(read_only=True, needs=Standing.UNKNOWN):
        db.defer("SET LOCAL lock_timeout = '1s'")
        yield
