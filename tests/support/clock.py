"""Moving the service's time: Python's in this process, and PostgreSQL's in one database."""

import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from unittest import mock

from contracts.kit import clock

# Stepped stacks begin here: far from midnight and from any job's minute, in whatever year they run.
START = datetime(2027, 3, 10, 12, tzinfo=clock.PLATFORM_ZONE)

# Run before the migrations, so that the columns' defaults move too.
MAKE_MOVABLE = """
    ALTER FUNCTION pg_catalog.now() RENAME TO true_now;
    ALTER FUNCTION pg_catalog.clock_timestamp() RENAME TO true_clock_timestamp;
"""
MOVE = """
    CREATE OR REPLACE FUNCTION pg_catalog.now() RETURNS timestamptz LANGUAGE sql STABLE
        RETURN true_now() + make_interval(secs => {0});
    CREATE OR REPLACE FUNCTION pg_catalog.clock_timestamp() RETURNS timestamptz LANGUAGE sql
        RETURN true_clock_timestamp() + make_interval(secs => {0})
"""

_skipped = [0.0]


def skip(gap):
    """Let caches and pauses age by a timedelta. This is never taken back."""
    _skipped[0] += max(0.0, gap.total_seconds())


def elapsing():
    """A block in which `skip` works. A test run is inside one."""

    def monotonic():
        return time.monotonic() + _skipped[0]

    return mock.patch.object(clock, "monotonic", monotonic)


class Clock:
    """It runs at the true pace, `gap` ahead of the true time."""

    def __init__(self, sql):
        self._sql = sql
        self.gap = timedelta()

    def advance(self, gap):
        self.gap += gap
        self._sql(MOVE.format(self.gap.total_seconds()))
        skip(gap)

    def until(self, moment):
        return moment - datetime.now(UTC) - self.gap

    @contextmanager
    def in_force(self):
        own = self

        class Moved(datetime):
            @classmethod
            def now(cls, tz=None):
                return datetime.now(tz) + own.gap

        with mock.patch.object(clock, "datetime", Moved):
            yield
