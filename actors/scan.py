from functools import partial
from uuid import UUID, uuid4

from actors.kit.declare import asking_actor, command_actor
from actors.scan_work import examination
from contracts.document import DocumentView
from contracts.scan import (
    ATTACH_SCAN,
    CREATE_UPLOAD,
    REMOVE_SCAN,
    UNKNOWN_TYPE,
    NewUpload,
    OnScan,
    UploadView,
)
from infra.links import Upload, link_expiry
from infra.services import Services
from models.account import Account
from models.scan_quota import require_within_quota


def _link_and_quota(new: NewUpload, services: Services, account_id: UUID) -> tuple[UploadView, int]:
    services.storage.ping(for_writing=True)  # a clear 503 now is better than a dead link
    ticket = Upload(account_id, uuid4(), link_expiry())
    headers = {"Content-Type": new.content_type or UNKNOWN_TYPE}
    link = UploadView(ticket.file_id, services.links.url(ticket), "PUT", headers, ticket.expires_at)
    return link, services.settings.limits.scan_quota_mib


@asking_actor(CREATE_UPLOAD, _link_and_quota)
def create_upload(new: NewUpload, account: Account, asked: tuple[UploadView, int]) -> UploadView:
    upload, quota_mib = asked
    account.announce_scan(new, upload.file_id)
    require_within_quota(account.id, quota_mib)
    return upload


@asking_actor(ATTACH_SCAN, lambda _, services, __: services)
def attach_scan(target: OnScan, account: Account, services: Services) -> DocumentView:
    examine = partial(examination, services, asker=account.author.traceparent)
    return account.document_view(account.attach_scan(target, examine))


@command_actor(REMOVE_SCAN)
def remove_scan(target: OnScan, account: Account) -> DocumentView:
    return account.document_view(account.remove_scan(target))
