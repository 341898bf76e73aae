"""A private PostgreSQL server, run from the system's binaries."""

import os
import pwd
import re
import secrets
import shutil
import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg2
from psycopg2 import sql

from manage.local.process import Process, as_user
from manage.local.system import HOST, LocalError, find_program, free_port, write_secret

PACKAGES = "`apt-get install postgresql` or `brew install postgresql@17`"
INSTALLATIONS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)


class Postgres(Process):
    """Keeps its data in `folder`, listens on loopback only, and commits durably."""

    stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave
    orphan_signal = signal.SIGQUIT

    def __init__(self, folder: Path, log: Path) -> None:
        # Only these few: the caller's locale may not be installed, and PG* would redirect us.
        env = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
        super().__init__("postgres", [], log, env | {"LC_ALL": "C"})
        self.folder = folder
        self.binaries = _find_binaries(folder / "data")
        self.port = free_port()
        self._user = _unprivileged_user() if os.geteuid() == 0 else None

    def url(self, database: str = "postgres") -> str:
        password = (self.folder / "password").read_text()
        return f"postgresql://pin:{password}@{HOST}:{self.port}/{database}"

    def launch(self) -> None:
        if self.is_running:
            return
        self._claim_folder()
        if not (self.folder / "data").exists():
            self._create_cluster()
        with self._reachable_folder() as (folder, options):
            self.command = [self.binaries / "postgres", "-D", folder / "data", *self._settings()]
            self._spawn(**options)

    def is_ready(self) -> bool:
        try:
            self.sql("SELECT 1")
        except psycopg2.OperationalError:
            return False
        return True

    def connect(self, database: str = "postgres") -> psycopg2.extensions.connection:
        # Explicit, or libpq would take them from the caller's PG* variables.
        options = "-c search_path=profile,public"
        return psycopg2.connect(
            self.url(database), hostaddr=HOST, sslmode="disable", options=options, connect_timeout=5
        )

    def sql(
        self, query: str | sql.Composed, *values: object, database: str = "postgres"
    ) -> list[tuple[Any, ...]]:
        """Run and commit a statement, and return its rows if it has any."""
        with closing(self.connect(database)) as connection, connection.cursor() as cursor:
            connection.autocommit = True
            cursor.execute(query, values or None)
            return cursor.fetchall() if cursor.description else []

    def create_database(self, name: str, template: str = "template1") -> None:
        """Create the database unless it exists."""
        if not self.sql("SELECT 1 FROM pg_database WHERE datname = %s", name):
            names = sql.Identifier(name), sql.Identifier(template)
            self.sql(sql.SQL("CREATE DATABASE {} TEMPLATE {}").format(*names))

    def _settings(self) -> list[str]:
        return [
            f"--port={self.port}",
            f"--listen_addresses={HOST}",
            "--unix_socket_directories=",
            "--max_connections=300",
            "--timezone=UTC",
        ]

    def _claim_folder(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (self.folder / "password").exists():
            write_secret(self.folder / "password", secrets.token_hex(16))
        if self._user:
            for path in self.folder, self.folder / "password":
                os.chown(path, self._user.pw_uid, self._user.pw_gid, follow_symlinks=False)

    def _create_cluster(self) -> None:
        # Built aside, so that an interrupted first start leaves nothing half-made.
        shutil.rmtree(self.folder / "new", ignore_errors=True)
        with self._reachable_folder() as (folder, options):
            command = [
                str(self.binaries / "initdb"),
                f"--pgdata={folder / 'new'}",
                f"--pwfile={folder / 'password'}",
                "--username=pin",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
            ]
            Process("initdb", command, self.log, self.env).run(**options)
        (self.folder / "new").rename(self.folder / "data")

    @contextmanager
    def _reachable_folder(self) -> Iterator[tuple[Path, dict[str, Any]]]:
        """The path by which the server finds our folder, and the options to start it with.

        PostgreSQL refuses root, and its own user may be unable to pass the folders above ours.
        So we hand it our folder already open: a path through /proc/self/fd skips the parents,
        and needs neither a capability nor a change to their permissions.
        """
        if self._user is None:
            yield self.folder, {}
            return
        if not Path("/proc/self/fd").is_dir():
            raise LocalError("PostgreSQL refuses root, and there is no /proc: run as another user.")
        descriptor = os.open(self.folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            options = as_user(self._user) | {"pass_fds": [descriptor]}
            yield Path(f"/proc/self/fd/{descriptor}"), options
        finally:
            os.close(descriptor)


def _find_binaries(data: Path) -> Path:
    """The installation that made `data` if there is one, else the one on PATH, else the newest."""
    found = [path for pattern in INSTALLATIONS for path in Path("/").glob(f"{pattern}/initdb")]
    folders = sorted((path.parent for path in found), key=_major_version, reverse=True)
    with suppress(FileNotFoundError):
        wanted = int((data / "PG_VERSION").read_text())
        for folder in folders:
            if _major_version(folder) == wanted:
                return folder
    return find_program("postgres", PACKAGES, folders).resolve().parent


def _major_version(folder: Path) -> int:
    number = re.search(r"\d+", str(folder))
    return int(number[0]) if number else 0


def _unprivileged_user() -> pwd.struct_passwd:
    for name in "postgres", "nobody":
        with suppress(KeyError):
            return pwd.getpwnam(name)
    raise LocalError("PostgreSQL refuses root, and there is no user `postgres` or `nobody`.")
