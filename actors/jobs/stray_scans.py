"""Deleting, after a long wait, the files that no row knows."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from actors.jobs.scan_cleanup import takes_writes
from actors.kit.aside import Aside
from actors.kit.declare import Progress, job
from contracts.scan import StoredFile
from infra.database import transaction
from infra.logs import log
from infra.services import Services
from infra.storage.scans import ScanFiles, stored_files
from models.stray_file import StrayFile

BATCH = 1000


@job("stray-scans", "30 4 * * *")
def sweep_stray_scans(services: Services) -> Iterator[Progress]:
    if others := services.ledger.others():
        log.warning("stray scans stay: they may be another deployment's", others=sorted(others))
        return
    done, files = 0, stored_files(services.storage)
    while batch := {each.file_id: each.owner_id for each in islice(files, BATCH)}:
        with transaction():
            StrayFile.note(batch)
        done += len(batch)
        yield Progress(done, done)
    deleted, aside = 0, Aside("stray-scans")
    while stray := _next_due(aside):
        is_deleted = aside.attempt(partial(_delete, services, stray), stray.id, stray.owner_id)
        deleted += is_deleted
        yield Progress(done, done, len(aside), deleted)
        if not is_deleted and not takes_writes(services.storage):
            return


def _next_due(aside: Aside) -> StrayFile | None:
    with transaction():
        return StrayFile.next_due(but=aside.ids)


def _delete(services: Services, stray: StrayFile) -> None:
    ScanFiles(services.storage, StoredFile(stray.owner_id, stray.id)).delete()
    with transaction():
        stray.delete_instance()
    log.info("stray scan deleted", file_id=str(stray.id))
