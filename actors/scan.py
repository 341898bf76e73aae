from uuid import UUID, uuid4

from actors.kit.declare import asking_actor, command_actor
from contracts.document import DocumentView
from contracts.errors import RecordNotFound
from contracts.scan import (
    ATTACH_SCAN,
    CREATE_UPLOAD,
    REMOVE_SCAN,
    Attachment,
    NewUpload,
    OnScan,
    UploadView,
)
from infra.database import transaction
from infra.services import Services
from models.account import Account
from models.person import Person
from models.scan import Scan, storage_key


def _upload_link(new: NewUpload, services: Services, account_id: UUID) -> UploadView:
    with transaction(read_only=True):
        is_first = not Scan.select().exists()
    if is_first:
        services.storage.set_up()
    services.storage.ping()  # a clear 503 now serves a client better than a dead link
    file_id = uuid4()
    link = services.storage.upload_link(
        storage_key(account_id, file_id), new.content_type, new.size
    )
    return UploadView(file_id, link.url, link.method, link.headers, link.expires_at)


@asking_actor(CREATE_UPLOAD, _upload_link)
def create_upload(new: NewUpload, account: Account, upload: UploadView) -> UploadView:
    account.announce_scan(new, upload.file_id)
    return upload


def _keep_file(target: Attachment, services: Services, account_id: UUID) -> bool:
    """Check and keep the uploaded bytes. False means that no such upload awaits attaching."""
    with transaction(read_only=True):
        person = Person.get_or_none(Person.id == target.person_id, Person.owner_id == account_id)
        if person is None or person.erased_at:
            raise RecordNotFound
        scan = Scan.awaiting(person, target.document_id, target.file_id)
    if scan:
        key = storage_key(account_id, scan.id)
        services.storage.keep(key, scan.decrypted.content_type, scan.decrypted.size)
    return scan is not None


@asking_actor(ATTACH_SCAN, _keep_file)
def attach_scan(target: Attachment, account: Account, is_kept: bool) -> DocumentView:
    return account.document_view(account.attach_scan(target, is_kept=is_kept))


@command_actor(REMOVE_SCAN)
def remove_scan(target: OnScan, account: Account) -> DocumentView:
    return account.document_view(account.remove_scan(target))
