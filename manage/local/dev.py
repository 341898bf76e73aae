"""The whole service on one machine, with its data in one folder."""

import fcntl
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path

import click

from manage.local.banner import banner, services_banner
from manage.local.broker import IDENTITY_TOPIC, EmbeddedBroker, Publisher, create_topic
from manage.local.demo import ensure_demo
from manage.local.identity import Identity
from manage.local.postgres import Postgres
from manage.local.process import Process
from manage.local.redis import Redis
from manage.local.service import (
    PROCESSES,
    ServiceProcess,
    inherited_environment,
    local_settings,
    stop_together,
)
from manage.local.supervisor import supervise
from manage.local.system import HOST, LocalError, free_port, is_free, write_secret
from manage.local.waiting import until_signalled

DATABASE = "profile"


def run(folder: Path, port: int, kafka: str | None, *, services_only: bool) -> None:
    """Run until a signal, then stop everything that was started."""
    with until_signalled(), ExitStack() as cleanup:
        dev = Dev(folder, cleanup)
        dev.claim_folder()
        if port and not services_only and not is_free(port):
            raise LocalError(f"Port {port} on {HOST} is not free: choose another with --port.")
        dev.start_servers(port or free_port(), kafka)
        dev.prepare(create_topics=kafka is not None)
        greeting = services_banner(folder) if services_only else dev.start_service()
        dev.write_env()
        click.echo(greeting)
        supervise(dev.processes)


class Dev:
    """The steps of a start. Each tells `cleanup` how to undo it before it does anything."""

    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        self.folder = folder
        self.logs = folder / "logs"
        self.cleanup = cleanup
        self.processes: list[Process] = []
        self.settings: Mapping[str, str] = {}

    def claim_folder(self) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = self.cleanup.enter_context((self.folder / "lock").open("w"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise LocalError(f"Another `pin-profile dev` is using {self.folder}.") from None
        except OSError as error:
            raise LocalError(f"Cannot keep data in {self.folder}: {error.strerror}.") from None
        (self.folder / "env").unlink(missing_ok=True)

    def start_servers(self, port: int, kafka: str | None) -> None:
        postgres = Postgres(self.folder / "postgres", self.logs / "postgres.log")
        redis = Redis(self.folder / "redis", self.logs / "redis.log")
        click.echo(f"Starting PostgreSQL and Redis in {self.folder}", err=True)
        self._start(postgres, redis)
        postgres.create_database(DATABASE)
        if kafka is None:
            broker = EmbeddedBroker()
            self.cleanup.callback(broker.stop)
            kafka = broker.address
        self.settings = local_settings(
            self.folder, database=postgres.url(DATABASE), redis=redis.url, kafka=kafka, port=port
        )

    def prepare(self, *, create_topics: bool) -> None:
        Identity.create(self.folder)
        (self.folder / "storage").mkdir(mode=0o700, exist_ok=True)
        if not Path(self.settings["PIN_KEYS"]).exists():
            self._command("keys", "init").run()
        self._command("migrate").run()
        if create_topics:
            create_topic(self.settings["KAFKA_BOOTSTRAP_SERVERS"], IDENTITY_TOPIC)
            self._command("topics", "create").run()

    def start_service(self) -> str:
        """Start our processes and make the demo. Returns what to tell the user."""
        click.echo(f"Starting {', '.join(PROCESSES)}", err=True)
        self._start(*map(self._command, PROCESSES))
        url, identity = self.settings["PIN_PUBLIC_URL"], Identity(self.folder)
        with closing(Publisher(self.settings["KAFKA_BOOTSTRAP_SERVERS"])) as publisher:
            template_id = ensure_demo(self.folder, url, identity, publisher)
        return banner(self.folder, url, identity, template_id)

    def write_env(self) -> None:
        path = self.folder / "env"
        self.cleanup.callback(path.unlink, missing_ok=True)
        write_secret(path, "".join(f"{name}={value}\n" for name, value in self.settings.items()))

    def _command(self, *arguments: str) -> ServiceProcess:
        env = {**inherited_environment(), **self.settings}
        return ServiceProcess(arguments[0], arguments, self.logs, env)

    def _start(self, *processes: Process) -> None:
        self.cleanup.callback(stop_together, processes)
        self.processes.extend(processes)
        for process in processes:
            process.launch()
        for process in processes:
            process.wait_ready()
