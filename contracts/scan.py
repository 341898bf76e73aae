from datetime import datetime
from uuid import UUID

from marshmallow import fields

from contracts.document import NOT_EDITABLE, DocumentView, OnDocument
from contracts.errors import FieldError, LimitReached, Reason, ScanInvalid, StorageUnavailable
from contracts.fields import Count, Id, Text
from contracts.fields.schema import Input
from contracts.kit.command import Command, Lane
from contracts.kit.values import Value
from contracts.scan_file import MAX_SCAN_BYTES, Flaw, ScanType

UNKNOWN_TYPE = "application/octet-stream"

NOT_UPLOADED = Reason("The file has not been uploaded.", "Файл не загружен.", "NotUploaded")
WRONG_SIZE = Reason(
    "The file's size is not the declared one.",
    "Размер файла не совпадает с заявленным.",
    "SizeMismatch",
)
REASONS = {
    Flaw.UNSUPPORTED_TYPE: Reason(
        "The file is not a JPEG, PNG, WebP, HEIC, TIFF or PDF.",
        "Файл не в формате JPEG, PNG, WebP, HEIC, TIFF или PDF.",
        "UnsupportedType",
    ),
    Flaw.PASSWORD_PROTECTED: Reason(
        "The PDF needs a password. Save a copy without one.",
        "PDF защищён паролем. Сохраните копию без пароля.",
        "PasswordProtected",
    ),
    Flaw.DAMAGED: Reason(
        "The file is damaged or cut short.", "Файл повреждён или обрезан.", "Damaged"
    ),
    Flaw.TOO_MANY_PAGES: Reason(
        "The file has more than 50 pages.", "В файле больше 50 страниц.", "TooManyPages"
    ),
    Flaw.TOO_MANY_PIXELS: Reason(
        "A picture is larger than 120 megapixels.",
        "Изображение больше 120 мегапикселей.",
        "TooLarge",
    ),
    Flaw.TOO_COSTLY: Reason(
        "Opening the file takes too much time or memory. Send a smaller or simpler one.",
        "На открытие файла нужно слишком много времени или памяти. Выберите файл поменьше.",
        "TooLarge",
    ),
}


def invalid(reason: Reason) -> ScanInvalid:
    return ScanInvalid(FieldError("fileId", reason))


class StoredFile(Value):
    """Where a scan's bytes are. Without a key, they are still as release 0.1.0 stored them."""

    owner_id: UUID
    file_id: UUID
    key: bytes | None = None


class UploadView(Value):
    """Send the file's bytes to `url` with this method and these headers, then attach `fileId`."""

    file_id: UUID
    url: str
    method: str
    headers: dict[str, str]
    expires_at: datetime


class PageView(Value):
    """An upright JPEG with no metadata. The thumbnail fits into 240 by 240 pixels."""

    url: str
    width: int
    height: int
    thumbnail_url: str


class LinkView(Value):
    """`url` gives the file as it was sent.

    A file from before scans were drawn has no pages until that is done, or for good if it has a
    `problem`, which is one of the codes that refuse a new file.
    """

    url: str
    expires_at: datetime
    pages: list[PageView]
    problem: str | None


class NewUpload(OnDocument):
    file_name: str
    size: int
    content_type: str | None = None

    @property
    def lane(self) -> Lane:
        return Lane.STORAGE


class OnScan(OnDocument):
    file_id: UUID


def _known_type(hint: object) -> object:
    return hint if hint in list(ScanType) else None


class NewUploadSchema(Input):
    file_name = Text(255, required=True)
    content_type = fields.String(
        allow_none=True,
        pre_load=_known_type,
        metadata={"description": "A hint. Any value is taken, and the content decides."},
    )
    size = Count(1, MAX_SCAN_BYTES, required=True)


class AttachmentSchema(Input):
    file_id = Id(required=True)


CREATE_UPLOAD = Command(
    "createScanUpload",
    "Get a link to upload one scan.",
    takes=NewUpload,
    gives=UploadView,
    body=NewUploadSchema(),
    creates=True,
    refuses=(*NOT_EDITABLE, LimitReached, StorageUnavailable),
)
ATTACH_SCAN = Command(
    "attachDocumentScan",
    "Draw an uploaded file as pages and attach it to its document. A long file gets 202.",
    takes=OnScan,
    gives=DocumentView,
    body=AttachmentSchema(),
    refuses=(*NOT_EDITABLE, LimitReached, ScanInvalid, StorageUnavailable),
)
REMOVE_SCAN = Command(
    "removeDocumentScan",
    "Remove a scan from its document.",
    takes=OnScan,
    gives=DocumentView,
    follows_scans=lambda _: True,
    refuses=NOT_EDITABLE,
)
