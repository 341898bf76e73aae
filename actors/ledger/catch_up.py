"""Bringing a database that may have gone back up to the ledger. Identity's events come after.

Each step may be repeated, also by another process at the same time.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from uuid import UUID

from actors.kit.aside import Aside
from actors.ledger.standing import begin_ledger, own_link
from contracts.access import system
from contracts.errors import Outage, Recovering
from contracts.kit.clock import now
from contracts.ledger import Batch, Entry, Tombstone
from infra.database import Standing, transaction
from infra.ledger import Ledger, LedgerBroken, Link
from infra.logs import log
from infra.services import Services
from models.kyc import BAR, OUTDATE
from models.ledger import trail
from models.ledger.position import Position
from models.ledger.setback import CATCH_UP, WITHDRAWING, Setback, setbacks
from models.privacy.audit import Audit
from models.privacy.erasure import ERASE, Erasure, erasure_of
from models.privacy.erasure_record import ErasureRecord
from models.stray_file import StrayFile

UNREADABLE_BATCHES = 20

_reading = partial(transaction, read_only=True, needs=Standing.BEHIND)
_writing = partial(transaction, needs=Standing.BEHIND)


class CannotOpen(Exception):
    """Without the record that was just set aside, we would serve what was erased or withdrawn."""


class CatchUp:
    def __init__(self, services: Services, position: Position) -> None:
        self._services, self._ledger = services, services.ledger
        self._position = position
        self._author = system("catch-up")
        self._erased = self._put_back = 0
        self._aside = Aside("catch-up", of="ledger")

    def steps(self) -> Iterator[None]:
        """It may be cut off at any yield."""
        ledger, position = self._ledger, self._position
        if not position.is_adopted:
            begin_ledger(self._services, position.copy_of)
        own, last = own_link(ledger, position), ledger.link(ledger.last_number())
        # The row alone must not choose whose tombstones count, since SQL can change it.
        is_copy = position.copy_of == ledger.origin.copy_of
        original = ledger.of(position.copy_of) if position.copy_of and is_copy else None
        # Nothing is published until the last step has put this epoch into the ledger.
        epoch = max(last.batch.epoch, _last_epoch(original) if original else 0) + 1
        epoch = max(epoch, position.epoch)
        log.warning("catching up", epoch=epoch, batches=last.number - own.number)
        with _writing():
            self._move(epoch=epoch)
            trail.give_ids_above(last.batch.through)
        if original:
            yield from self._erase_again(original)
        yield from self._erase_again(ledger)
        for link in ledger.links_after(own, last.number):
            yield from self._absorb(link)
        self._finish(last)

    def _erase_again(self, ledger: Ledger) -> Iterator[None]:
        names = ledger.tombstones()
        with _reading():
            unknown = ErasureRecord.unknown(list(names))
        for erasure_id in unknown:
            if tombstone := ledger.genuine(names[erasure_id]):
                erase = partial(self._services.keys.writing, partial(self._erase, tombstone))
                if not self._is_done(erase, erasure_id, tombstone.owner_user_id):
                    raise CannotOpen
                self._erased += 1
            yield

    def _erase(self, tombstone: Tombstone) -> None:
        with _writing():
            Erasure(self._services.settings, tombstone, self._author).repeat(tombstone)

    def _absorb(self, link: Link) -> Iterator[None]:
        """The records go back last, since what is missing says what is still to do."""
        with _reading():
            lost = trail.lacking(link.batch.entries)
            heeded = [entry for entry in lost if not self._is_doubtful(entry, link)]
            _require_erased(heeded)
        for setback in setbacks(heeded):
            owner_id = setback.owner_id
            if not self._is_done(partial(self._publish, setback), owner_id, owner_id):
                with _reading():
                    if setback.takes_trust_away():
                        raise CannotOpen
            yield
        with _writing():
            after = self._position.through
            self._move(**link.noted)
            trail.put_back(link.batch.entries, after, link.batch.through)
        self._put_back += len(lost)
        yield

    def _publish(self, setback: Setback) -> None:
        with _writing():
            setback.publish(self._services.settings, self._author)

    def _is_done(self, work: Callable[[], None], record_id: UUID, owner_id: UUID) -> bool:
        """No later run takes up what is set aside, so a conflict is waited for until it lasts."""
        try:
            work()
        except Outage:
            raise
        except Exception as error:
            self._aside.add(error, record_id, owner_id)
            return False
        return True

    def _is_doubtful(self, entry: Entry, link: Link) -> bool:
        """SQL can make a database look older than its ledger, and have records taken on trust."""
        is_trusted = self._ledger.origin.trusted_through < entry.id <= link.batch.trusted_through
        return is_trusted and entry.action in (ERASE, OUTDATE, BAR, *WITHDRAWING)

    def _finish(self, last: Link) -> None:
        position, trusted = self._position, last.batch.trusted_through
        with _writing():
            Audit.add(CATCH_UP, self._author, None, fields=[f"epoch {position.epoch}"])
            StrayFile.delete().execute()  # their wait begins anew
            if not position.is_adopted:
                trusted = trail.last_id_given()
                ErasureRecord.update(is_entered=False).execute()
        batch = Batch(
            last.tag, now(), position.run, position.epoch, now(), trusted, last.batch.through, []
        )
        closing = self._ledger.append(last, batch)
        if closing is None:
            raise Recovering
        with _writing():
            done = {"is_compared": True, "is_adopted": True, "copy_of": None}
            self._move(standing=Standing.READING, **done, **closing.noted)
        log.warning(
            "caught up with the ledger", erasures=self._erased, audit_records=self._put_back
        )

    def _move(self, **values: object) -> None:
        if not self._position.move(**values):
            raise Recovering  # another process is further, or the server has changed again


def _last_epoch(original: Ledger) -> int:
    """A renamed deployment has the same consumers. Each unreadable batch may have raised it."""
    last = original.last_number()
    for skipped in range(min(last + 1, UNREADABLE_BATCHES)):
        with suppress(LedgerBroken):
            return original.link(last - skipped).batch.epoch + skipped
    return 0


def _require_erased(lost: list[Entry]) -> None:
    """A record cannot erase in a lost tombstone's place, but neither may its subject be served."""
    owners = {found: entry.owner_id for entry in lost if (found := erasure_of(entry))}
    for erasure_id in ErasureRecord.unknown(list(owners)) if owners else ():
        raise LedgerBroken(
            f"the tombstone of erasure {erasure_id}, on account {owners[erasure_id]}, is lost"
        )
