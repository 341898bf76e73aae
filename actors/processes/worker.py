"""The `worker` process: Dramatiq workers with threads of their own for each queue."""

import gc
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from dramatiq import Worker

from actors.registry import register
from contracts.kit.command import Lane
from infra.logs import log
from infra.queue import BLOCK_SECONDS, JOBS_QUEUE, Broker, open_redis
from infra.services import Services

STOP_MILLISECONDS = 10_000
JOB_THREADS = 3  # two jobs may run for hours


def run_worker(services: Services, stopping: Event) -> None:
    threads = dict.fromkeys(map(str, Lane), services.settings.worker_threads) | {
        JOBS_QUEUE: JOB_THREADS
    }
    workers = [_start(queue, count, services, stopping) for queue, count in threads.items()]
    gc.freeze()  # or each full collection walks every imported module, and stalls commands
    log.info("started")
    stopping.wait()
    with ThreadPoolExecutor(len(workers)) as pool:
        list(pool.map(lambda worker: worker.stop(STOP_MILLISECONDS), workers))


def _start(queue: str, threads: int, services: Services, stopping: Event) -> Worker:
    # A Dramatiq worker shares its threads among its broker's queues, so each gets a broker.
    broker = Broker(open_redis(services.settings.redis_url, connections=1))
    register(broker, queue, services, stopping)
    worker = Worker(broker, worker_threads=threads, worker_timeout=int(BLOCK_SECONDS * 1000))
    worker.start()
    return worker
