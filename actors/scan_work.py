"""The slow work on a scan's file, which is done apart from any command."""

import os
import time
from concurrent.futures import Future
from datetime import timedelta
from functools import partial
from uuid import UUID

from contracts.errors import Problem, RecordNotFound
from contracts.scan import NOT_UPLOADED, StoredFile, invalid
from contracts.scan_file import Flawed
from infra.cipher import KEY_BYTES
from infra.database import transaction
from infra.drawing import decoder
from infra.logs import log
from infra.metrics import SCANS_REFUSED, count_incident, count_run
from infra.services import Services
from infra.sqlstate import cause_of
from infra.storage import Storage
from infra.storage.scans import ORIGINAL, ScanFiles, page, thumbnail
from infra.tally import Ending
from models.scan import Scan, ScanState
from models.scan_quota import require_within_quota
from models.scan_record import ScanRecord, claim_drawing, keep_busy

NAME = "drawScan"
# It is renewed at each page.
LEASE = timedelta(seconds=decoder.PAGE_SECONDS + 5)


def examination(services: Services, scan: Scan, asker: str) -> Future[None] | None:
    """The drawing of this file, started if need be. None if another process is at it."""
    if (under_way := services.drawing.follow(scan.id, asker)) or scan.is_busy:
        return under_way
    work = partial(_examine, services, scan.owner_id, scan.id)
    return services.drawing.start(scan.owner_id, scan.id, asker, work)


def encrypt_old(storage: Storage, owner_id: UUID, file_id: UUID) -> None:
    """Give a file of release 0.1.0 a key. Readers have one whole copy at every moment."""
    with transaction(read_only=True):
        record = ScanRecord(owner_id, file_id)
        if record.file().key:
            return
    key = os.urandom(KEY_BYTES)
    files = ScanFiles(storage, StoredFile(owner_id, file_id, key))
    is_upload = record.row.state is ScanState.UPLOADING
    try:
        files.write(ORIGINAL, files.read_plain("staged" if is_upload else "kept"))
    except RecordNotFound:
        if not is_upload:  # which may never have been sent
            raise
    else:
        with files.fetch(ORIGINAL):  # the only other copy is about to go
            pass
    with transaction():
        ScanRecord.locked(owner_id, file_id).give_key(key)


def _examine(services: Services, owner_id: UUID, file_id: UUID) -> None:
    """Store the file's pages, or its flaw."""
    storage = services.storage
    with transaction():
        scan = ScanRecord.locked(owner_id, file_id).scan
        if scan.is_examined or not claim_drawing(file_id, LEASE):
            return
        if scan.state is ScanState.UPLOADING:  # pages drawn since its link may have taken the room
            require_within_quota(owner_id, services.settings.limits.scan_quota_mib)
    started = time.perf_counter()
    try:
        encrypt_old(storage, owner_id, file_id)
        with transaction(read_only=True):
            file = ScanRecord(owner_id, file_id).scan.file
        files, parts = ScanFiles(storage, file), list[str]()
        verdict = _draw(files, file_id, parts)
        with transaction():
            scan = ScanRecord.locked(owner_id, file_id).scan
            if not scan.is_examined:
                scan.amend(**verdict)
        if scan.decrypted.flaw:  # nobody will see its first pages, and the quota does not know them
            files.delete_parts(parts)
    except Exception as error:
        ending = Ending.of(error.status) if isinstance(error, Problem) else Ending.FAILED
        count_run(NAME, started, ending, cause_of(error))
        raise
    else:
        count_run(NAME, started, Ending.REFUSED if "flaw" in verdict else Ending.OK)
    finally:
        with transaction():
            keep_busy(file_id, timedelta())


def _draw(files: ScanFiles, file_id: UUID, parts: list[str]) -> dict[str, object]:
    """Each part that it stores is added to `parts`."""

    def keep(number: int, picture: bytes, small: bytes) -> None:
        for part, content in (page(number), picture), (thumbnail(number), small):
            files.write(part, [content])
            parts.append(part)
        with transaction():
            keep_busy(file_id, LEASE)

    try:
        original = files.fetch(ORIGINAL)
    except RecordNotFound:
        raise invalid(NOT_UPLOADED) from None
    with original:
        try:
            drawn = decoder.draw(original.content(), keep)
        except Flawed as flawed:
            log.info("scan not drawn", file_id=str(file_id), cause=flawed.flaw)
            count_incident(SCANS_REFUSED, flawed.flaw)
            return {"flaw": flawed.flaw}
    return {"content_type": drawn.type, "pages": drawn.sizes}
