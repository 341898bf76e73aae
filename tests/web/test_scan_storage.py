"""A scan's bytes, through HTTP, on both back ends."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from email.message import Message
from urllib.parse import unquote

import pytest
import requests

from infra.deadline import REST
from tests.support.clients import succeeded
from tests.support.files import saved, sheet
from tests.support.problems import invalid_fields, refused
from tests.support.scans import PNG, SPECIMENS, Slot, follow, send_bytes, stage_scan, upload_scan
from tests.support.stores import BACK_ENDS, stored_in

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
        assert served.headers["Content-Security-Policy"].startswith("sandbox;")
        assert served.headers["X-Content-Type-Options"] == "nosniff"
    assert [scan["contentType"] for scan in slot.listed()] == list(SPECIMENS)


def test_an_upload_may_be_repeated_but_never_changed(slot):
    upload = stage_scan(*slot.address, PNG + b"first")

    for _ in "before attaching", "after":
        assert send_bytes(upload, PNG + b"first").status_code == 200
        refused(send_bytes(upload, PNG + b"other"), 409, "ALREADY_UPLOADED")
        succeeded(slot.attach(upload))

    assert slot.download(upload).content == PNG + b"first"


@pytest.mark.parametrize("wrong", [PNG + b"!", PNG[:-1]], ids=["longer", "shorter"])
@pytest.mark.parametrize("chunked", [False, True])
def test_a_link_takes_only_its_size_and_can_then_be_used_again(store, slot, wrong, chunked):
    upload = succeeded(slot.announce(len(PNG)))
    sent = send_bytes(upload, iter([wrong]) if chunked else wrong)
    assert sent.status_code == (413 if len(wrong) > len(PNG) else 422)
    assert (why_invalid(slot.attach(upload)), store.parts_of(upload)) == ("NotUploaded", set())

    send_bytes(upload, PNG)
    succeeded(slot.attach(upload))

    assert slot.download(upload).content == PNG


def test_storage_holds_nothing_in_the_clear(store, slot):
    content = saved(sheet(), "JPEG", comment=b"Specimen")
    upload = stage_scan(*slot.address, content, "Specimen.jpg")
    sent = store.objects_of(upload)
    succeeded(slot.attach(upload))

    assert (len(sent), store.parts_of(upload)) == (1, {"original", "page-1", "thumbnail-1"})
    for name, stored in [*sent.items(), *store.objects_of(upload).items()]:
        assert [mark for mark in (b"Specimen", b"JFIF") if mark in name.encode() + stored] == []


def spoilings(stored, other_scans, own_page):
    middle, chunk = len(stored) // 2, 16 * 1024 + 16
    yield stored[:middle] + bytes([stored[middle] ^ 1]) + stored[middle + 1 :]
    yield from (stored[:-1], stored[: 57 + 3 * chunk], stored[:20], b"", stored + b"!")
    yield from (b"\x02" + stored[1:], other_scans, own_page, PNG)


def test_a_changed_cut_or_swapped_file_gives_an_error_and_none_of_its_content(store, slot):
    content = PNG + random.Random(1).randbytes(600_000)
    scan, other = (upload_scan(*slot.address, content) for _ in range(2))
    places = (scan, "original"), (other, "original"), (scan, "page-1")
    name, *_ = names = [store.name_of(*place) for place in places]
    stored = list(map(store.get, names))

    for spoilt in spoilings(*stored):
        store.put(name, spoilt)
        refused(slot.download(scan), 500, "RECORD_UNREADABLE")

    store.put(name, stored[0])
    assert slot.download(scan).content == content


def test_a_file_in_the_clear_cannot_stand_in_for_a_lost_one(store, slot):
    scan = upload_scan(*slot.address)
    store.stack.services.storage.delete(store.name_of(scan, "original"))
    store.put(f"kept/{slot.user.id}{store.separator}{scan['fileId']}", PNG)

    refused(slot.download(scan), 404, "RECORD_NOT_FOUND")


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
        ("100% + it's; a&b#1.PDF", "100% + it's; a&b#1.PDF"),
        ("Я" * 255, "Я" * 120 + ".pdf"),
    ],
    ids=["letters", "quotes", "path", "signs", "long"],
)
def test_any_name_gives_a_valid_header_and_stays_out_of_the_logs(store, slot, name, usable):
    scan = upload_scan(*slot.address, name=name, content_type="application/pdf")
    served = slot.download(scan)

    header = Message()
    header["Content-Disposition"] = served.headers["Content-Disposition"]
    kind, plain, encoded = header.get_params(header="Content-Disposition")
    assert served.headers["Content-Disposition"].isascii()
    assert (kind[0], plain[0], plain[1][-4:].lower()) == ("attachment", "filename", ".pdf")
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
    assert store.parts_of(upload) == set()


def test_a_browser_on_a_listed_origin_may_upload(slot):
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
    key, link = {"Idempotency-Key": "attach"}, succeeded(slot.link(kept))

    with store.down():
        for response in (
            slot.announce(),
            send_bytes(staged, PNG),
            slot.attach(staged, headers=key),
            slot.link(kept),
            follow("GET", link["url"]),
        ):
            refused(response, 503, "STORAGE_UNAVAILABLE")
            assert response.headers["Retry-After"]
        slot.user.add_passport(slot.user.add_person()["id"])
        succeeded(slot.remove(unwanted))
        assert slot.listed() == [kept]
        succeeded(store.stack.anonymous().get("/health/ready"))

    store.stack.advance(timedelta(seconds=REST))
    succeeded(slot.attach(staged, headers=key))
    assert slot.download(staged).content == PNG
