"""What some runs or requests add up to."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from contracts.ops import Tallied
from infra.tally import BUCKETS, Ending


class Part(NamedTuple):
    ending: Ending
    code: str
    bucket: int
    runs: int
    last_at: datetime


class Figures(list[Part]):
    @staticmethod
    def of_all(several: Iterable["Figures"]) -> "Figures":
        return Figures(part for figures in several for part in figures)

    @property
    def runs(self) -> int:
        return sum(part.runs for part in self)

    @property
    def last_at(self) -> datetime | None:
        return max((part.last_at for part in self), default=None)

    @property
    def served(self) -> "Figures":
        """Those that count for latency and for the share of failures."""
        return self.ended(Ending.OK, Ending.REFUSED, Ending.FAILED)

    def ended(self, *endings: Ending) -> "Figures":
        return Figures(part for part in self if part.ending in endings)

    def slower_than(self, seconds: float) -> "Figures":
        """`seconds` is a bucket's bound."""
        return Figures(part for part in self.served if BUCKETS[part.bucket] > seconds)

    def percentile(self, share: float) -> float:
        """The bound of its bucket, or 0 with no runs."""
        left = share * self.served.runs
        for part in sorted(self.served, key=lambda part: part.bucket):
            left -= part.runs
            if left <= 0:
                return BUCKETS[part.bucket]
        return 0

    def errors(self) -> list[Tallied]:
        """The failures by cause, latest first."""
        by_code = defaultdict(list)
        for part in self.ended(Ending.FAILED):
            by_code[part.code].append(part)
        errors = (
            Tallied(code, Figures(parts).runs, max(part.last_at for part in parts))
            for code, parts in by_code.items()
        )
        return sorted(errors, key=lambda error: (error.last_at, error.count), reverse=True)
