"""Deleting from storage the files that nothing needs."""

from collections.abc import Iterator
from functools import partial

from actors.kit.aside import Aside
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
    done, aside = 0, Aside("scan-cleanup")
    while True:
        with transaction():  # not read-only: files will go, so the schema must be ours
            scans = Scan.due(BATCH, but=aside.ids)
        if not scans:
            return
        for scan in scans:
            is_swept = aside.attempt(partial(_sweep, services, scan), scan.id, scan.owner_id)
            done += 1
            yield Progress(done, done, len(aside))
            if not is_swept and not takes_writes(services.storage):
                return


def _sweep(services: Services, scan: Scan) -> None:
    """A file that the storage refuses waits, so that others go first in the next run too."""
    files = ScanFiles(services.storage, StoredFile(scan.owner_id, scan.id))
    try:
        if is_inherited(services, scan):
            log.info("scan left to another deployment", file_id=str(scan.id))
        elif not scan.is_needed:
            files.delete()
        elif scan.backlog is not Backlog.ENCRYPT:
            files.delete_plain()  # a link of release 0.1.0 may have been used after the upgrade
    except StorageUnavailable:
        with transaction():
            lock_account(scan.owner_id)
            scan.postpone_sweep()
        raise
    with transaction():
        lock_account(scan.owner_id)
        scan.mark_swept()


def takes_writes(storage: Storage) -> bool:
    try:
        storage.ping(for_writing=True)
    except StorageUnavailable:
        return False
    return True
