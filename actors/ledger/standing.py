"""Finding out, on a server that has not been seen yet, whether the database has gone back."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from contracts.errors import (
    CryptoUnavailable,
    OtherDeployment,
    Recovering,
    StorageUnavailable,
)
from contracts.kit.clock import now
from infra.database import Standing, transaction
from infra.ledger import Ledger, LedgerBroken, Link
from infra.logs import log
from infra.services import Services
from models.ledger import trail
from models.ledger.position import Position
from models.privacy.erasure_record import ErasureRecord
from models.scan import Scan

# An erasure that is older than a batch by this much had been committed by then, by any clock.
CLOCKS_DIFFER = timedelta(hours=1)


def look(services: Services) -> Standing:
    """What the gate asks. It needs storage once for each run of the server, whoever comes first."""
    while True:
        with transaction(read_only=True, needs=Standing.UNKNOWN):
            position = Position.read()
            run, place = Position.server()
        if position.run == run:
            break
        found = _judge(services, position, place)
        with transaction(needs=Standing.UNKNOWN):
            position.move(**{"run": run, "place": place, "is_compared": False} | found)
    if position.deployment != services.settings.deployment:
        raise OtherDeployment
    return Standing(position.standing)


def rename(services: Services) -> None:
    """Have the database take this deployment's name, though it does not look like a copy."""
    with transaction(needs=Standing.UNKNOWN):
        position, (run, place) = Position.read(), Position.server()
        name = _renamed(position, services.settings.deployment)
        if not position.move(run=run, place=place, is_compared=False, **name):
            raise Recovering


def is_inherited(services: Services, scan: Scan) -> bool:
    """Whether the file may be that of the deployment whose database this one is a copy of."""
    if not services.ledger.is_guest():
        return False
    with transaction(read_only=True):
        return bool(scan.created_at < Position.read().named_at)


def compare(ledger: Ledger, position: Position) -> tuple[Link, Link | None]:
    """The newest batch that the database has in full, and the next one if there is any."""
    held = own_link(ledger, position)
    for link in ledger.links_after(held, ledger.last_number()):
        with transaction(read_only=True, needs=Standing.UNKNOWN):
            if link.batch.epoch != position.epoch or trail.lacking(link.batch.entries):
                return held, link
        held = link
    return held, None


def may_be_ahead(ledger: Ledger, position: Position) -> bool:
    """For a ledger that is too broken to compare with."""
    return ledger.last_number() > position.batch or lacks_tombstones(ledger, None)


def lacks_tombstones(ledger: Ledger, held: Link | None) -> bool:
    names = ledger.tombstones(since=held.batch.at - CLOCKS_DIFFER if held else None)
    with transaction(read_only=True, needs=Standing.UNKNOWN):
        unknown = ErasureRecord.unknown(list(names))
    return any(ledger.genuine(names[each]) for each in unknown)


def own_link(ledger: Ledger, position: Position) -> Link:
    link = ledger.link(position.batch)
    if link.tag != position.tag:
        raise LedgerBroken(f"batch {link.number} is not the one that the database wrote")
    return link


def _judge(services: Services, position: Position, place: str) -> dict[str, object]:
    """The changes to the position."""
    behind: dict[str, object] = {"standing": Standing.BEHIND}
    deployment = services.settings.deployment
    if position.deployment is None:
        return {"deployment": deployment, "named_at": now()} | _begin(services)
    if position.deployment != deployment:
        if position.place == place or not _takes_copies(services.ledger, position.deployment):
            raise OtherDeployment
        return _renamed(position, deployment)
    if position.place != place or position.standing == Standing.BEHIND:
        return behind
    try:
        held, lost = compare(services.ledger, position)
        return behind if lost or lacks_tombstones(services.ledger, held) else {"is_compared": True}
    except (StorageUnavailable, CryptoUnavailable):
        log.warning("the database is not compared with the ledger yet")
        return {}
    except LedgerBroken as broken:
        log.error("the ledger is broken", cause=str(broken))
        return behind if may_be_ahead(services.ledger, position) else {}


def _takes_copies(ledger: Ledger, original: str) -> bool:
    """A copy's erasures enter this ledger, so production must never take one of staging."""
    with _waiting_for_ledger():
        return not ledger.exists() or ledger.origin.copy_of == original


def _renamed(position: Position, deployment: str) -> dict[str, object]:
    log.warning("the database is a copy", of=position.deployment, deployment=deployment)
    name = {"deployment": deployment, "named_at": now(), "copy_of": position.deployment}
    anew = {"is_adopted": False, "batch": 0, "tag": "", "through": 0, "key_version": None}
    return {"standing": Standing.BEHIND, "epoch": position.epoch + 1, **name, **anew}


def _begin(services: Services) -> dict[str, object]:
    """Only storage can tell a first start from the restore of a backup older than the ledger."""
    ledger = services.ledger
    with _waiting_for_ledger():
        key_version = begin_ledger(services, None)
        if ledger.last_number() or ledger.tombstones():
            return {"standing": Standing.BEHIND}
    ready = {"is_adopted": True, "is_compared": True, "key_version": key_version}
    return {"standing": Standing.OPEN, **ready}


@contextmanager
def _waiting_for_ledger() -> Iterator[None]:
    try:
        yield
    except StorageUnavailable:
        raise Recovering from None
    except LedgerBroken as broken:
        log.error("the ledger is broken", cause=str(broken))
        raise Recovering from None


def begin_ledger(services: Services, copy_of: str | None) -> int:
    """Unless there is one. Returns the version of a master key that opens it."""
    master = services.keys.active()
    with transaction(read_only=True, needs=Standing.UNKNOWN):
        has_files, last_id = Scan.select().exists(), trail.last_id_given()
    if not has_files:
        services.storage.set_up()
    services.ledger.begin(master, last_id, copy_of)
    services.ledger.put_under(master)
    return master.version
