from uuid import UUID

from contracts.access import Permission
from contracts.document import ScanView
from contracts.kit.command import Lane
from contracts.scan import ATTACH_SCAN, CREATE_UPLOAD, REMOVE_SCAN, LinkView
from infra.storage import Storage
from models.account import Account
from models.orm.base import find
from models.scan import storage_key
from web.paths import DOCUMENT
from web.pipeline.declare import command, query
from web.pipeline.route import Call

SCANS = f"{DOCUMENT}/scans"
SCAN = SCANS + "/{fileId}"


def get_scan_link(
    call: Call, account: Account, person_id: UUID, document_id: UUID, file_id: UUID
) -> LinkView:
    """A link to the scan's bytes, good for 5 minutes."""
    scan = find(account.persons.get(person_id).scans_of(document_id), file_id)
    storage = call.runtime.services.storage
    storage.ping()
    return link_to(storage, account.id, scan.view())


def link_to(storage: Storage, owner_id: UUID, scan: ScanView) -> LinkView:
    key = storage_key(owner_id, scan.file_id)
    link = storage.download_link(key, scan.file_name, scan.content_type)
    return LinkView(link.url, link.expires_at)


ROUTES = (
    command("POST", f"{SCANS}/uploads", CREATE_UPLOAD, needs=Permission.DOCUMENTS_MANAGE),
    command("POST", SCANS, ATTACH_SCAN, needs=Permission.DOCUMENTS_MANAGE),
    command("DELETE", SCAN, REMOVE_SCAN, needs=Permission.DOCUMENTS_MANAGE),
    query(SCAN, get_scan_link, needs=Permission.DOCUMENTS_VIEW, lane=Lane.STORAGE),
)
