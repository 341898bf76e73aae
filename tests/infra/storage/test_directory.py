"""What only the directory back end has: files, a secret and our own upload route."""

import shutil
import stat
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import requests

from contracts.scan import MAX_SCAN_BYTES, ScanType
from infra.storage import StorageSettings, open_storage
from infra.storage.tickets import UploadTicket
from tests.support.storage import JPEG, PDF, assert_unavailable, attach, follow, kept_bytes, new_key
from tests.support.waiting import eventually


def scans_in(folder):
    return list(folder.glob("*/*"))


@contextmanager
def half_sent(link, body):
    url = urlsplit(link.url)
    with closing(HTTPConnection(url.netloc, timeout=30)) as connection:
        headers = link.headers | {"Content-Length": str(len(body))}
        target = link.url.removeprefix(f"http://{url.netloc}")
        connection.request("PUT", target, body[: len(body) // 2], headers)
        yield connection


def test_the_directory_is_private(directory, folder, key):
    attach(directory, key)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in [folder, *folder.rglob("*")]}
    assert modes == {0o700, 0o600}


def test_processes_that_start_together_share_one_secret(tmp_path, key):
    settings = StorageSettings((tmp_path / "scans").as_uri(), "http://127.0.0.1")

    def first_token(storage):
        storage.set_up()
        return storage.upload_link(key, ScanType.PDF, 1).url.rpartition("/")[2]

    with ThreadPoolExecutor(8) as pool:
        tokens = list(pool.map(first_token, [open_storage(settings) for _ in range(8)]))
    tickets = open_storage(settings).tickets
    assert {tickets.redeem(token, UploadTicket).key for token in tokens} == {key}


def test_racing_uploads_and_keeps_agree_on_one_file(directory):
    def race(key, number):
        attach(directory, key, JPEG + bytes([number]))
        return kept_bytes(directory, key)

    with ThreadPoolExecutor(6) as pool:
        for _ in range(15):
            assert len(set(pool.map(race, [new_key()] * 6, range(6)))) == 1


def test_a_link_from_another_directory_is_refused(directory, tmp_path, key):
    other = open_storage(StorageSettings((tmp_path / "other").as_uri(), directory.origin))
    other.set_up()
    assert follow(other.upload_link(key, ScanType.JPEG, len(JPEG)), JPEG).status_code == 403


@pytest.mark.parametrize("token", ["x", "паспорт", "%00", "%ff"])
def test_a_made_up_token_is_refused(directory, token):
    assert requests.get(f"{directory.origin}/files/{token}", timeout=30).status_code == 403


def test_a_download_is_not_sniffed(directory, key):
    attach(directory, key, PDF, ScanType.PDF)
    headers = follow(directory.download_link(key, "scan", ScanType.PDF)).headers
    assert headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.live
def test_a_cut_off_upload_leaves_nothing(directory, folder, key, caplog):
    with half_sent(directory.upload_link(key, ScanType.JPEG, len(JPEG)), JPEG):
        eventually(lambda: scans_in(folder))
    eventually(lambda: not scans_in(folder))
    assert caplog.text == ""


def test_a_stalled_upload_is_ended(directory, folder, key, monkeypatch):
    monkeypatch.setattr("web.site.files.IDLE_SECONDS", 0.05)
    with half_sent(directory.upload_link(key, ScanType.JPEG, len(JPEG)), JPEG) as connection:
        assert connection.getresponse().status == 422
    assert scans_in(folder) == []


def test_an_oversized_upload_leaves_nothing(directory, folder, key):
    link = directory.upload_link(key, ScanType.JPEG, len(JPEG))
    assert follow(link, iter([JPEG, b"!"])).status_code == 413
    assert scans_in(folder) == []


@pytest.mark.live
def test_deleting_removes_a_half_written_upload(directory, folder, key):
    with half_sent(directory.upload_link(key, ScanType.JPEG, len(JPEG)), JPEG):
        eventually(lambda: scans_in(folder))
        directory.delete(key)
        assert scans_in(folder) == []


def test_a_large_upload_is_never_held_in_memory(directory, key):
    body = JPEG.ljust(MAX_SCAN_BYTES)
    tracemalloc.start()
    try:
        attach(directory, key, body)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < MAX_SCAN_BYTES / 4


def test_a_missing_directory_is_an_outage_and_not_an_empty_storage(directory, folder, key):
    link = attach(directory, key)
    away = folder.rename(folder.with_name("away"))
    assert_unavailable(directory, key)
    assert follow(link, JPEG).status_code == 503
    away.rename(folder)
    assert kept_bytes(directory, key) == JPEG


def test_a_process_that_starts_on_an_empty_mount_point_waits_for_the_disk(directory, folder, key):
    attach(directory, key)
    away = folder.rename(folder.with_name("away"))
    folder.mkdir()

    started = open_storage(StorageSettings(folder.as_uri(), directory.origin))
    assert_unavailable(started, key)
    assert list(folder.iterdir()) == []

    away.replace(folder)
    assert follow(started.download_link(key, "scan", ScanType.JPEG)).content == JPEG


def test_a_backup_of_the_kept_files_alone_is_enough(directory, folder, key):
    attach(directory, key)
    for area in ("partial", "staged"):
        shutil.rmtree(folder / area)
    (folder / "secret").unlink()

    restored = open_storage(StorageSettings(folder.as_uri(), directory.origin))
    assert b"".join(restored.read(key)) == JPEG
    assert restored.upload_link(new_key(), ScanType.JPEG, 1).method == "PUT"
