"""What the directory and the bucket both promise."""

import logging
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from email.message import Message
from email.utils import collapse_rfc2231_value

import pytest
from structlog.testing import capture_logs

from contracts.errors import RecordNotFound
from contracts.kit.clock import now
from contracts.scan import MAX_SCAN_BYTES, ScanType
from infra.storage import StorageSettings, open_storage
from infra.storage.content import check_type
from tests.support.storage import (
    JPEG,
    OTHER_JPEG,
    PDF,
    TEXT,
    attach,
    follow,
    kept_bytes,
    new_key,
    refusal,
    upload,
)

PASSPORT = "Паспорт стр. 2–3 (Ёё, Әә).pdf"


def saved_name(response):
    """The name that a browser takes: the UTF-8 one."""
    header = Message()
    header["Content-Disposition"] = response.headers["Content-Disposition"]
    assert header.get_content_disposition() == "inline"
    *_, (_, name) = header.get_params(header="Content-Disposition")
    return collapse_rfc2231_value(name)


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        (ScanType.JPEG, JPEG),
        (ScanType.PNG, b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"),
        (ScanType.WEBP, b"RIFF\x24\x00\x00\x00WEBPVP8 "),
        (ScanType.HEIC, b"\x00\x00\x00\x18ftypheic\x00\x00\x00\x00mif1heic"),
        (ScanType.HEIC, b"\x00\x00\x00\x18ftypmif1\x00\x00\x00\x00mif1heic"),
        (ScanType.PDF, PDF),
        (ScanType.PDF, b"\xef\xbb\xbf\n " + PDF),
    ],
    ids=["jpeg", "png", "webp", "heic", "generic heic", "pdf", "padded pdf"],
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
