"""Using a `Storage` directly, with no service around it."""

from uuid import uuid4

import pytest
import requests

from contracts.errors import ScanInvalid, StorageUnavailable
from contracts.scan import ScanType

JPEG = b"\xff\xd8\xff\xe0\x00\x10JFIF\x00" + b"original" * 20
OTHER_JPEG = JPEG.replace(b"original", b"replaced")
TEXT = b"Not a picture.".ljust(len(JPEG))
PDF = b"%PDF-1.7\n%%EOF\n"


def new_key():
    return f"{uuid4()}/{uuid4()}"


def follow(link, body=None):
    return requests.request(link.method, link.url, data=body, headers=link.headers, timeout=30)


def upload(storage, key, body=JPEG, kind=ScanType.JPEG):
    link = storage.upload_link(key, kind, len(body))
    assert follow(link, body).status_code == 200
    return link


def attach(storage, key, body=JPEG, kind=ScanType.JPEG):
    link = upload(storage, key, body, kind)
    storage.keep(key, kind, len(body))
    return link


def kept_bytes(storage, key):
    return b"".join(storage.read(key))


def refusal(storage, key, kind=ScanType.JPEG, size=None):
    with pytest.raises(ScanInvalid) as raised:
        storage.keep(key, kind, len(JPEG) if size is None else size)
    (error,) = raised.value.errors
    assert error.field == "fileId"
    return error.reason.code


def every_call(storage, key):
    return [
        storage.ping,
        lambda: storage.keep(key, ScanType.JPEG, len(JPEG)),
        lambda: kept_bytes(storage, key),
        lambda: storage.discard_upload(key),
        lambda: storage.delete(key),
    ]


def assert_unavailable(storage, key):
    for call in every_call(storage, key):
        with pytest.raises(StorageUnavailable):
            call()
