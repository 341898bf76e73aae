"""The links to a scan's files."""

import os
from contextlib import closing, contextmanager
from datetime import timedelta
from http.client import HTTPConnection
from threading import Event
from unittest import mock
from urllib.parse import urlsplit
from uuid import UUID

import pytest

from infra.links import Download, link_expiry
from infra.storage.spool import Spool
from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.commands import logged
from tests.support.problems import refused
from tests.support.scans import PNG, Slot, follow, send_bytes, stage_scan, upload_scan
from tests.support.stores import Directory
from tests.support.subjects import erase, export, recoverable
from tests.support.wire import answer_of


@pytest.fixture
def slot(investor):
    return Slot(investor)


def urls(link):
    (page,) = link["pages"]
    return link["url"], page["url"], page["thumbnailUrl"]


def statuses(link):
    return {follow("GET", url).status_code for url in urls(link)}


@contextmanager
def half_sent(upload, content):
    url = urlsplit(upload["url"])
    with closing(HTTPConnection(url.netloc, timeout=30)) as connection:
        headers = {"Content-Length": str(len(content))}
        connection.request("PUT", url.path, content[: len(content) // 2], headers)
        yield connection


def test_a_link_is_ours_holds_no_name_and_does_only_what_it_was_made_for(stack, slot):
    upload = stage_scan(*slot.address, name="Specimen.png")
    succeeded(slot.attach(upload))
    url = succeeded(slot.link(upload))["url"]
    tampered = url[:-20] + ("1" if url[-20] == "0" else "0") + url[-19:]

    assert url.startswith(f"{stack.url}/files/")
    assert [each for each in ("Specimen", upload["fileId"]) if each in url + upload["url"]] == []
    for method, wrong in ("GET", tampered), ("GET", upload["url"]), ("PUT", url):
        refused(follow(method, wrong, data=PNG), 403, "FORBIDDEN")
    head = follow("HEAD", url)
    assert (head.content, head.headers["Content-Length"]) == (b"", str(len(PNG)))
    assert url.rpartition("/")[2] not in stack.logs()


@pytest.mark.parametrize("token", ["x", "паспорт", "%00", "%ff", "1.", "1.паспорт", "9.x"])
def test_a_made_up_token_is_refused_and_raises_no_alarm(stack, token):
    refused(follow("GET", f"{stack.url}/files/{token}"), 403, "FORBIDDEN")
    assert logged(stack, "request crashed") == []


def test_the_keyring_alone_makes_no_link(stack, slot):
    ticket = Download(
        UUID(slot.user.id), UUID(upload_scan(*slot.address)["fileId"]), link_expiry(), "original"
    )
    assert follow("GET", stack.services.links.url(ticket)).content == PNG

    with mock.patch.object(stack.services.keys, "lasting_secret", return_value=b""):
        forged = stack.services.links.url(ticket)

    refused(follow("GET", forged), 403, "FORBIDDEN")


def test_links_end_after_five_minutes(stack, slot):
    upload, link = (
        succeeded(slot.announce(len(PNG))),
        succeeded(slot.link(upload_scan(*slot.address))),
    )

    with stack.later(timedelta(minutes=5, seconds=1)):
        assert (send_bytes(upload, PNG).status_code, statuses(link)) == (403, {403})


def test_links_end_when_their_scan_is_removed(slot):
    scan = upload_scan(*slot.address)
    link = succeeded(slot.link(scan))
    assert statuses(link) == {200}

    succeeded(slot.remove(scan))

    assert statuses(link) == {404}


def test_erasure_ends_the_links_and_leaves_only_what_a_kept_request_shows(
    stack, investor, reviewer
):
    slot = Slot(investor)
    shown = upload_scan(*slot.address, PNG + b"reviewedmark")
    draft = succeeded(investor.post(kyc.REQUESTS, {"documentIds": [slot.document["id"]]}))
    path = f"{kyc.REQUESTS}/{draft['id']}"
    succeeded(investor.post(f"{path}/submit"))
    for move in "take", "approve":
        succeeded(reviewer.post(f"{path}/{move}"))
    later, unsent = (
        upload_scan(*slot.address, PNG + b"latermark"),
        succeeded(slot.announce(len(PNG))),
    )
    links = [succeeded(slot.link(each)) for each in (shown, later)]
    links += succeeded(reviewer.get(f"{path}/snapshot"))["documents"][0]["scans"]
    marks = {"reviewedmark", "latermark"}
    assert recoverable(stack, marks) == marks

    erase(stack, investor.id, "--kyc", "keep")

    assert Directory(stack).parts_of(later), "the clean-up has not run"
    assert recoverable(stack, marks) == export(stack, investor.id).holds(marks) == {"reviewedmark"}
    assert [statuses(link) for link in links] == [{404}] * 3
    refused(send_bytes(unsent, PNG), 404, "RECORD_NOT_FOUND")
    erase(stack, investor.id, "--kyc", "erase")
    assert recoverable(stack, marks) == set()


def test_rotation_touches_no_file_and_ends_no_link(new_stack):
    store = Directory(stack := new_stack())
    slot = Slot(stack.new_investor())
    scan = upload_scan(*slot.address)
    link, before = succeeded(slot.link(scan)), store.objects_of(scan)

    stack.run("keys", "activate", stack.run("keys", "add").stdout.strip())
    assert statuses(link) == {200}
    stack.run("reencrypt")
    stack.run("keys", "retire", 1)
    stack.start()

    assert (store.objects_of(scan), slot.download(scan).content) == (before, PNG)
    assert statuses(link) == {403}


def test_a_stalled_upload_times_out_leaves_nothing_and_can_be_repeated(stack, slot, monkeypatch):
    monkeypatch.setattr("web.site.files.IDLE_SECONDS", 0.05)
    upload = succeeded(slot.announce(len(PNG)))

    with half_sent(upload, PNG) as connection:
        refused(answer_of(connection.sock), 408, "BODY_TIMED_OUT")

    assert Directory(stack).parts_of(upload) == set()
    monkeypatch.undo()
    assert send_bytes(upload, PNG).status_code == 200


@pytest.mark.parametrize("encoding", ["gzip", "br", "aws-chunked"])
def test_an_encoded_upload_is_refused_for_its_encoding(slot, encoding):
    upload = succeeded(slot.announce(len(PNG)))

    sent = follow("PUT", upload["url"], data=PNG, headers={"Content-Encoding": encoding})

    refused(sent, 415, "UNSUPPORTED_ENCODING")
    assert send_bytes(upload, PNG).status_code == 200


def test_an_unfinished_upload_is_on_the_disk_only_as_ciphertext(stack, slot, monkeypatch):
    content, spools, half_way, add = PNG + b"Specimen" * 200_000, [], Event(), Spool.add

    def watched(spool, piece):
        add(spool, piece)
        if spool.size == len(content) // 2:
            spools.append(os.pread(spool.file.fileno(), len(content), 0))
            half_way.set()

    monkeypatch.setattr(Spool, "add", watched)
    upload = succeeded(slot.announce(len(content)))

    with half_sent(upload, content):
        assert half_way.wait(60)
        assert Directory(stack).parts_of(upload) == set()

    (on_disk,) = spools
    assert (len(on_disk) > 700_000, b"Specimen" in on_disk) == (True, False)
