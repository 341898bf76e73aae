"""Deleting from storage the files that nothing needs."""

from collections.abc import Iterator

from actors.kit.declare import Progress, job
from actors.ledger.standing import is_inherited
from contracts.errors import StorageUnavailable
from contracts.scan import StoredFile
from infra.database import transaction
from infra.logs import log
from infra.services import Services
from infra.storage import Storage
from infra.storage.scans import ScanFiles
from models.account import lock_account
from models.scan import Backlog, Scan

BATCH = 200


@job("scan-cleanup", "40 * * * *", also_when=lambda _: bool(Scan.due(1)))
def clean_up_scans(services: Services) -> Iterator[Progress]:
    done = failed = 0
    while True:
        with transaction():  # not read-only: files will go, so the schema must be ours
            scans = Scan.due(BATCH)
        if not scans:
            return
        for scan in scans:
            is_swept = _sweep(services, scan)
            done, failed = done + 1, failed + (not is_swept)
            yield Progress(done, done, failed)
            if not is_swept and not _answers(services.storage):
                return


def _sweep(services: Services, scan: Scan) -> bool:
    """Return False if the storage refused. That file then waits, and others go first."""
    files = ScanFiles(services.storage, StoredFile(scan.owner_id, scan.id))
    try:
        if is_inherited(services, scan):
            log.info("scan left to another deployment", file_id=str(scan.id))
        elif not scan.is_needed:
            files.delete()
        elif scan.backlog is not Backlog.ENCRYPT:
            files.delete_plain()  # a link of release 0.1.0 may have been used after the upgrade
    except StorageUnavailable:
        log.warning("scan not swept", file_id=str(scan.id))
        with transaction():
            lock_account(scan.owner_id)
            scan.postpone_sweep()
        return False
    with transaction():
        lock_account(scan.owner_id)
        scan.mark_swept()
    return True


def _answers(storage: Storage) -> bool:
    try:
        storage.ping(for_writing=True)
    except StorageUnavailable:
        return False
    return True
