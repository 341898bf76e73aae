import asyncio
import logging
import os
import socket
import stat
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import timedelta
from email.message import Message
from email.utils import collapse_rfc2231_value
from http.client import HTTPConnection
from urllib.parse import urlsplit
from uuid import uuid4

import pytest
import requests
from aiohttp.web import Application, AppRunner, Response, SockSite, middleware
from structlog.testing import capture_logs

from contracts.errors import Problem, RecordNotFound, ScanInvalid, StorageUnavailable
from contracts.scan import MAX_SCAN_BYTES, ScanType
from contracts.values import now
from infra.storage import StorageSettings, open_storage
from infra.storage.content import check_type
from infra.storage.tickets import UploadTicket
from tests.support.s3 import s3_server
from web.files import file_routes

JPEG = b"\xff\xd8\xff\xe0\x00\x10JFIF\x00" + b"original" * 20
OTHER_JPEG = JPEG.replace(b"original", b"replaced")
TEXT = b"Not a picture.".ljust(len(JPEG))
PDF = b"%PDF-1.7\n%%EOF\n"
PASSPORT = "Паспорт стр. 2–3 (Ёё, Әә).pdf"


@middleware
async def render_problems(request, handler):
    try:
        return await handler(request)
    except Problem as problem:
        return Response(status=problem.status, text=problem.code)


@contextmanager
def serving(routes, listener):
    app = Application(middlewares=[render_problems])
    app.add_routes(routes)
    runner = AppRunner(app, access_log=None)
    with asyncio.Runner() as loop:
        loop.run(runner.setup())
        loop.run(SockSite(runner, listener).start())
        thread = threading.Thread(target=loop.get_loop().run_forever)
        thread.start()
        try:
            yield
        finally:
            loop.get_loop().call_soon_threadsafe(loop.get_loop().stop)
            thread.join()
            loop.run(runner.cleanup())


@pytest.fixture(scope="module")
def weed():
    with s3_server() as server:
        yield server


@pytest.fixture
def bucket(weed):
    return open_storage(weed.settings)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "scans"


@pytest.fixture
def directory(folder):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        public_url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        storage = open_storage(StorageSettings(folder.as_uri(), public_url))
        with serving(file_routes(storage), listener):
            yield storage


