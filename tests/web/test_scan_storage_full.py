"""Storage, or the temporary folder, that can be read and not written."""

import random
from contextlib import contextmanager
from io import BytesIO
from unittest import mock
from uuid import uuid4
from zipfile import ZipFile

import pytest
from prometheus_client import REGISTRY

from tests.support.clients import succeeded
from tests.support.commands import ASYNC, outcome
from tests.support.disk import own_disk
from tests.support.problems import refused
from tests.support.s3 import BUCKET, READER
from tests.support.scans import PNG, Slot, follow, send_bytes, stage_scan, upload_scan
from tests.support.stores import Bucket, Directory

LARGE = PNG + random.Random(1).randbytes(600_000)
FAULTS = {
    "full": ("full", lambda disk: disk.fill()),
    "filling up": ("full", lambda disk: disk.fill(room=200_000)),
    "read-only": ("read_only", lambda disk: disk.make_read_only()),
}


@pytest.fixture
def slot(investor):
    return Slot(investor)


@pytest.fixture
def storage_disk(stack):
    with own_disk(stack.storage) as disk:
        yield disk


@pytest.fixture
def spool_disk(tmp_path):
    (folder := tmp_path / "spool").mkdir()
    with own_disk(folder) as disk, mock.patch("tempfile.tempdir", str(folder)):
        yield disk


@contextmanager
def counted(place, cause):
    def count():
        labels = {"place": place, "cause": cause}
        return REGISTRY.get_sample_value("pin_file_writes_refused_total", labels)

    before = count()
    yield
    assert count() > before


def require_not_taken(response):
    assert "takes no new files" in refused(response, 503, "STORAGE_UNAVAILABLE")["title"]
    assert response.headers["Retry-After"]


def require_readable(stack, slot, scan):
    link = succeeded(slot.link(scan))
    assert follow("GET", link["url"]).content == LARGE
    assert follow("GET", link["pages"][0]["url"]).content.startswith(b"\xff\xd8")
    exported = stack.staff("admin").post(f"/users/{slot.user.id}/exports", {})
    with ZipFile(BytesIO(exported.content)) as archive:
        assert LARGE in map(archive.read, archive.namelist())


@pytest.mark.parametrize("place", ["storage", "spool"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_folder_that_takes_no_writes_refuses_uploads_and_is_still_read(
    request, stack, slot, place, fault
):
    disk, (cause, spoil) = request.getfixturevalue(f"{place}_disk"), FAULTS[fault]
    kept, upload = upload_scan(*slot.address, LARGE), succeeded(slot.announce(len(LARGE)))

    spoil(disk)
    with counted(place, cause):
        require_not_taken(send_bytes(upload, LARGE))
    assert Directory(stack).parts_of(upload) == set()
    require_readable(stack, slot, kept)

    disk.heal()
    assert send_bytes(upload, LARGE).status_code == 200
    succeeded(slot.attach(upload))
    assert slot.download(upload).content == LARGE


def test_a_file_whose_pages_do_not_fit_is_attached_once_they_do(stack, slot, storage_disk):
    upload, key = stage_scan(*slot.address), {"Idempotency-Key": "attach"}

    storage_disk.fill()
    require_not_taken(slot.attach(upload, headers=key))
    assert (slot.listed(), Directory(stack).parts_of(upload)) == ([], {"original"})

    storage_disk.heal()
    succeeded(slot.attach(upload, headers=key))
    assert Directory(stack).parts_of(upload) == {"original", "page-1", "thumbnail-1"}


def test_a_parked_attaching_ends_in_the_same_refusal_and_frees_its_key(stack, slot, storage_disk):
    upload, key = stage_scan(*slot.address), {"Idempotency-Key": "attach"}

    storage_disk.fill()
    accepted = slot.attach(upload, headers=key | ASYNC)
    status, problem = outcome(stack, slot.user, accepted)
    assert (accepted.status_code, status) == (202, 503)
    assert (problem["code"], slot.listed()) == ("PROFILE_STORAGE_UNAVAILABLE", [])

    storage_disk.heal()
    succeeded(slot.attach(upload, headers=key))
    assert len(slot.listed()) == 1


def test_a_read_only_folder_gives_no_upload_link(slot, storage_disk):
    storage_disk.make_read_only()

    with counted("storage", "read_only"):
        require_not_taken(slot.announce())


def test_without_a_spool_a_damaged_file_still_gives_none_of_its_content(stack, slot, spool_disk):
    store, scan = Directory(stack), upload_scan(*slot.address, LARGE)
    name = store.name_of(scan, "original")
    store.put(name, store.get(name)[:-1])

    spool_disk.fill()

    refused(slot.download(scan), 500, "RECORD_UNREADABLE")


@pytest.mark.live
def test_a_bucket_that_refuses_writes_is_still_read(new_stack, weed, spool_disk):
    stack = new_stack(env=weed.env | {"PIN_STORAGE_URL": f"s3://{BUCKET}/{uuid4()}"})
    slot = Slot(stack.new_investor())
    kept, upload = upload_scan(*slot.address, LARGE), succeeded(slot.announce(len(LARGE)))

    stack.env |= READER
    stack.start()

    with counted("storage", "denied"):
        require_not_taken(send_bytes(upload, LARGE))
    assert Bucket(stack, weed).parts_of(upload) == set()
    require_readable(stack, slot, kept)
    spool_disk.fill()
    require_readable(stack, slot, kept)
