"""Counting what a rotation or an upgrade has yet to convert, which may be millions of rows."""

from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from contracts.errors import DatabaseBusy
from contracts.kit.clock import elapsed
from contracts.ops import Upgrade
from models.keys.key_version import KeyVersion
from models.keys.reencryption import count_unpadded, has_unpadded, key_usage
from models.ops.glance import glance
from models.scan import Backlog, Scan
from models.verification import Verification

T = TypeVar("T")

CHEAP_SECONDS = 0.5
REST = 10  # times as long as the count took


class _Paced(Generic[T]):
    """A costly count is given again for a while, so that watching does not slow the work.

    It has a transaction of its own, and gives None if that runs out of time.
    """

    def __init__(self, count: Callable[[], T]) -> None:
        self._count = count
        self._kept: tuple[float, T | None] | None = None
        self._took = 0.0

    def __call__(self) -> T | None:
        began, kept, counted = elapsed(), self._kept, None
        if kept and began < kept[0]:
            return kept[1]
        with suppress(DatabaseBusy), glance():
            counted = self._count()
        took = elapsed() - began
        # The lesser of the last two, since one slow count may only have met an outage.
        cost, self._took = min(took, self._took), took
        self._kept = (began + REST * cost, counted) if cost > CHEAP_SECONDS else None
        return counted


def is_upgrade_unfinished() -> bool:
    """Cheap however much is left."""
    return bool(
        Scan.select().where(Scan.backlog.is_null(False)).exists()
        or Verification.select().where(~Verification.is_decision_sealed).exists()
        or has_unpadded()
    )


@_Paced
def records_by_key() -> dict[int, int]:
    """Nothing, unless the database knows several versions."""
    if KeyVersion.select().count() < 2:
        return {}
    return {version: sum(tables.values()) for version, tables in key_usage().items()}


@_Paced
def upgrade_left() -> Upgrade:
    return Upgrade(
        clear_scans=Scan.select().where(Scan.backlog == Backlog.ENCRYPT).count(),
        undrawn_scans=Scan.select().where(Scan.backlog == Backlog.DRAW).count(),
        clear_decisions=Verification.select().where(~Verification.is_decision_sealed).count(),
        unpadded_records=count_unpadded(),
    )