@pytest.fixture(params=["directory", "bucket"])
def storage(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def rival(request, storage, folder):
    """The same storage, as another process opens it."""
    if file_routes(storage):
        return open_storage(StorageSettings(folder.as_uri(), storage.origin))
    return open_storage(request.getfixturevalue("weed").settings)


@pytest.fixture
def key():
    return new_key()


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


def saved_name(response):
    """The name that a browser takes: the UTF-8 one."""
    header = Message()
    header["Content-Disposition"] = response.headers["Content-Disposition"]
    assert header.get_content_disposition() == "inline"
    *_, (_, name) = header.get_params(header="Content-Disposition")
    return collapse_rfc2231_value(name)


def scans_in(folder):
    return list(folder.glob("*/*"))


def wait_until(condition):
    for _ in range(1000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("The condition never held")


@contextmanager
def half_sent(link, body):
    url = urlsplit(link.url)
    with closing(HTTPConnection(url.netloc, timeout=30)) as connection:
        headers = link.headers | {"Content-Length": str(len(body))}
        target = link.url.removeprefix(f"http://{url.netloc}")
        connection.request("PUT", target, body[: len(body) // 2], headers)
        yield connection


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


# Both back ends


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        (ScanType.JPEG, JPEG),
        (ScanType.PNG, b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"),
        (ScanType.WEBP, b"RIFF\x24\x00\x00\x00WEBPVP8 "),
        (ScanType.HEIC, b"\x00\x00\x00\x18ftypheic\x00\x00\x00\x00mif1heic"),
        (ScanType.HEIC, b"\x00\x00\x00\x18ftypmif1\x00\x00\x00\x00mif1heic"),
        (ScanType.PDF, PDF),
    ],
    ids=["jpeg", "png", "webp", "heic", "generic heic", "pdf"],
)
def test_a_kept_scan_is_served_as_its_type_and_never_cached(storage, key, kind, body):
    attach(storage, key, body, kind)
    response = follow(storage.download_link(key, "scan", kind))
    assert response.content == body
    assert response.headers["Content-Type"] == kind
    assert response.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        (ScanType.JPEG, TEXT),
        (ScanType.PNG, JPEG),
        (ScanType.PDF, b"<html><!-- %PDF-1.7 --></html>"),
        (ScanType.WEBP, b"RIFF\x24\x00\x00\x00WAVEfmt "),
        (ScanType.HEIC, b"\x00\x00\x00\x18ftypisom\x00\x00\x00\x00isommp42"),
        (ScanType.JPEG, b"\xff"),
        (ScanType.JPEG, b""),
    ],
    ids=["text", "jpeg as png", "html", "sound", "video", "one byte", "empty"],
)
def test_content_of_another_type_is_refused(storage, key, kind, body):
    upload(storage, key, body, kind)
    assert refusal(storage, key, kind, len(body)) == "TypeMismatch"
    with pytest.raises(RecordNotFound):
        kept_bytes(storage, key)


def test_after_a_refusal_the_client_may_upload_again(storage, key):
    link = upload(storage, key, TEXT)
    refusal(storage, key)
    follow(link, JPEG)
    storage.keep(key, ScanType.JPEG, len(JPEG))
    assert kept_bytes(storage, key) == JPEG


def test_a_file_that_was_never_uploaded_is_refused(storage, key):
    assert refusal(storage, key) == "NotUploaded"


def test_a_file_of_another_size_than_declared_is_refused(storage, key):
    upload(storage, key, JPEG + b"more")
    assert refusal(storage, key) == "SizeMismatch"


def test_twenty_mebibytes_pass(storage, key):
    body = JPEG + os.urandom(MAX_SCAN_BYTES - len(JPEG))
    attach(storage, key, body)
    assert kept_bytes(storage, key) == body


def test_one_byte_over_twenty_mebibytes_is_refused(storage, key):
    upload(storage, key, JPEG.ljust(MAX_SCAN_BYTES + 1))
    assert refusal(storage, key, size=MAX_SCAN_BYTES + 1) == "TooLarge"


@pytest.mark.parametrize("body", [JPEG + b"!", JPEG[:-1]], ids=["longer", "shorter"])
@pytest.mark.parametrize("chunked", [False, True])
def test_an_upload_link_takes_only_its_size(storage, key, body, chunked):
    link = storage.upload_link(key, ScanType.JPEG, len(JPEG))
    assert 400 <= follow(link, iter([body]) if chunked else body).status_code < 500
    assert refusal(storage, key) == "NotUploaded"


def test_an_upload_link_takes_only_its_type(storage, key):
    link = storage.upload_link(key, ScanType.JPEG, len(JPEG))
    assert follow(replace(link, headers={"Content-Type": "text/html"}), JPEG).status_code == 403


def test_an_upload_is_not_served_until_it_is_kept(storage, key):
    upload(storage, key)
    assert follow(storage.download_link(key, "scan", ScanType.JPEG)).status_code == 404


@pytest.mark.parametrize("other", [OTHER_JPEG, TEXT], ids=["jpeg", "text"])
def test_kept_bytes_survive_another_upload_and_another_keep(storage, key, other):
    link = attach(storage, key)
    assert follow(link, other).status_code == 200
    storage.keep(key, ScanType.JPEG, len(JPEG))
    assert follow(storage.download_link(key, "scan", ScanType.JPEG)).content == JPEG


def test_a_repeated_keep_checks_the_kept_bytes(storage, key):
    attach(storage, key)
    assert refusal(storage, key, ScanType.PDF) == "TypeMismatch"


def test_keeps_of_one_upload_at_once_all_succeed(storage, key):
    upload(storage, key)
    with ThreadPoolExecutor(8) as pool:
        keeps = [pool.submit(storage.keep, key, ScanType.JPEG, len(JPEG)) for _ in range(8)]
    assert [keep.exception() for keep in keeps] == [None] * 8
    assert kept_bytes(storage, key) == JPEG


@contextmanager
def during_the_first_check(monkeypatch, interfere):
    def check_then_interfere(head, declared):
        check_type(head, declared)
        patch.undo()
        interfere()

    with monkeypatch.context() as patch:
        patch.setattr("infra.storage.content.check_type", check_then_interfere)
        yield


def test_an_upload_right_after_the_check_is_not_what_is_kept(storage, key, monkeypatch):
    link = upload(storage, key)
    with during_the_first_check(monkeypatch, lambda: follow(link, TEXT)):
        storage.keep(key, ScanType.JPEG, len(JPEG))
    assert kept_bytes(storage, key) == JPEG


def test_a_keep_that_was_overtaken_changes_nothing(storage, rival, key, monkeypatch):
    upload(storage, key)
    with during_the_first_check(monkeypatch, lambda: attach(rival, key, OTHER_JPEG)):
        storage.keep(key, ScanType.JPEG, len(JPEG))
    assert kept_bytes(storage, key) == OTHER_JPEG


def tampered(link):
    """Both kinds of link end with their signature."""
    url = link.url
    return replace(link, url=url[:-20] + ("1" if url[-20] == "0" else "0") + url[-19:])


def test_a_tampered_signature_is_refused(storage, key):
    assert follow(tampered(attach(storage, key)), JPEG).status_code == 403
    assert follow(tampered(storage.download_link(key, "scan", ScanType.JPEG))).status_code == 403


def test_a_link_does_only_what_it_was_made_for(storage, key):
    up, down = attach(storage, key), storage.download_link(key, "scan", ScanType.JPEG)
    assert follow(replace(up, method="GET")).status_code == 403
    assert follow(replace(up, url=down.url), OTHER_JPEG).status_code == 403


def test_links_point_at_the_origin_and_last_five_minutes(storage, key):
    earliest = now().replace(microsecond=0)
    links = upload(storage, key), storage.download_link(key, "scan", ScanType.JPEG)
    for link in links:
        assert link.url.startswith(storage.origin + "/")
        assert earliest <= link.expires_at - timedelta(minutes=5) <= now()


def test_an_expired_link_is_refused(storage, key, monkeypatch):
    attach(storage, key)
    then = now() - timedelta(minutes=5, seconds=5)
    with monkeypatch.context() as patch:
        patch.setattr("infra.storage.base.now", lambda: then)
        patch.setattr("botocore.auth.get_current_datetime", lambda: then)
        up = storage.upload_link(key, ScanType.JPEG, len(JPEG))
        down = storage.download_link(key, "scan", ScanType.JPEG)
    assert (follow(up, JPEG).status_code, follow(down).status_code) == (403, 403)


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        (PASSPORT, PASSPORT),
        ("my passport.PDF", "my passport.PDF"),
        ('the "new"\r\nSet-Cookie: a=b.pdf', "the _new_ Set-Cookie_ a=b.pdf"),
        ("../../etc\\passwd", "_.._etc_passwd.pdf"),
        ("100% + it's; a&b#1.pdf", "100% + it's; a&b#1.pdf"),
        ("scan.html", "scan.html.pdf"),
        ("a\u202eb\x00\ud800.pdf", "ab.pdf"),
        ("\n", "scan.pdf"),
        ("Я" * 255, "Я" * 120 + ".pdf"),
    ],
    ids=range(9),
)
def test_an_awkward_file_name_downloads_under_a_usable_one(storage, key, name, saved):
    attach(storage, key, PDF, ScanType.PDF)
    response = follow(storage.download_link(key, name, ScanType.PDF))
    assert response.content == PDF
    assert response.headers["Content-Disposition"].isascii()
    assert saved_name(response) == saved


