"""A decoder that hangs, crashes, lies or has been taken over by its file."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from contracts.scan_file import Flawed
from infra.drawing import decoder
from tests.support.files import blank_png, endless_pdf, pdf

PNG = blank_png(1, 1)

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces it")

# The real process, with other code where Pillow's would run.
TAKEN_OVER = """
import ctypes, json, os, socket, sys
from infra.drawing import __main__ as process

def pages(*_):
    {}
    yield process.Image.new("L", (1, 1))

process.pictures.pages = pages
process.main()
"""


@pytest.fixture
def taken_over(monkeypatch):
    """Draws with a line of code in the decoder's place, and gives the flaw, if any."""

    def draw(line):
        monkeypatch.setattr(decoder, "COMMAND", (*real[:-2], "-c", TAKEN_OVER.format(line)))
        try:
            decoder.draw([PNG], lambda *_: None)
        except Flawed as flawed:
            return flawed.flaw
        return None

    real = decoder.COMMAND
    return draw


def children():
    tasks = Path("/proc/thread-self/children")
    return set(tasks.read_text().split()) if tasks.exists() else set()


def test_a_file_that_never_finishes_is_stopped_with_its_process(monkeypatch):
    monkeypatch.setattr(decoder, "PAGE_SECONDS", 0.3)
    # The time that a busy machine takes to start a process is not under test.
    monkeypatch.setattr(decoder._Decoder, "feed", feeding_until_it_reports(decoder._Decoder.feed))
    before = children()

    with pytest.raises(Flawed, match="TooCostly"):
        decoder.draw([endless_pdf()], lambda *_: None)

    assert children() == before


def feeding_until_it_reports(feed):
    def patiently(process, content):
        feed(process, content)
        process.stdout.peek()

    return patiently


def test_a_file_that_draws_as_too_many_bytes_is_refused(monkeypatch):
    monkeypatch.setattr(decoder, "MAX_DRAWN_BYTES", 100_000)

    with pytest.raises(Flawed, match="TooCostly"):
        decoder.draw([pdf(pages=3)], lambda *_: None)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("pass", None),
        ("os.kill(os.getpid(), 15)", None),
        ("ctypes.string_at(0)", "Damaged"),
        ("os._exit(0)", "Damaged"),
        ("process._report('Page', size=[1, 1], lengths=[2**40, 1]); os._exit(0)", "Damaged"),
        ("yield from [process.Image.new('L', (1, 1))] * 50", "Damaged"),
        pytest.param("bytearray(1536 * 2**20)", "TooCostly", marks=linux_only),
    ],
)
def test_whatever_becomes_of_the_decoder_the_file_gets_a_cause(taken_over, line, cause):
    assert taken_over(line) == cause


@pytest.mark.parametrize("code", ["import absent", TAKEN_OVER.format("import absent")])
def test_a_broken_installation_is_not_blamed_on_the_file(monkeypatch, code):
    monkeypatch.setattr(decoder, "COMMAND", (*decoder.COMMAND[:-2], "-c", code))

    with pytest.raises((RuntimeError, BrokenPipeError)):
        decoder.draw([PNG], lambda *_: None)


def test_it_has_none_of_our_settings(taken_over, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "Specimen")

    assert taken_over("assert 'Specimen' not in str(os.environ)") is None


def landlock_version():
    probe = "import py_landlock; print(py_landlock.Landlock().abi_version)"
    return json.loads(
        subprocess.run([sys.executable, "-c", probe], capture_output=True).stdout or "0"
    )


def test_with_landlock_it_reaches_no_file_socket_or_process_of_ours(taken_over, tmp_path):
    if landlock_version() < 6:
        pytest.skip("this kernel's Landlock does not cover all three")
    keyring = tmp_path / "keyring.json"
    keyring.write_text("{}")

    with socket.create_server(("127.0.0.1", 0)) as server:
        for attempt in (
            f"open({str(keyring)!r})",
            f"open({str(tmp_path / 'copy')!r}, 'w')",
            f"socket.socket().connect({server.getsockname()})",
            "open(f'/proc/{os.getppid()}/environ')",
            "os.kill(os.getppid(), 0)",
        ):
            denied = f"try: {attempt}\n    except PermissionError: pass\n    else: os._exit(0)"
            assert taken_over(denied) is None, attempt
