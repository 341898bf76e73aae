"""Holding the audit trail to the ledger, a page at a time."""

from collections.abc import Iterator
from uuid import UUID

from actors.ledger.standing import own_link
from contracts.ledger import Entry
from infra.database import transaction
from infra.ledger import Ledger, LedgerBroken
from models.ledger import trail
from models.ledger.position import Position
from models.privacy.erasure import erasure_of

PAGE = 5000


class Tampered(Exception):
    """Its text is for operators, and names the first fault."""


class Verifier:
    """`sealed` records are in batches. Of the `recent` ones only the signatures can be checked."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.sealed = self.recent = self.keyless = 0

    def steps(self) -> Iterator[tuple[int, int]]:
        """Yields the last id that is done, and the last of all. Raises `Tampered`."""
        try:
            yield from self._steps()
        except LedgerBroken as broken:
            raise Tampered(f"The ledger is broken: {broken}.") from None

    def _steps(self) -> Iterator[tuple[int, int]]:
        with transaction(read_only=True):
            position, total = Position.read(), trail.last_id_given()
        ledger = self._ledger
        last = max(ledger.last_number(), position.batch)
        end = ledger.link(last).batch  # first, so that the rows and the tombstones are as new
        tombstones = ledger.tombstones()
        rows = _rows(-trail.LAST_ID - 1, end.through)
        for link in ledger.links_after(ledger.link(0), last):
            for entry in link.batch.entries:
                _require_same(entry, next(rows, None))
                self._check_erasure(entry, tombstones)
                self.keyless += entry.id > link.batch.trusted_through and trail.is_keyless(entry)
            self.sealed += len(link.batch.entries)
            yield min(link.batch.through, total), total
        if extra := next(rows, None):
            raise _fault(extra.id, "inserted", extra.entry)
        own_link(ledger, position)
        for name in tombstones.values():
            ledger.certificate(name)
            yield min(end.through, total), total
        yield from self._check_recent(end.through, end.trusted_through, total)

    def _check_erasure(self, entry: Entry, tombstones: dict[UUID, str]) -> None:
        if (erasure_id := erasure_of(entry)) and erasure_id not in tombstones:
            raise LedgerBroken(f"the tombstone of erasure {erasure_id} is missing")

    def _check_recent(self, after: int, trusted: int, total: int) -> Iterator[tuple[int, int]]:
        while True:
            with transaction(read_only=True):
                rows = trail.stored(after, trail.LAST_ID, PAGE)
                genuine = {entry.id: entry for entry in trail.genuine(rows, trusted)}
            for row in rows:
                if row.id not in genuine:
                    raise _fault(row.id, "inserted or changed", row.entry)
            self.recent += len(rows)
            self.keyless += sum(
                at > trusted and trail.is_keyless(each) for at, each in genuine.items()
            )
            if len(rows) < PAGE:
                return
            after = rows[-1].id
            yield min(after, total), total


def _rows(after: int, through: int) -> Iterator[trail.Stored]:
    while True:
        with transaction(read_only=True):
            page = trail.stored(after, through, PAGE)
        yield from page
        if len(page) < PAGE:
            return
        after = page[-1].id


def _require_same(entry: Entry, row: trail.Stored | None) -> None:
    if row is None or row.id > entry.id:
        raise _fault(entry.id, "removed", entry)
    if row.id < entry.id:
        raise _fault(row.id, "inserted", row.entry)
    if row.entry != entry:
        raise _fault(entry.id, "changed", entry)


def _fault(record_id: int, how: str, entry: Entry | None) -> Tampered:
    """What was inserted may hold anything, so only its time and its account are told."""
    about = f" of {entry.at:%Y-%m-%d %H:%M:%S} UTC, on account {entry.owner_id}," if entry else ""
    return Tampered(f"Audit record {record_id}{about} was {how}.")
