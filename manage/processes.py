"""The Procfile's processes. Each imports its part late, so that only `web` loads aiohttp."""

import signal
import sys
from collections.abc import Callable
from functools import cache
from threading import Event, Thread

import click
from prometheus_client import REGISTRY

from actors.ledger.keeper import seal_the_rest
from infra.logs import configure_logs, log
from infra.metrics import serve_metrics
from infra.services import Services
from manage.gauges import ServiceGauges
from manage.heartbeat import heartbeat
from manage.opening import open_services
from manage.settings import read_database_url, require_services
from models.ops.process import KINDS
from models.orm import schema
from models.orm.schema import open_database

# Beside a busy thread, every other waits this long after each call to a socket. Python's is 5 ms.
SWITCH_SECONDS = 0.0002


@click.command()
def migrate() -> None:
    """Create schema `profile` and bring it up to date."""
    open_database(read_database_url())

    @cache  # once for each
    def tell(name: str) -> None:
        click.echo(
            f"{name} needs a table that is in use, as by a backup. It keeps trying.", err=True
        )

    applied = schema.migrate(on_busy=tell)
    click.echo(f"Applied {', '.join(applied)}." if applied else "The schema is up to date.")


@click.command()
def web() -> None:
    """Serve the HTTP API."""
    from web.app import run_web

    require_services()
    _serve("web", run_web)


@click.command()
def worker() -> None:
    """Run commands and jobs from Redis."""
    from actors.processes.worker import run_worker

    _serve("worker", run_worker)


@click.command()
def relay() -> None:
    """Publish the outbox to Kafka."""
    from actors.processes.relay import run_relay

    _serve("relay", run_relay)


@click.command()
def identity() -> None:
    """Apply identity's user events."""
    from actors.processes.identity_sync import run_identity

    _serve("identity", run_identity)


@click.command()
def clock() -> None:
    """Run parked commands, send due jobs and keep the ledger."""
    from actors.processes.clock import run_clock

    _serve("clock", run_clock)


def _serve(name: str, run: Callable[[Services, Event], None]) -> None:
    configure_logs(name)
    sys.setswitchinterval(SWITCH_SECONDS)
    stopping = _stop_on_signal()
    with open_services() as services, heartbeat(name, services, _metrics(name, services)):
        try:
            run(services, stopping)
        finally:
            stopping.set()
        seal_the_rest(services)
    log.info("stopped")


def _metrics(name: str, services: Services) -> int | None:
    if name in ("web", "clock"):  # two kinds, so that either can report the other's silence
        REGISTRY.register(ServiceGauges(services))
    host, first = services.settings.metrics_host, services.settings.metrics_port
    port = serve_metrics(host, first and first + KINDS.index(name))
    if port is None:
        log.warning("metrics not served: check PIN_METRICS_HOST and PIN_METRICS_PORT")
    else:
        log.info("metrics served", host=host, port=port)
    return port


def _stop_on_signal() -> Event:
    """One thread waits for the signals. A handler may never run while the main thread sleeps."""
    stopping, signals = Event(), {signal.SIGTERM, signal.SIGINT}
    signal.pthread_sigmask(signal.SIG_BLOCK, signals)

    def wait() -> None:
        signal.sigwait(signals)
        stopping.set()

    Thread(target=wait, name="signals", daemon=True).start()
    return stopping