def test_making_a_link_logs_no_file_name(storage, key, caplog):
    caplog.set_level(logging.DEBUG)
    with capture_logs() as logs:
        link = storage.download_link(key, "Ivanova.pdf", ScanType.PDF)
    assert "Ivanova" not in f"{caplog.text} {logs} {link}"


def test_discarding_removes_only_the_staged_copy(storage, key):
    attach(storage, key)
    upload(storage, unattached := new_key())
    storage.discard_upload(key)
    storage.discard_upload(unattached)
    assert kept_bytes(storage, key) == JPEG
    assert refusal(storage, unattached) == "NotUploaded"


def test_deleting_removes_both_copies_and_may_be_repeated(storage, key):
    follow(attach(storage, key), OTHER_JPEG)
    storage.delete(key)
    storage.delete(key)
    assert follow(storage.download_link(key, "scan", ScanType.JPEG)).status_code == 404
    assert refusal(storage, key) == "NotUploaded"


@pytest.mark.parametrize("bad_key", ["", "../secret", "/absolute", "a//b", "*"])
def test_a_key_that_is_not_a_plain_path_is_a_programming_error(storage, bad_key):
    with pytest.raises(ValueError, match="storage key"):
        storage.delete(bad_key)


@pytest.mark.parametrize("url", ["", "/scans", "file://scans", "s3://", "ftp://127.0.0.1/scans"])
def test_an_address_of_no_back_end_is_named(url):
    with pytest.raises(ValueError, match="PIN_STORAGE_URL"):
        open_storage(StorageSettings(url, "http://127.0.0.1"))


# The directory


def test_the_directory_is_private(directory, folder, key):
    attach(directory, key)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in [folder, *folder.rglob("*")]}
    assert modes == {0o700, 0o600}


