"""Running a scheduled job under a lease, so that a killed run is taken up again."""

import time
from datetime import timedelta
from threading import Event

from actors.kit.declare import Job, Progress
from contracts.errors import Outage
from contracts.kit.clock import now
from infra.database import transaction
from infra.logs import log
from infra.metrics import count_run
from infra.services import Services
from infra.sqlstate import cause_of
from infra.tally import Ending
from models.ops.job import JobRow
from models.ops.job_run import JobRun

RENEW_SECONDS = 2.0
RETRY_PAUSE = timedelta(minutes=5)


def run_if_due(job: Job, services: Services, stopping: Event) -> None:
    """What Dramatiq calls. A message is only a hint: the job's row decides."""
    try:
        with transaction():
            row = JobRow.claim_running(job.name)
        if row:
            _run(job, row, services, stopping)
    except Outage as outage:
        log.warning("job waits for the end of an outage", job=job.name, cause=cause_of(outage))


def _run(job: Job, row: JobRow, services: Services, stopping: Event) -> None:
    started = renewed = time.perf_counter()
    began, progress, cause = now(), Progress(0, 0), None
    try:
        for progress in job.run(services):
            if stopping.is_set():
                with transaction():
                    row.hand_back()
                return
            if time.perf_counter() - renewed > RENEW_SECONDS:
                renewed = time.perf_counter()
                with transaction():
                    if not row.renew(progress.done, progress.total):
                        return
    except Outage:
        raise
    except Exception as error:
        cause = cause_of(error)
        log.error("job crashed", job=job.name, cause=cause, error=error)

    run, next_due = progress.ended(began, cause), job.next_due()
    retry_at = min(next_due, now() + RETRY_PAUSE)
    with transaction():
        row.renew(progress.done, progress.total)
        row.finish(next_due if run.succeeded else retry_at, succeeded=run.succeeded)
        JobRun.add(job.name, run)
    ending = Ending.OK if run.succeeded else Ending.FAILED
    count_run(job.name, started, ending, cause or "RecordsFailed")
    log.info("job ran", job=job.name, done=progress.done, failed=progress.failed)
