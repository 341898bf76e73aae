from uuid import UUID

from contracts.access import Permission
from contracts.kit.command import Lane
from contracts.scan import ATTACH_SCAN, CREATE_UPLOAD, REASONS, REMOVE_SCAN, LinkView, PageView
from infra.links import Download, Links, link_expiry
from infra.storage.scans import ORIGINAL, page, thumbnail
from models.account import Account
from models.orm.base import find
from models.scan import Scan
from web.paths import DOCUMENT
from web.pipeline.declare import command, query
from web.pipeline.route import Call

SCANS = f"{DOCUMENT}/scans"
SCAN = SCANS + "/{fileId}"


def get_scan_link(
    call: Call, account: Account, person_id: UUID, document_id: UUID, file_id: UUID
) -> LinkView:
    """Links to the scan's file and to its pages, good for 5 minutes."""
    scan = find(account.persons.get(person_id).scans_of(document_id), file_id)
    call.runtime.storage.ping()
    return link_to(call.runtime.services.links, scan)


def link_to(links: Links, scan: Scan, *, for_staff: bool = False) -> LinkView:
    expires_at, details = link_expiry(), scan.decrypted

    def url(part: str) -> str:
        return links.url(Download(scan.owner_id, scan.id, expires_at, part, for_staff))

    pages = [
        PageView(url(page(number)), *size, url(thumbnail(number)))
        for number, size in enumerate(details.pages, 1)
    ]
    return LinkView(url(ORIGINAL), expires_at, pages, details.flaw and REASONS[details.flaw].code)


ROUTES = (
    command("POST", f"{SCANS}/uploads", CREATE_UPLOAD, needs=Permission.DOCUMENTS_MANAGE),
    command("POST", SCANS, ATTACH_SCAN, needs=Permission.DOCUMENTS_MANAGE),
    command("DELETE", SCAN, REMOVE_SCAN, needs=Permission.DOCUMENTS_MANAGE),
    query(SCAN, get_scan_link, needs=Permission.DOCUMENTS_VIEW, lane=Lane.STORAGE),
)
