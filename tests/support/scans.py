"""Uploading and downloading scans as a client does, and tiny specimen files."""

from base64 import b64decode
from contextlib import contextmanager
from functools import cache
from unittest import mock

import requests

from infra.drawing import decoder
from tests.support.clients import succeeded
from tests.support.described import as_described
from tests.support.files import saved, sheet

# Pictures of one pixel, and an empty page.
PNG = b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg=="
)
JPEG = b64decode(
    "/9j/4AAQSkZJRgABAQAAAQABAAD/2wBDAAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB"
    "AQEBAQEBAQEBAQEBAQEBAQEBAQH/wAALCAABAAEBAREA/8QAFAABAAAAAAAAAAAAAAAAAAAAAP/EABQQAQAAAAAAAAAA"
    "AAAAAAAAAAD/2gAIAQEAAD8AP//Z"
)
WEBP = b64decode("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==")
PDF = (
    b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
    b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
    b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]>>endobj\n"
    b"trailer<</Root 1 0 R>>\n%%EOF\n"
)
HEIC, TIFF = (saved(sheet(16, 16), kind) for kind in ("HEIF", "TIFF"))

SPECIMENS = {
    "image/jpeg": JPEG,
    "image/png": PNG,
    "image/webp": WEBP,
    "image/heic": HEIC,
    "image/tiff": TIFF,
    "application/pdf": PDF,
}


@contextmanager
def remembered_drawings():
    """Hundreds of tests attach a specimen, and each would start a process to get the same page."""
    draw = decoder.draw

    @cache
    def drawing_of(specimen):
        pages = []
        return draw([specimen], lambda *page: pages.append(page)), pages

    def remembering(content, keep):
        content = b"".join(content)
        if content not in SPECIMENS.values():
            return draw([content], keep)
        drawn, pages = drawing_of(content)
        for page in pages:
            keep(*page)
        return drawn

    with mock.patch.object(decoder, "draw", remembering):
        yield


def scans_path(person_id, document_id):
    return f"/persons/{person_id}/documents/{document_id}/scans"


def follow(method, url, **options):
    """Call a signed link, which takes no token."""
    with requests.Session() as session:
        session.trust_env = False
        return as_described(session.request(method, url, timeout=60, **options))


def send_bytes(upload, content):
    return follow(upload["method"], upload["url"], headers=upload["headers"], data=content)


def stage_scan(user, person_id, document_id, content=None, name="scan", content_type="image/png"):
    """Get an upload link and send the bytes, by default the type's specimen. Returns the link."""
    content = SPECIMENS[content_type] if content is None else content
    file = {"fileName": name, "contentType": content_type, "size": len(content)}
    upload = succeeded(user.post(f"{scans_path(person_id, document_id)}/uploads", file))
    sent = send_bytes(upload, content)
    assert sent.status_code == 200, sent.text
    return upload


def upload_scan(user, person_id, document_id, content=None, name="scan", content_type="image/png"):
    """Make all three calls. Returns the scan: `{fileId, fileName, contentType, size}`."""
    file_id = stage_scan(user, person_id, document_id, content, name, content_type)["fileId"]
    document = succeeded(user.post(scans_path(person_id, document_id), {"fileId": file_id}))
    return next(scan for scan in document["scans"] if scan["fileId"] == file_id)


def download_scan(user, person_id, document_id, file_id):
    """The response to the scan's download link."""
    link = succeeded(user.get(f"{scans_path(person_id, document_id)}/{file_id}"))
    return follow("GET", link["url"])


class Slot:
    """The scan calls of one document, by default a new passport of Self. They return responses."""

    def __init__(self, user, person_id=None, document=None):
        self.user = user
        self.person_id = person_id or user.self_id
        self.document = document or user.add_passport(self.person_id)
        self.address = (user, self.person_id, self.document["id"])
        self.path = scans_path(self.person_id, self.document["id"])

    def announce(self, size=1, **options):
        file = {"fileName": "scan", "contentType": "image/png", "size": size}
        return self.user.post(f"{self.path}/uploads", file, **options)

    def attach(self, file, **options):
        return self.user.post(self.path, {"fileId": file["fileId"]}, **options)

    def link(self, file):
        return self.user.get(f"{self.path}/{file['fileId']}")

    def remove(self, file, **options):
        return self.user.delete(f"{self.path}/{file['fileId']}", **options)

    def download(self, file):
        return download_scan(*self.address, file["fileId"])

    def listed(self):
        documents = succeeded(self.user.get(f"/persons/{self.person_id}/documents"))["items"]
        return next(each["scans"] for each in documents if each["id"] == self.document["id"])
