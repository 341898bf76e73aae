"""What scans cost a real process: its memory, and its threads while storage hangs."""

import hashlib
import random
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from tests.support.clients import succeeded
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
