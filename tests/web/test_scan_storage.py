"""A scan's bytes, through HTTP, on both back ends."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from email.message import Message
from urllib.parse import unquote

import pytest
import requests

from infra.deadline import REST
from tests.support.clients import succeeded
from tests.support.problems import invalid_fields, refused
from tests.support.scans import PNG, SPECIMENS, Slot, follow, send_bytes, stage_scan, upload_scan
from tests.support.stores import BACK_ENDS, Bucket, stored_in

MIB = 1024 * 1024
APP = "https://app.example.com"
ALLOWED = "Access-Control-Allow-Origin"


@pytest.fixture(scope="module", params=BACK_ENDS)
def store(request, factory):
    with stored_in(request, factory.stepped, {"PIN_CORS_ORIGINS": APP}) as store:
        yield store


@pytest.fixture
def slot(store):
    return Slot(store.stack.new_investor())


def why_invalid(response):
    (error,) = refused(response, 422, "SCAN_INVALID")["errors"]
    return error["code"]


def test_each_type_comes_back_as_it_was_sent(slot):
    for content_type, content in SPECIMENS.items():
        scan = upload_scan(*slot.address, content, "Page 2", content_type)
        served = slot.download(scan)

        described = {"fileName": "Page 2", "contentType": content_type, "size": len(content)}
        assert scan == {"fileId": scan["fileId"], **described}
        assert (served.content, served.headers["Content-Type"]) == (content, content_type)
        assert served.headers["Cache-Control"] == "no-store"
    assert [scan["contentType"] for scan in slot.listed()] == list(SPECIMENS)


def test_the_upload_link_cannot_change_an_attached_scan(slot):
    upload = stage_scan(*slot.address, PNG + b"first")
    succeeded(slot.attach(upload))

    assert send_bytes(upload, PNG + b"other").status_code == 200
    succeeded(slot.attach(upload))

    assert slot.download(upload).content == PNG + b"first"


@pytest.mark.parametrize("content", [b"Only some text, not a picture.", PNG], ids=["text", "png"])
def test_a_file_that_is_not_the_declared_jpeg_is_refused(store, slot, content):
    upload = stage_scan(*slot.address, content, "scan.jpg", "image/jpeg")

    assert why_invalid(slot.attach(upload)) == "TypeMismatch"
    assert slot.listed() == []
    assert "kept" not in store.areas_with(upload)
    refused(slot.link(upload), 404, "RECORD_NOT_FOUND")


def test_a_refused_attachment_can_be_put_right_through_the_same_link(slot):
    upload = succeeded(slot.announce(len(PNG)))
    assert why_invalid(slot.attach(upload)) == "NotUploaded"
    send_bytes(upload, b"x" * len(PNG))
    assert why_invalid(slot.attach(upload)) == "TypeMismatch"

    send_bytes(upload, PNG)
    succeeded(slot.attach(upload))

    assert slot.download(upload).content == PNG


def test_attaching_many_times_at_once_attaches_once(slot):
    upload = stage_scan(*slot.address)

    with ThreadPoolExecutor(5) as pool:
        documents = list(pool.map(lambda _: succeeded(slot.attach(upload)), range(5)))

    assert [len(document["scans"]) for document in documents] == [1] * 5


@pytest.mark.parametrize(
    ("name", "usable"),
    [
        ("Паспорт стр. 2–3 (Ёё, Әә).pdf", "Паспорт стр. 2–3 (Ёё, Әә).pdf"),
        ('my "Specimen"\r\nSet-Cookie: a=b.pdf', "my _Specimen_ Set-Cookie_ a=b.pdf"),
        ("../../Specimen.html", "_.._Specimen.html.pdf"),
    ],
    ids=["letters", "quotes", "path"],
)
def test_any_name_gives_a_valid_header_and_stays_out_of_the_logs(store, slot, name, usable):
    scan = upload_scan(*slot.address, name=name, content_type="application/pdf")
    served = slot.download(scan)

    header = Message()
    header["Content-Disposition"] = served.headers["Content-Disposition"]
    kind, plain, encoded = header.get_params(header="Content-Disposition")
    assert served.headers["Content-Disposition"].isascii()
    assert (kind[0], plain[0], plain[1][-4:]) == ("inline", "filename", ".pdf")
    assert encoded[1][2].encode("latin-1").decode() == usable
    assert "Set-Cookie" not in served.headers
    logs = unquote(store.stack.logs())
    assert "attachDocumentScan" in logs
    for word in ("Паспорт", "Specimen"):
        assert word not in logs
        assert word.encode("unicode_escape").decode() not in logs


def test_one_byte_more_is_refused_whether_declared_or_not(store, slot):
    assert invalid_fields(slot.announce(20 * MIB + 1)) == {"size"}

    upload = succeeded(slot.announce(20 * MIB))
    with suppress(requests.ConnectionError):  # a server may hang up without reading it all
        assert send_bytes(upload, PNG.ljust(20 * MIB + 1)).status_code in (403, 413)

    assert why_invalid(slot.attach(upload)) == "NotUploaded"
    assert store.areas_with(upload) == set()


def test_a_browser_on_a_listed_origin_may_upload_to_the_directory(store, slot):
    if isinstance(store, Bucket):
        pytest.skip("a bucket has CORS rules of its own")
    upload = succeeded(slot.announce(len(PNG)))
    asking = {
        "Access-Control-Request-Method": "PUT",
        "Access-Control-Request-Headers": "content-type",
    }

    preflight = follow("OPTIONS", upload["url"], headers=asking | {"Origin": APP})
    stranger = follow("OPTIONS", upload["url"], headers=asking | {"Origin": f"{APP}.example.org"})
    sent = follow("PUT", upload["url"], headers=upload["headers"] | {"Origin": APP}, data=PNG)
    succeeded(slot.attach(upload))
    served = follow("GET", succeeded(slot.link(upload))["url"], headers={"Origin": APP})

    for response in (preflight, sent, served):
        assert (response.status_code, response.headers[ALLOWED]) == (200, APP)
    assert (stranger.status_code, ALLOWED in stranger.headers) == (403, False)


def test_with_storage_down_only_what_needs_it_is_refused(store, slot):
    kept, unwanted = upload_scan(*slot.address), upload_scan(*slot.address)
    staged = stage_scan(*slot.address)
    key = {"Idempotency-Key": "attach"}

    with store.down():
        for response in (slot.announce(), slot.attach(staged, headers=key), slot.link(kept)):
            refused(response, 503, "STORAGE_UNAVAILABLE")
            assert response.headers["Retry-After"]
        slot.user.add_passport(slot.user.add_person()["id"])
        succeeded(slot.remove(unwanted))
        assert slot.listed() == [kept]
        succeeded(store.stack.anonymous().get("/health/ready"))

    store.stack.advance(timedelta(seconds=REST))
    succeeded(slot.attach(staged, headers=key))
    assert slot.download(staged).content == PNG
