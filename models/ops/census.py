"""Counting what a rotation or an upgrade has yet to convert, which may be millions of rows."""

from collections.abc import Callable
from typing import Generic, TypeVar

from contracts.kit.clock import elapsed
from contracts.ops import Upgrade
from models.keys.reencryption import count_unpadded, key_usage
from models.scan import Backlog, Scan
from models.verification import Verification

T = TypeVar("T")

CHEAP_SECONDS = 0.5
REST = 10  # times as long as the count took


class _Paced(Generic[T]):
    """A costly count is given again for a while, so that watching does not slow the work."""

    def __init__(self, count: Callable[[], T]) -> None:
        self._count = count
        self._kept: tuple[float, T] | None = None

    def __call__(self) -> T:
        began, kept = elapsed(), self._kept
        if kept and began < kept[0]:
            return kept[1]
        counted = self._count()
        took = elapsed() - began
        self._kept = (began + REST * took, counted) if took > CHEAP_SECONDS else None
        return counted


@_Paced
def records_by_key() -> dict[int, int]:
    return {version: sum(tables.values()) for version, tables in key_usage().items()}


@_Paced
def upgrade_left() -> Upgrade:
    return Upgrade(
        clear_scans=Scan.select().where(Scan.backlog == Backlog.ENCRYPT).count(),
        undrawn_scans=Scan.select().where(Scan.backlog == Backlog.DRAW).count(),
        clear_decisions=Verification.select().where(~Verification.is_decision_sealed).count(),
        unpadded_records=count_unpadded(),
    )
