"""The state of the whole service as Prometheus gauges, read afresh for each scrape.

Every `web` and `clock` reports the same values, so queries take their `max`.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property

import redis
from confluent_kafka.admin import AdminClient
from msgspec.structs import asdict
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from contracts.errors import Outage
from contracts.kit.clock import now
from infra.database import Standing, db, require_own_schema, transaction
from infra.kafka import is_reachable, open_admin
from infra.metrics import NO_ACL
from infra.services import Services
from models.ledger.position import Position
from models.messaging.outbox import Outbox
from models.ops.backlogs import is_refused_by_kafka, read_backlogs
from models.ops.census import upgrade_left
from models.ops.job import JobRow
from models.ops.process import KINDS, Process


class ServiceGauges(Collector):
    def __init__(self, services: Services) -> None:
        self._services = services

    def describe(self) -> list[GaugeMetricFamily]:
        return []  # or registering would already ask the servers

    def collect(self) -> Iterator[GaugeMetricFamily]:
        up = self._services.watch.answers | {"keys": not self._services.keys.are_at_fault}
        up |= {"postgres": not self._services.watch.is_report_refused, "redis": True, "kafka": True}
        try:
            with transaction(read_only=True, needs=Standing.UNKNOWN):
                stored = list(_stored_state())
                up["kafka"] = not is_refused_by_kafka()
                require_own_schema()
            yield from stored
            if left := upgrade_left():
                meaning = "Records of release 0.1.0 to convert."
                yield _gauge("pin_upgrade_left", meaning, "of", asdict(left).items())
        except Outage:
            up["postgres"] = False
        finally:
            db.close()  # each scrape comes on a new thread
        try:
            depths = self._services.broker.depths()
            yield _gauge("pin_queue_depth", "Messages waiting in Redis.", "queue", depths.items())
            self._services.broker.probe()
        except redis.RedisError:
            up["redis"] = False
        # With no writes, nothing else would show that identity's events have stopped coming.
        up["kafka"] &= is_reachable(self._kafka)
        yield _gauge("pin_dependency_up", "1 if this process can use it.", "dependency", up.items())

    @cached_property
    def _kafka(self) -> AdminClient:
        return open_admin(self._services.settings.kafka)


def _stored_state() -> Iterator[GaugeMetricFamily]:
    backlogs = asdict(read_backlogs()).items()
    counts = ((name, backlog.count) for name, backlog in backlogs)
    ages = ((name, _age(backlog.oldest_at)) for name, backlog in backlogs)
    yield _gauge("pin_backlog", "Records that wait.", "of", counts)
    yield _gauge("pin_backlog_age_seconds", "How long the oldest has waited.", "of", ages)
    refusals = {NO_ACL: 0} | Outbox.refusals()
    yield _gauge("pin_events_refused", "Held events.", "cause", refusals.items())

    position = Position.read()
    yield GaugeMetricFamily("pin_recovering", "1 until it has caught up.", not position.is_open)
    yield GaugeMetricFamily("pin_ledger_batch", "The last batch's number.", position.batch)

    processes = [process for process in Process.listed() if not process.is_replaced]
    states = {
        "live": [each.kind for each in processes if not each.is_gone],
        "gone": [each.kind for each in processes if each.is_gone],
        "outdated": [each.kind for each in processes if each.is_outdated and not each.is_gone],
    }
    for name, kinds in states.items():
        found = ((kind, kinds.count(kind)) for kind in KINDS)
        yield _gauge(f"pin_processes_{name}", f"Processes that are {name}.", "kind", found)

    jobs = JobRow.listed()
    failed = ((job.name, job.succeeded is False) for job in jobs)
    overdue = ((job.name, 0 if job.is_running else _age(job.next_run_at)) for job in jobs)
    yield _gauge("pin_job_failed", "1 if the last run failed.", "name", failed)
    yield _gauge("pin_job_overdue_seconds", "How long a due job has not started.", "name", overdue)


def _age(since: datetime | None) -> float:
    return max(0.0, (now() - since).total_seconds()) if since else 0.0


def _gauge(
    name: str, meaning: str, label: str, values: Iterable[tuple[str, float]]
) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(name, meaning, labels=[label])
    for labelled, value in values:
        gauge.add_metric([labelled], value)
    return gauge
