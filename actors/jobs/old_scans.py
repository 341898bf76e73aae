"""Encrypting and drawing the scans that release 0.1.0 stored in the clear."""

from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import suppress
from datetime import datetime

from actors.kit.aside import Aside
from actors.kit.declare import Progress, job
from actors.ledger.standing import is_inherited
from actors.scan_work import encrypt_old, examination
from contracts.errors import RecordNotFound, StorageUnavailable
from contracts.kit.clock import now
from contracts.scan import StoredFile
from infra.database import transaction
from infra.services import Services
from infra.storage.directory import DirectoryStorage
from infra.storage.scans import ScanFiles
from models.scan import Backlog, Scan
from models.scan_record import ScanRecord, next_in_backlog

BATCH = 20


def _steps_left() -> int:
    to_encrypt = Scan.select().where(Scan.backlog == Backlog.ENCRYPT).count()
    return int(to_encrypt + Scan.select().where(Scan.backlog.is_null(False)).count())


@job(
    "encrypt-scans",
    "50 3 * * *",
    also_when=lambda _: Scan.select().where(Scan.backlog.is_null(False)).exists(),
)
def encrypt_scans(services: Services) -> Iterator[Progress]:
    """Each row says what it needs next, so a killed run needs no bookmark."""
    started, done, aside = now(), 0, Aside("encrypt-scans")
    with transaction():  # not read-only: files will go, so the schema must be ours
        total = _steps_left()
    if not total:
        return
    try:
        if isinstance(services.storage, DirectoryStorage):
            for leftover in "partial", "secret":  # half-sent uploads, and the links' key
                services.storage.delete(leftover)
        while scans := _next_batch(started, aside):
            for scan in scans:
                try:
                    for _ in _advance(services, scan):
                        yield Progress(done, max(done, total), len(aside))
                except Exception as error:
                    aside.add(error, scan.id, scan.owner_id)
                    services.storage.ping(for_writing=True)
                done += 1
                yield Progress(done, max(done, total), len(aside))
    except StorageUnavailable:
        yield Progress(done, max(done, total), len(aside) + 1)


def _next_batch(started: datetime, aside: Aside) -> list[Scan]:
    with transaction(read_only=True):
        return next_in_backlog(started, BATCH, but=aside.ids)


def _advance(services: Services, listed: Scan) -> Iterator[None]:
    """Take the scan's next step, yielding while it lasts."""
    if listed.backlog is Backlog.ENCRYPT:
        _encrypt(services, listed)
        return
    while (scan := _undrawn(listed)) is not None:
        work = examination(services, scan, "job")
        if work is None:
            return
        while not wait([work], 1).done:
            yield
    _move(listed, None)


def _encrypt(services: Services, listed: Scan) -> None:
    files = ScanFiles(services.storage, StoredFile(listed.owner_id, listed.id))
    delete = files.delete_plain
    try:
        encrypt_old(services.storage, listed.owner_id, listed.id)
    except RecordNotFound:
        with transaction(read_only=True):
            scan = Scan.get_or_none(Scan.id == listed.id)
        if scan and scan.is_needed:
            raise
        delete = files.delete  # it was erased or removed, and the clean-up may have been here
    if not (listed.is_reprieved or is_inherited(services, listed)):
        delete()
    _move(listed, Backlog.DRAW)


def _undrawn(listed: Scan) -> Scan | None:
    """Nobody is shown the pages of one that is erased or removed."""
    with transaction(read_only=True), suppress(RecordNotFound):
        scan = ScanRecord(listed.owner_id, listed.id).scan
        if scan.is_needed and not scan.is_examined:
            return scan
    return None


def _move(listed: Scan, following: Backlog | None) -> None:
    with transaction():
        unchanged = (Scan.id == listed.id) & (Scan.backlog == listed.backlog)
        Scan.update(backlog=following).where(unchanged).execute()
