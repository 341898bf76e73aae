"""A child process that writes to a log file, can be restarted, and does not outlive us."""

import os
import pwd
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from manage.local.system import LocalError
from manage.local.waiting import wait_until

STOP_SECONDS = 20

# Linux signals a child when the *thread* that started it ends, so one lasting thread starts all.
_parent = ThreadPoolExecutor(max_workers=1, thread_name_prefix="parent")


class Process:
    """Subclasses say how to tell that the program is ready, and how it likes to be stopped."""

    stop_signal = signal.SIGTERM
    orphan_signal = signal.SIGKILL  # sent by Linux if we are killed

    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        log: Path,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.name = name
        self.command = command
        self.log = log
        self.env = env
        self._child: subprocess.Popen[bytes] | None = None
        self._log_start = 0

    @property
    def pid(self) -> int:
        if self._child is None:
            raise LocalError(f"{self.name} was never started.")
        return self._child.pid

    @property
    def exit_code(self) -> int | None:
        return self._child.poll() if self._child else None

    @property
    def is_running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def output(self) -> str:
        """What the latest run has logged."""
        with self.log.open("rb") as log:
            log.seek(self._log_start)
            return log.read().decode(errors="replace")

    def start(self) -> None:
        self.launch()
        self.wait_ready()

    def launch(self) -> None:
        """Start without waiting. Does nothing if the process is running."""
        if not self.is_running:
            self._spawn()

    def is_ready(self) -> bool:
        return True

    def wait_ready(self) -> None:
        def check() -> bool:
            if not self.is_running:
                raise self.failure()
            return self.is_ready()

        wait_until(check, f"{self.name} did not get ready: see {self.log}")

    def run(self, **options: Any) -> None:
        """Run a program that ends by itself, and require that it succeeds."""
        try:
            self._spawn(**options)
            wait_until(lambda: not self.is_running, f"{self.name} did not end: see {self.log}")
        finally:
            self.stop()
        if self.exit_code != 0:
            raise self.failure()

    def ask_to_stop(self) -> None:
        self._signal(signal.SIGCONT)  # it may be paused
        self._signal(self.stop_signal)

    def wait_stopped(self) -> None:
        """Wait for the end, and kill a process that takes too long."""
        if self._child is None:
            return
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(STOP_SECONDS)
        self._signal(signal.SIGKILL)
        self._child.wait()

    def stop(self) -> None:
        self.ask_to_stop()
        self.wait_stopped()

    def failure(self) -> LocalError:
        last_line = self.output().strip().rpartition("\n")[2][:300]
        return LocalError(f"{self.name} exited with {self.exit_code} ({self.log}): {last_line}")

    def _signal(self, number: int) -> None:
        if self.is_running:
            with suppress(ProcessLookupError, PermissionError):  # it has just ended
                os.killpg(self.pid, number)

    def _spawn(self, **options: Any) -> None:
        _parent.submit(self._fork, options).result()

    def _fork(self, options: dict[str, Any]) -> None:
        self.log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self._child = subprocess.Popen(
                [*_tied_to_us(self.orphan_signal), *self.command],
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C reaches only us, and we stop things in order
                **options,
            )


def as_user(user: pwd.struct_passwd) -> dict[str, Any]:
    """Options that run a program as `user`, with none of our groups."""
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": [], "cwd": "/"}


def _tied_to_us(orphan_signal: signal.Signals) -> list[str]:
    setpriv = shutil.which("setpriv")  # part of util-linux
    return [setpriv, "--pdeathsig", orphan_signal.name.removeprefix("SIG")] if setpriv else []
