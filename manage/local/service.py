"""Our own processes, and the settings that point them at the local stack."""

import json
import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from manage.local.family import CONSENT_TEXT
from manage.local.identity import AUDIENCE, ISSUER, SUBJECTS
from manage.local.process import Process
from manage.local.system import HOST
from models.ops.process import KINDS

PROCESSES = KINDS

# -P keeps the current folder off the import path: it may have a `web` or `models` of its own.
PIN_PROFILE = (sys.executable, "-P", "-m", "manage")

# The caller's own neighbours and credentials, which must never mix with the local ones.
FOREIGN = ("PG", "KAFKA_", "VAULT_", "AWS_", "PIN_HANDBOOK_", "PIN_S3_", "PIN_VAULT_")


class ServiceProcess(Process):
    """`pin-profile <arguments>`, logging to `<logs>/<name>.log`."""

    def __init__(
        self, name: str, arguments: Sequence[str], logs: Path, env: Mapping[str, str]
    ) -> None:
        super().__init__(name, [*PIN_PROFILE, *arguments], logs / f"{name}.log", env)
        self._ready_event = "partitions assigned" if arguments[0] == "identity" else "started"

    def records(self) -> list[dict[str, Any]]:
        """The JSON lines that the latest run has logged."""
        records = []
        for line in self.output().splitlines():
            with suppress(ValueError):
                records.append(json.loads(line))
        return [record for record in records if isinstance(record, dict)]

    def is_ready(self) -> bool:
        return any(record.get("event") == self._ready_event for record in self.records())


def local_settings(
    folder: Path, *, database: str, redis: str, kafka: str, port: int
) -> dict[str, str]:
    """Every setting that a command needs."""
    return {
        "DATABASE_URL": database,
        "REDIS_URL": redis,
        "KAFKA_BOOTSTRAP_SERVERS": kafka,
        "PORT": str(port),
        "PIN_HOST": HOST,
        "PIN_PUBLIC_URL": f"http://{HOST}:{port}",
        "PIN_KEYS": _one_word(folder / "keyring.json"),
        "PIN_JWKS": _one_word(folder / "jwks.json"),
        "PIN_JWT_ISSUER": ISSUER,
        "PIN_JWT_AUDIENCE": AUDIENCE,
        "PIN_SERVICES": SUBJECTS["crm"],
        "PIN_HANDBOOK_URL": "builtin",
        "PIN_STORAGE_URL": (folder / "storage").as_uri(),
        "PIN_DEPLOYMENT": "dev",
        "PIN_CONSENT_URL": CONSENT_TEXT,
        "PIN_DEV_DIR": _one_word(folder),
    }


def _one_word(path: Path) -> str:
    """Quotes would suit a shell but no other reader of `NAME=value` lines. A URL suits all."""
    return str(path) if shlex.quote(str(path)) == str(path) else path.as_uri()


def inherited_environment() -> dict[str, str]:
    """What our processes take over from the caller, such as PATH and PIN_RATE_LIMIT."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(FOREIGN)}
    root = Path(__file__).parents[2]
    if (root / "setup.cfg").exists():  # a checkout, which may not be the installed one
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(root), env.get("PYTHONPATH")]))
    return env


def stop_together(processes: Sequence[Process]) -> None:
    for process in processes:
        process.ask_to_stop()
    for process in processes:
        process.wait_stopped()
