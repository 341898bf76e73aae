"""Writing to the ledger: tombstones, and then the audit records in a batch.

Storage takes each name once, which is the only lock that writers need.
"""

import time
from functools import partial

from msgspec.structs import replace

from actors.kit.aside import Aside
from actors.ledger.standing import compare, lacks_tombstones, may_be_ahead
from contracts.errors import StorageUnavailable
from contracts.kit.clock import now
from contracts.ledger import Entry
from infra.breaker import Breaker
from infra.database import Standing, transaction
from infra.ledger import LedgerBroken, Link
from infra.logs import log
from infra.metrics import CAUGHT_UP_AT, count_run
from infra.services import Services
from models.ledger import trail
from models.ledger.entering import enter
from models.ledger.position import Position
from models.privacy.erasure import erasure_of
from models.privacy.erasure_record import ErasureRecord

NAME = "keep_ledger"
BATCH = 5000
TOMBSTONES = 50
WRITERS_SECONDS = 1.0
ASIDE_SECONDS = 60.0

_reading = partial(transaction, read_only=True, needs=Standing.READING)
_writing = partial(transaction, needs=Standing.READING)


class Sealer:
    def __init__(self, services: Services) -> None:
        self._services, self._ledger = services, services.ledger
        self._last: Link | None = None
        self._aside, self._resting = Aside("sealing", of="ledger"), Breaker(ASIDE_SECONDS)

    def step(self) -> bool:
        """Return True if there is more to do at once."""
        with _reading():
            position = Position.read()
        noted = {"batch": position.batch, "tag": position.tag, "through": position.through}
        if not (self._last and self._last.noted == noted and position.is_compared):
            self._last = self._follow(position)
        if self._last is None:
            return True
        if caught_up_at := self._last.batch.caught_up_at:
            CAUGHT_UP_AT.set(caught_up_at.timestamp())
        keep_key(self._services, position)
        return self._seal(position, self._last)

    def _follow(self, position: Position) -> Link | None:
        """Note the batches that a crash left unnoted, or find that the database has gone back."""
        try:
            held, lost = compare(self._ledger, position)
        except LedgerBroken:
            if not position.is_compared and may_be_ahead(self._ledger, position):
                with _writing():
                    position.move(standing=Standing.BEHIND)
            raise
        if lost and position.is_compared and lost.batch.run != position.run:
            raise LedgerBroken("another database writes to it under the same PIN_DEPLOYMENT")
        is_behind = lost or lacks_tombstones(self._ledger, held)
        with _writing():
            if is_behind:
                position.move(standing=Standing.BEHIND)
                return None
            return held if position.move(is_compared=True, **held.noted) else None

    def _seal(self, position: Position, last: Link) -> bool:
        if not self._resting.is_open:
            self._aside = Aside("sealing", of="ledger")
        settled = _settled_id(last.batch.through)
        with _reading():
            rows = trail.stored(last.batch.through, settled, BATCH)
            entries = list(trail.genuine(rows, last.batch.trusted_through))
            erasures = ErasureRecord.unentered(TOMBSTONES, but=self._aside.ids)
        for record in erasures:  # first, so that no batch names an erasure that has no tombstone
            self._enter(record)
        if len(erasures) == TOMBSTONES or not rows or self._lacks_tombstone(entries):
            return bool(erasures)
        if len(entries) < len(rows):
            log.error("audit records are not genuine", count=len(rows) - len(entries))
        changes = {"at": now(), "run": position.run, "through": rows[-1].id, "entries": entries}
        started = time.perf_counter()
        self._last = self._ledger.append(last, replace(last.batch, previous=last.tag, **changes))
        if self._last is None:
            return True
        with _writing():
            position.move(**self._last.noted)
        count_run(NAME, started)
        return len(rows) == BATCH

    def _enter(self, record: ErasureRecord) -> None:
        try:
            enter(record, self._ledger.enter)
        except (StorageUnavailable, LedgerBroken):
            raise
        except Exception as error:
            self._aside.add(error, record.id, record.owner_id)
            self._resting.trip()

    def _lacks_tombstone(self, entries: list[Entry]) -> bool:
        """Sealed without it, an erasure would stop the next catch-up."""
        doubtful = [named for each in entries if (named := erasure_of(each)) in self._aside.ids]
        return bool(doubtful and set(doubtful) - self._ledger.tombstones().keys())


def keep_key(services: Services, position: Position) -> None:
    """The master key that opens the ledger cannot be retired until the active one does."""
    master = services.keys.active()
    if position.key_version != master.version:
        services.ledger.put_under(master)
        with _writing():
            Position.update(key_version=master.version).execute()


def _settled_id(sealed: int) -> int:
    """Ids commit out of order. No record that is still to be committed has this one or a lower."""
    with _reading():
        last_id = trail.last_id_given()
        writers = trail.writers() if last_id > sealed else set()
    until = time.monotonic() + WRITERS_SECONDS
    while writers:
        if time.monotonic() > until:
            return sealed
        time.sleep(0.01)
        with _reading():
            writers &= trail.writers()
    return last_id
