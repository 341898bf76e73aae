"""The service's own code in the test's process, on a stack's servers, at a time of our choice."""

import os
from contextlib import contextmanager
from datetime import UTC, datetime, time
from unittest import mock

from psycopg2 import extensions

from contracts.kit import clock
from infra.database import db
from manage.opening import open_services


@contextmanager
def services_of(stack, env=None):
    """`Services` as the stack's processes open them. One at a time: the database is a global."""
    callback = extensions.get_wait_callback()
    with mock.patch.dict(os.environ, stack.environment(env), clear=True):
        try:
            with open_services() as services:
                assert services.keys.ready, services.keys.failure
                yield services
        finally:
            db.close()
            extensions.set_wait_callback(callback)


def run_job(job, services):
    """Run a job to its end, on any thread. Returns its last `Progress`, or None if it had none."""
    try:
        return [None, *job.run(services)][-1]
    finally:
        db.close()


@contextmanager
def later(gap):
    """Move `now()` and `today()` by a timedelta, in this process alone.

    Jobs look at every account, so do not run one on the shared stack at another time.
    """

    class Shifted(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + gap

    with mock.patch.object(clock, "datetime", Shifted):
        yield


def on_day(day):
    """Like `later`, to noon of this date on the platform."""
    return later(datetime.combine(day, time(12), clock.PLATFORM_ZONE) - datetime.now(UTC))
