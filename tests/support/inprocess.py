"""The service's own code in the test's process, where the database and the log are globals."""

from contextlib import contextmanager
from datetime import timedelta

import structlog

from infra.database import db
from manage.opening import open_services
from models.orm.schema import open_database
from tests.support.clock import skip


@contextmanager
def globals_kept():
    """After the block they are as they were, for the stack that may be running around it."""
    url, gate, logs = db.database, db.gate, structlog.get_config()
    try:
        yield
    finally:
        db.init(url)  # which closes this thread's connection
        db.gate = gate
        structlog.configure(**logs)
        if db.breaker.is_open:
            skip(timedelta(seconds=1))


@contextmanager
def opened(url):
    with globals_kept():
        open_database(url)
        yield


@contextmanager
def services_of(stack, env=None):
    """`Services` as one more of the stack's processes would open them."""
    with stack.settings_set(env), globals_kept(), open_services() as services:
        assert services.keys.ready, services.keys.failure
        yield services


def run_job(job, services):
    """Run a job to its end, on any thread. Returns its last `Progress`, or None if it had none."""
    return [None, *job.run(services)][-1]
