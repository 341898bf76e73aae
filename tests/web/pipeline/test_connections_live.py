"""A real `web` with more connections than descriptors, and one that is told to stop."""

import resource
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.clients import succeeded
from tests.support.commands import logged
from tests.support.programs import program
from tests.support.scans import PNG, Slot, upload_scan
from tests.support.waiting import eventually
from tests.support.wire import LIVE, answer_of, ask, connect, creation, message, rest_of

pytestmark = pytest.mark.live

DESCRIPTORS, SOCKETS = 1024, 1100
CHILD = '{"relation": "Child", "firstName": "Проба"}'.encode()
LARGE = PNG.ljust(600_000)
CONTINUE = "Expect: 100-continue"


@pytest.fixture(scope="module")
def stack(factory):
    with factory.live(["web", "worker", "identity"]) as shared:
        web = shared["web"]
        web.command = [program("prlimit"), f"--nofile={DESCRIPTORS}", *web.command]
        shared.stop("web")
        yield shared


@pytest.fixture
def web(stack):
    stack.start("web")
    return stack["web"]


@pytest.fixture
def open_socket(stack):
    limits = soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2 * SOCKETS), hard))
    with ExitStack() as opened:
        yield lambda: opened.enter_context(connect(stack.url))
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def require_working(stack, web):
    succeeded(stack.anonymous().get("/health/live"))
    slot = Slot(stack.new_investor())
    assert slot.download(upload_scan(*slot.address, LARGE)).content == LARGE
    assert len(list(Path(f"/proc/{web.pid}/fd").iterdir())) < DESCRIPTORS * 0.7


def test_silent_sockets_beyond_the_descriptors_time_out_and_stop_nobody(stack, web, open_socket):
    balancer = open_socket()
    succeeded(ask(balancer, LIVE))

    silent = [open_socket() for _ in range(SOCKETS)]
    for each in silent[::2]:
        each.sendall(LIVE[:-4])

    require_working(stack, web)
    assert {rest_of(each) for each in silent} == {b""}
    succeeded(ask(balancer, LIVE))
    troubles = [each["event"] for each in web.records() if each["level"] != "info"]
    assert set(troubles) == {"too many connections"}
    assert len(troubles) < 5


def test_idle_connections_beyond_the_descriptors_give_way(stack, web, open_socket):
    idle = []
    for _ in range(SOCKETS):
        idle.append(open_socket())
        succeeded(ask(idle[-1], LIVE))

    require_working(stack, web)
    assert rest_of(idle[0]) == b""
    succeeded(ask(idle[-1], LIVE))


def begin(connection, request):
    """Send all but the last byte, once the service has asked for the body."""
    head, gap, body = request.partition(b"\r\n\r\n")
    connection.sendall(head + gap)
    assert connection.recv(100).startswith(b"HTTP/1.1 100")
    connection.sendall(body[:-1])


def is_refused(url):
    try:
        connect(url).close()
    except ConnectionError:
        return True
    return False


def test_bodies_that_are_arriving_at_sigterm_are_taken(stack, web, open_socket):
    slot = Slot(stack.new_investor())
    upload = succeeded(slot.announce(len(LARGE)))
    idle, silent, writing, uploading = (open_socket() for _ in range(4))
    succeeded(ask(idle, LIVE))
    begin(writing, creation(slot.user, CHILD, CONTINUE))
    begin(uploading, message("PUT", upload["url"], LARGE, CONTINUE))

    web.ask_to_stop()
    assert rest_of(idle) == rest_of(silent) == b""
    eventually(lambda: is_refused(stack.url))
    writing.sendall(CHILD[-1:])
    uploading.sendall(LARGE[-1:])

    created, sent = answer_of(writing), answer_of(uploading)
    assert (created.status_code, sent.status_code) == (201, 200)
    assert created.headers["Connection"] == "close"
    web.wait_stopped()
    assert web.exit_code == 0
    stack.start("web")
    succeeded(slot.attach(upload))
    assert slot.download(upload).content == LARGE


def test_an_upload_that_never_ends_does_not_keep_the_process(stack, web, open_socket):
    upload = succeeded(Slot(stack.new_investor()).announce(len(LARGE)))
    begin(uploading := open_socket(), message("PUT", upload["url"], LARGE, CONTINUE))

    web.stop()

    assert (rest_of(uploading), web.exit_code) == (b"", 0)
    assert logged(web, "request crashed") == logged(web, "library message") == []
