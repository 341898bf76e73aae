"""Keeps processes running until a signal says stop."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import NoReturn

import click

from manage.local.process import Process
from manage.local.waiting import pause

MAX_RESTARTS = 3
STEADY_SECONDS = 60


def supervise(processes: Sequence[Process]) -> NoReturn:
    """Restart whatever dies, and give up on a process that keeps dying."""
    restarts: Counter[str] = Counter()
    last_death = time.monotonic()
    while True:
        pause(1)
        if time.monotonic() - last_death > STEADY_SECONDS:
            restarts.clear()
        for process in processes:
            if not process.is_running:
                last_death = time.monotonic()
                restarts[process.name] += 1
                _restart(process, restarts[process.name])


def _restart(process: Process, attempt: int) -> None:
    if attempt > MAX_RESTARTS:
        raise process.failure()
    news = f"{process.name} exited with {process.exit_code}; restarting it. See {process.log}"
    click.echo(news, err=True)
    process.launch()
