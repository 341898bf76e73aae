"""The `clock` process: it runs parked commands, sends due jobs and keeps the ledger."""

from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from threading import Event, Thread
from uuid import UUID

import redis

from actors.kit.command import CommandRunner
from actors.kit.declare import Job
from actors.kit.loop import drive
from actors.ledger import sealing
from actors.ledger.keeper import SEAL_SECONDS, Keeper
from actors.registry import COMMAND_ACTORS, JOBS
from contracts.errors import Outage
from contracts.kit.clock import elapsed
from infra.database import transaction
from infra.logs import log
from infra.queue import JOBS_QUEUE, QUEUES
from infra.services import Services
from models.messaging.parking import accounts_waiting
from models.ops.job import JobRow

THREADS = 4
PARKED_POLL_SECONDS = 0.1
SCHEDULE_POLL_SECONDS = 1.0
UPKEEP_SECONDS = 5.0


class ParkedCommands:
    """Calls their actors directly, so writes go on without Redis and without workers."""

    def __init__(self, services: Services, pool: Executor, stopping: Event) -> None:
        self._keys = services.keys
        self._runner = CommandRunner(services, COMMAND_ACTORS)
        self._pool = pool
        self._stopping = stopping
        self._running: dict[UUID, Future[None]] = {}

    def step(self) -> int:
        self._keys.active()
        with transaction(read_only=True):
            waiting = accounts_waiting(limit=200)
        self._running = {key: run for key, run in self._running.items() if not run.done()}
        fresh = [account_id for account_id in waiting if account_id not in self._running]
        for account_id in fresh:
            self._running[account_id] = self._pool.submit(self._drain, account_id)
        return len(fresh)

    def _drain(self, account_id: UUID) -> None:
        try:
            while not self._stopping.is_set() and self._runner.run_first_parked(account_id):
                pass
        except Exception as error:
            if not isinstance(error, Outage):
                log.error("parked commands not run", account_id=str(account_id), error=error)
            self._stopping.wait(PARKED_POLL_SECONDS)


class Schedule:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._kept_up = 0.0

    def step(self) -> int:
        if elapsed() - self._kept_up > UPKEEP_SECONDS:
            self._keep_up()
            self._kept_up = elapsed()
        with transaction():
            due = [name for name in JobRow.claim_sending() if name in JOBS]
        with suppress(redis.RedisError):  # each is sent again until it has run
            for name in due:
                self._services.broker.send(JOBS_QUEUE, name)
        return len(due)

    def _keep_up(self) -> None:
        with suppress(redis.RedisError):
            for queue in QUEUES:
                self._services.broker.drop_leftovers(queue)
        for job in JOBS.values():
            with transaction():
                JobRow.declare(job.name, job.next_due())
            self._hasten_if_wanted(job)

    def _hasten_if_wanted(self, job: Job) -> None:
        """One job's check must not keep the others from being sent."""
        try:
            with suppress(Outage), transaction():
                if job.is_wanted and job.is_wanted(self._services):
                    JobRow.make_due_unless_failed(job.name)
        except Exception as error:
            log.error("job's check crashed", job=job.name, error=error)


def run_clock(services: Services, stopping: Event) -> None:
    broker = services.broker
    # Threads apart, so that a hung Redis or storage never delays a parked command.
    loops = (
        ("send_due_jobs", Schedule(services).step, broker, stopping, SCHEDULE_POLL_SECONDS),
        (sealing.NAME, Keeper(services, stopping).step, broker, stopping, SEAL_SECONDS),
    )
    threads = [Thread(target=drive, args=loop) for loop in loops]
    for thread in threads:
        thread.start()
    log.info("started")
    with ThreadPoolExecutor(THREADS) as pool:
        parked = ParkedCommands(services, pool, stopping)
        drive("run_parked_commands", parked.step, broker, stopping, PARKED_POLL_SECONDS)
    for thread in threads:
        thread.join()
