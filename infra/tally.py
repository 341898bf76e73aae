"""What this process has done since it last reported, for the ops console.

The console works without Prometheus, so whatever `metrics` counts for it is kept here too.
"""

import threading
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

BUCKETS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 3, 10, 60, 600)
# The sources besides the API's areas.
ACTOR, INCIDENT = "actor", "incident"


class Ending(StrEnum):
    OK = "ok"
    REFUSED = "refused"  # by a rule
    TURNED_AWAY = "turned away"  # at once, so a flood of these must not hide the slow answers
    FAILED = "failed"

    @staticmethod
    def of(status: int) -> "Ending":
        if status in (401, 429):
            return Ending.TURNED_AWAY
        return Ending.OK if status < 400 else Ending.REFUSED if status < 500 else Ending.FAILED


class Kind(NamedTuple):
    """`code` says why they failed, and they took up to `BUCKETS[bucket]` seconds."""

    source: str
    name: str
    ending: Ending
    code: str
    bucket: int


@dataclass
class Runs:
    runs: int = 0
    seconds: float = 0.0


Tally = dict[Kind, Runs]

_tally: Tally = defaultdict(Runs)
_turn = threading.Lock()


def add(source: str, name: str, ending: Ending, code: str, seconds: float, runs: int = 1) -> None:
    """`seconds` is what each of the runs took."""
    bucket = min(bisect_left(BUCKETS, seconds), len(BUCKETS) - 1)
    with _turn:
        so_far = _tally[Kind(source, name, ending, code if ending is Ending.FAILED else "", bucket)]
        so_far.runs += runs
        so_far.seconds += seconds * runs


def take_tally() -> Tally:
    with _turn:
        taken = dict(_tally)
        _tally.clear()
    return taken
