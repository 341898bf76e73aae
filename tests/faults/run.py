"""The size of a run, and keeping its faults in step with its traffic."""

import time
from dataclasses import dataclass

from tests.faults.saboteur import AT_ONCE
from tests.faults.schedule import KINDS, schedule

PROGRESS_SECONDS = 60


@dataclass(frozen=True)
class Run:
    """It goes on until it has had both its commands and its faults, or its time is up.

    A rotation begins after each of these numbers of faults.
    """

    commands: int
    faults: int
    rotations: tuple[int, ...]
    seconds: float


RUNS = {
    "short": Run(500, len(KINDS), (1,), 600),
    "long": Run(200_000, 500, (10, 60, 200), 5400),
}


class Conductor:
    def __init__(self, run, traffic, saboteur, rotator, journal):
        self._run, self._traffic, self._saboteur = run, traffic, saboteur
        self._rotator, self._journal = rotator, journal
        self._started = self._reported = time.monotonic()

    def conduct(self, seed):
        """Returns the seconds that it took."""
        run = self._run
        for number, fault in enumerate(schedule(seed), 1):
            self._saboteur.strike(fault)
            if number in run.rotations:
                self._rotator.begin()
            # Faults come in bursts. Between them, the commands catch up with their share.
            is_pause = number % AT_ONCE == 0 or number >= run.faults
            share = run.commands * min(number / run.faults, 1) if is_pause else 0
            while self._has_time() and self._traffic.commands < share:
                time.sleep(0.2)
            if number >= run.faults or not self._has_time():
                break
        return time.monotonic() - self._started

    def _has_time(self):
        """It fails as soon as anything has crashed."""
        assert self._journal.new_crashes() == []
        for part in self._traffic, self._saboteur, self._rotator:
            part.require_working()
        if (now := time.monotonic()) - self._reported > PROGRESS_SECONDS:
            self._reported = now
            self._journal.note(
                f"progress: {now - self._started:.0f} s, {self._traffic.commands} commands, "
                f"{len(self._saboteur.struck)} faults, {len(self._traffic.tellers)} stories, "
                f"{self._rotator.done} rotations"
            )
        return now - self._started < self._run.seconds
