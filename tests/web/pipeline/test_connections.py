"""Clients that break HTTP, fall silent or stop reading."""

import select
from contextlib import suppress
from threading import Event

import pytest

from infra.storage.spool import Spool
from tests.support.clients import succeeded
from tests.support.problems import refused
from tests.support.scans import PNG, Slot, upload_scan
from tests.support.wire import LIVE, ask, connect, creation, message, rest_of
from web.pipeline.waits import SECONDS, Wait

MARK = "Specimen"
TOO_LARGE = 431, "HEADERS_TOO_LARGE"
GARBLED = {
    "a long header": (message("GET", "/", b"", f"Cookie: {MARK * 5000}"), *TOO_LARGE),
    "a huge header": (message("GET", "/", b"", f"Cookie: {MARK * 100_000}"), *TOO_LARGE),
    "a long name": (message("GET", "/", b"", f"{MARK * 5000}: 1"), *TOO_LARGE),
    "many headers": (message("GET", "/", b"", *[f"{MARK}: 1"] * 200), *TOO_LARGE),
    "a long address": (message("GET", f"/{MARK * 1100}"), 414, "ADDRESS_TOO_LONG"),
    "a bad header": (message("GET", "/", b"", f"{MARK} {MARK}"), 400, "BAD_REQUEST"),
    "an expectation": (message("GET", "/health/live", b"", f"Expect: {MARK}"), 400, "BAD_REQUEST"),
    "no HTTP": (f"{MARK}\r\n\r\n".encode(), 400, "BAD_REQUEST"),
}


@pytest.fixture
def connection(stack):
    with connect(stack.url) as opened:
        yield opened


@pytest.mark.parametrize("case", GARBLED)
def test_a_head_that_cannot_be_taken_gets_a_problem_that_echoes_nothing(stack, connection, case):
    (request, status, code), logged_before = GARBLED[case], stack.logs()

    response = ask(connection, request)

    refused(response, status, code)
    assert MARK not in response.text + str(response.headers)
    assert stack.logs() == logged_before


@pytest.mark.parametrize("host", ["test", "xn--", f"xn--a-{MARK}", "test:99999", f"test:{MARK}"])
def test_a_host_in_the_request_line_is_answered_whatever_it_is(connection, host):
    response = ask(connection, LIVE.replace(b" /", f" http://{host}/".encode()))

    assert response.status_code in (200, 400)
    assert MARK not in response.text


@pytest.mark.parametrize("has_served", [False, True])
def test_dribbling_a_header_does_not_keep_a_connection(connection, monkeypatch, has_served):
    if has_served:
        succeeded(ask(connection, LIVE))
    monkeypatch.setitem(SECONDS, Wait.HEAD, 0.3)

    with suppress(ConnectionError):
        connection.sendall(LIVE[:-2] + b"Cookie: ")
        for _ in range(1000):
            connection.sendall(b"a")
            if select.select([connection], [], [], 0.05)[0]:
                break
        else:
            pytest.fail("it stays open while bytes come")

    assert rest_of(connection) == b""


def test_a_connection_that_has_served_outlasts_a_silent_one_but_not_for_ever(
    stack, connection, monkeypatch
):
    late_body = creation(stack.anonymous(), b"{}")
    ask(connection, late_body[:-2])
    connection.sendall(late_body[-2:])

    with monkeypatch.context() as patch, connect(stack.url) as silent:
        patch.setitem(SECONDS, Wait.HEAD, 0.3)
        assert rest_of(silent) == b""
    succeeded(ask(connection, LIVE))

    assert SECONDS[Wait.NEXT] > 600, "a balancer may keep it for so long"
    monkeypatch.setitem(SECONDS, Wait.NEXT, 0.1)
    assert rest_of(connection) == b""


@pytest.mark.parametrize("limit", ["of transfers", "of any answer"])
def test_a_reader_that_stops_loses_its_download(investor, connection, monkeypatch, limit):
    slot, content = Slot(investor), PNG.ljust(20 * 1024 * 1024)
    link = succeeded(slot.link(upload_scan(*slot.address, content)))
    given_up, close = Event(), Spool.close
    monkeypatch.setattr(Spool, "close", lambda spool: (close(spool), given_up.set()))
    if limit == "of transfers":
        monkeypatch.setattr("web.site.files.IDLE_SECONDS", 0.1)
    else:
        monkeypatch.setattr("web.site.files.IDLE_SECONDS", 600)
        monkeypatch.setitem(SECONDS, Wait.READER, 0.1)

    connection.sendall(message("GET", link["url"]))

    assert given_up.wait(50)
    assert len(rest_of(connection)) < len(content)
