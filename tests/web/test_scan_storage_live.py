"""What scans cost a real process: its memory, and its threads while storage hangs."""

import hashlib
import os
import random
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from resource import RLIMIT_AS, prlimit

import pytest

from infra.drawing.confinement import MEMORY_BYTES
from tests.support.clients import succeeded
from tests.support.commands import ASYNC, outcome, state
from tests.support.files import endless_pdf
from tests.support.scans import PNG, Slot, stage_scan, upload_scan
from tests.support.stores import BACK_ENDS, Bucket, stored_in
from tests.support.waiting import eventually

pytestmark = pytest.mark.live

MIB = 1024 * 1024


@pytest.fixture(scope="module", params=BACK_ENDS)
def store(request, factory):
    with stored_in(request, partial(factory.live, ["web", "worker", "identity"])) as store:
        yield store


@pytest.fixture
def slot(store):
    return Slot(store.stack.new_investor())


def memory(process, measure):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(rf"{measure}:\s+(\d+) kB", status)[1]) * 1024


def test_the_largest_scan_passes_without_web_holding_it(store, slot):
    content = PNG + random.Random(1).randbytes(20 * MIB - len(PNG))
    slot.download(upload_scan(*slot.address))  # whatever is loaded on first use
    before = memory(store.stack["web"], "VmRSS")

    served = slot.download(upload_scan(*slot.address, content))

    assert hashlib.sha256(served.content).digest() == hashlib.sha256(content).digest()
    assert memory(store.stack["web"], "VmHWM") - before < 10 * MIB


def test_with_a_bucket_hung_other_commands_complete_meanwhile(store, slot):
    if not isinstance(store, Bucket):
        pytest.skip("a directory cannot be made to hang")
    kept, staged = upload_scan(*slot.address), stage_scan(*slot.address)
    # More of each than there are threads for commands or for reads.
    calls = [slot.announce, lambda: slot.attach(staged), lambda: slot.link(kept)] * 5

    with store.server.paused(), ThreadPoolExecutor(len(calls)) as pool:
        waiting = [pool.submit(call) for call in calls]
        slot.user.add_person()
        assert slot.listed() == [kept]
        answers = [each.result() for each in waiting]

    assert {answer.status_code for answer in answers} == {503}
    assert {answer.json()["code"] for answer in answers} == {"PROFILE_STORAGE_UNAVAILABLE"}
    eventually(lambda: succeeded(slot.attach(staged)))


def test_a_file_that_hangs_its_decoder_delays_no_other_command(live_stack):
    stack = live_stack(["web", "worker", "identity", "clock"])
    slot = Slot(stack.new_investor())
    hanging = [stage_scan(*slot.address, endless_pdf()) for _ in range(2)]

    accepted = [slot.attach(each, headers=ASYNC) for each in hanging]
    eventually(lambda: len(decoders(stack)) >= 2)
    slot.user.add_person()
    upload_scan(*Slot(stack.new_investor()).address)
    assert [state(slot.user, each)["status"] for each in accepted] == ["Pending"] * 2

    for pid in decoders(stack):
        assert b"DATABASE_URL" not in Path(f"/proc/{pid}/environ").read_bytes()
        os.kill(pid, signal.SIGKILL)  # as its time limit would
    for each in accepted:
        status, problem = outcome(stack, slot.user, each)
        assert (status, problem["errors"][0]["code"]) == (422, "TooLarge")


def decoders(stack):
    """The children of our processes that have begun to decode, and so have capped their memory."""
    lists = [
        each
        for name in ("worker", "clock")
        for each in Path(f"/proc/{stack[name].pid}/task").glob("*/children")
    ]
    found = []
    for each in lists:
        with suppress(FileNotFoundError, ProcessLookupError):  # a timer's thread has ended
            pids = map(int, each.read_text().split())
            found += [pid for pid in pids if prlimit(pid, RLIMIT_AS)[0] == MEMORY_BYTES]
    return found