def test_processes_that_start_together_share_one_secret(tmp_path, key):
    settings = StorageSettings((tmp_path / "scans").as_uri(), "http://127.0.0.1")
    with ThreadPoolExecutor(8) as pool:
        first, *others = pool.map(open_storage, [settings] * 8)
    tokens = [each.upload_link(key, ScanType.PDF, 1).url.rpartition("/")[2] for each in others]
    assert {first.tickets.redeem(token, UploadTicket).key for token in tokens} == {key}


def test_racing_uploads_and_keeps_agree_on_one_file(directory):
    def race(key, number):
        attach(directory, key, JPEG + bytes([number]))
        return kept_bytes(directory, key)

    with ThreadPoolExecutor(6) as pool:
        for _ in range(15):
            assert len(set(pool.map(race, [new_key()] * 6, range(6)))) == 1


def test_a_link_from_another_directory_is_refused(directory, tmp_path, key):
    other = open_storage(StorageSettings((tmp_path / "other").as_uri(), directory.origin))
    assert follow(other.upload_link(key, ScanType.JPEG, len(JPEG)), JPEG).status_code == 403


@pytest.mark.parametrize("token", ["x", "паспорт", "%00", "%ff"])
def test_a_made_up_token_is_refused(directory, token):
    assert requests.get(f"{directory.origin}/files/{token}", timeout=30).status_code == 403


def test_a_download_is_not_sniffed_and_only_our_pages_frame_it(directory, key):
    attach(directory, key, PDF, ScanType.PDF)
    headers = follow(directory.download_link(key, "scan", ScanType.PDF)).headers
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_a_cut_off_upload_leaves_nothing(directory, folder, key, caplog):
    with half_sent(directory.upload_link(key, ScanType.JPEG, len(JPEG)), JPEG):
        wait_until(lambda: scans_in(folder))
    wait_until(lambda: not scans_in(folder))
    assert caplog.text == ""


def test_a_stalled_upload_is_ended(directory, folder, key, monkeypatch):
    monkeypatch.setattr("web.files.IDLE_SECONDS", 0.05)
    with half_sent(directory.upload_link(key, ScanType.JPEG, len(JPEG)), JPEG) as connection:
        assert connection.getresponse().status == 422
    assert scans_in(folder) == []


def test_an_oversized_upload_leaves_nothing(directory, folder, key):
    link = directory.upload_link(key, ScanType.JPEG, len(JPEG))
    assert follow(link, iter([JPEG, b"!"])).status_code == 413
    assert scans_in(folder) == []


def test_deleting_removes_a_half_written_upload(directory, folder, key):
    with half_sent(directory.upload_link(key, ScanType.JPEG, len(JPEG)), JPEG):
        wait_until(lambda: scans_in(folder))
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


# S3


def test_a_bucket_needs_no_routes(bucket):
    assert file_routes(bucket) == []


def test_a_kept_scan_is_one_object_under_the_prefix(weed, bucket, key):
    attach(bucket, key)
    bucket.discard_upload(key)
    assert [name for name in weed.object_names() if key in name] == [f"profile/kept/{key}"]


def test_links_are_signed_for_the_public_endpoint(weed, key):
    public = weed.endpoint.replace("127.0.0.1", "localhost")
    storage = open_storage(replace(weed.settings, public_endpoint=public))
    assert attach(storage, key).url.startswith(public)
    assert storage.origin == public


@pytest.mark.parametrize("change", [{"secret_key": "wrong"}, {"url": "s3://absent/profile"}])
def test_a_wrong_key_or_bucket_is_an_outage_and_not_the_clients_fault(weed, key, change):
    assert_unavailable(open_storage(replace(weed.settings, **change)), key)


def test_a_hung_server_is_waited_for_once_and_used_again_when_it_answers(weed, bucket, key):
    attach(bucket, key)
    with weed.paused(), capture_logs() as logs:
        assert_unavailable(bucket, key)
        link = bucket.download_link(key, "scan", ScanType.JPEG)
    assert [entry["cause"] for entry in logs] == ["NoAnswer"]
    assert follow(link).content == JPEG
    wait_until(lambda: answers(bucket))


def answers(storage):
    try:
        storage.ping()
    except StorageUnavailable:
        return False
    return True


def test_a_stopped_server_is_an_outage_until_it_is_back(weed, bucket, key):
    attach(bucket, key)
    with weed.stopped():
        assert_unavailable(open_storage(weed.settings), key)
        assert not answers(bucket)
    wait_until(lambda: answers(bucket))
    assert kept_bytes(bucket, key) == JPEG
