from datetime import datetime
from enum import StrEnum
from uuid import UUID

from contracts.document import DocumentView, OnDocument
from contracts.fields import Choice, Count, Id, Text
from contracts.fields.schema import Input
from contracts.kit.command import Command, Lane
from contracts.kit.values import Value

MAX_SCAN_BYTES = 20 * 1024 * 1024


class ScanType(StrEnum):
    JPEG = "image/jpeg"
    PNG = "image/png"
    WEBP = "image/webp"
    HEIC = "image/heic"
    PDF = "application/pdf"


class UploadView(Value):
    """Send the file's bytes to `url` with this method and these headers, then attach `fileId`."""

    file_id: UUID
    url: str
    method: str
    headers: dict[str, str]
    expires_at: datetime


class LinkView(Value):
    url: str
    expires_at: datetime


class NewUpload(OnDocument):
    file_name: str
    content_type: ScanType
    size: int

    @property
    def lane(self) -> Lane:
        return Lane.STORAGE


class OnScan(OnDocument):
    file_id: UUID


class Attachment(OnScan):
    @property
    def lane(self) -> Lane:
        return Lane.STORAGE


class NewUploadSchema(Input):
    file_name = Text(255, required=True)
    content_type = Choice(ScanType, required=True)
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
)
ATTACH_SCAN = Command(
    "attachDocumentScan",
    "Check an uploaded file and attach it to its document.",
    takes=Attachment,
    gives=DocumentView,
    body=AttachmentSchema(),
)
REMOVE_SCAN = Command(
    "removeDocumentScan",
    "Remove a scan from its document.",
    takes=OnScan,
    gives=DocumentView,
    follows_scans=lambda _: True,
)
