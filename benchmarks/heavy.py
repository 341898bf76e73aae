"""Others' writes while one account does the costliest things that its limits allow."""

import json
import multiprocessing
import random
import time
from collections import Counter
from contextlib import closing

import psycopg2

from benchmarks.load import SELF, Request, Users, at_rate, milliseconds, require_success
from benchmarks.report import Row
from benchmarks.scans import photograph
from benchmarks.seed import seed, seed_large
from contracts.document_types.custom import MAX_EXTRAS, MAX_TEXT
from contracts.scan_file import MAX_SCAN_BYTES
from manage.local.service import PROCESSES
from models.household import MAX_PERSONS
from models.orm.base import MAX_WITH_ARCHIVED
from models.person import MAX_DOCUMENTS
from tests.support.clients import succeeded
from tests.support.files import saved
from tests.support.scans import PNG, Slot, scans_path, stage_scan, upload_scan
from tests.support.waiting import eventually

RATE, SECONDS = 40, 10
REQUESTS = 550  # what the rate limit leaves of a minute
LIMIT = 3
PARKED = "SELECT 1 FROM profile.command WHERE status = 'Pending' LIMIT 1"


def measure(factory, kafka, env):
    with (
        factory.live((), env=env | {"KAFKA_GROUP_ID": "heavy"}, broker=kafka) as stack,
        multiprocessing.get_context("spawn").Pool(1) as heavy,  # so that it slows no stopwatch
    ):
        others = Users(stack, seed(stack, 1000))
        stack.start(*PROCESSES)
        require_success(at_rate(stack.url, others.mix(300), 100))  # connections and caches
        heavy.apply(_bursts, (stack.url, None, []))
        return [_row(stack, others, heavy, doing) for doing in DOINGS]


def _row(stack, others, heavy, doing):
    def writes(seconds):
        return at_rate(stack.url, others.renames(RATE * seconds), RATE)

    bursts = doing(stack)
    stack.sql("VACUUM ANALYZE")
    quiet = milliseconds(require_success(writes(SECONDS // 2)), 0.5)
    busy = heavy.apply_async(_bursts, (stack.url, stack.postgres.url(stack.database), bursts))
    samples = writes(SECONDS)
    start, end, statuses = busy.get()
    eventually(lambda: not stack.sql(PARKED), 600)

    meanwhile = [each for each in samples if start <= each.at <= end]
    median, refused = milliseconds(meanwhile, 0.5), sum(each.status != 200 for each in samples)
    own = ", ".join(f"{count} × {status}" for status, count in sorted(statuses.items()))
    result = (
        f"{median / quiet:.1f} × ({median:.1f} ms, p99 {milliseconds(meanwhile, 0.99):.0f} ms); "
        f"{refused} not answered 200. Its own: {own}"
    )
    met = median <= LIMIT * quiet and not refused
    return Row(doing.__doc__, result, f"within {LIMIT} ×", met)


def _bursts(url, database, bursts):
    """Each is sent as soon as the one before has had its effect."""
    start, statuses = time.perf_counter(), Counter()
    for burst in bursts:
        statuses.update(each.status for each in at_rate(url, burst, 1e9))
        with closing(psycopg2.connect(database)) as connection, connection.cursor() as cursor:
            while time.perf_counter() - start < SECONDS and (
                cursor.execute(PARKED) or cursor.fetchall()
            ):
                time.sleep(0.05)
        if time.perf_counter() - start > SECONDS:
            break
    return start, time.perf_counter(), statuses


def _extra(chance):
    def text():
        return "".join(chance.choices("абвгдежзик", k=MAX_TEXT))

    return {f"Поле {number}": text() for number in range(MAX_EXTRAS)}


def _large(stack, persons=MAX_PERSONS, documents=MAX_DOCUMENTS, *, long=True):
    extra = _extra(random.Random(1)) if long else {}
    return stack.user(seed_large(stack, persons, documents, extra))


def _edits(user, at_once, headers=()):
    chance, documents = random.Random(2), f"/persons/{user.self_id}/documents"
    path = f"{SELF}{documents}/{succeeded(user.get(documents))['items'][0]['id']}"

    def edit(number):
        body = {"fields": {"number": f"N{number}", "extra": _extra(chance)}}
        encoded = json.dumps(body, ensure_ascii=False).encode()
        return Request("heavy", "PATCH", path, user.token, encoded, headers)

    return [list(map(edit, range(at_once))) for _ in range(REQUESTS // at_once)]


def _repeated(request, at_once):
    return [[request] * at_once] * (REQUESTS // at_once)


def _fifty_edits(stack):
    """With 400 long documents, 50 edits at once"""
    return _edits(_large(stack), 50)


def _many_edits(stack):
    """The same, 200 at once"""
    return _edits(_large(stack), 200)


def _parked_edits(stack):
    """The same, 50 with `respond-async` and a full archive"""
    user = _large(stack, documents=MAX_WITH_ARCHIVED)
    return _edits(user, 50, (("Prefer", "respond-async"),))


def _family_reads(stack):
    """50 readings of all 400 at once"""
    path = f"{SELF}/persons?include=documents"
    return _repeated(Request("heavy", "GET", path, _large(stack).token), 50)


def _archive_reads(stack):
    """The same of 40,000 short ones, archive included"""
    user = _large(stack, MAX_WITH_ARCHIVED, MAX_WITH_ARCHIVED, long=False)
    path = f"{SELF}/persons?include=documents&includeArchived=true"
    return _repeated(Request("heavy", "GET", path, user.token), 50)


def _costly_bodies(stack):
    """50 bodies at once of 21,000 empty lists each"""
    body = json.dumps([[[]] * 200] * 105, separators=(",", ":")).encode()
    return _repeated(
        Request("heavy", "POST", f"{SELF}/persons", stack.new_investor().token, body), 50
    )


def _largest_file():
    return PNG + random.Random(1).randbytes(MAX_SCAN_BYTES - len(PNG))


def _downloads(stack):
    """200 downloads of 20 MiB at once"""
    slot = Slot(stack.new_investor())
    link = succeeded(slot.link(upload_scan(*slot.address, _largest_file())))["url"]
    return _repeated(Request("heavy", "GET", link.removeprefix(stack.url), ""), 200)


def _uploads(stack):
    """20 uploads of 20 MiB at once"""
    slot, file = Slot(stack.new_investor()), _largest_file()
    links = [succeeded(slot.announce(len(file)))["url"] for _ in range(20)]
    return [[Request("heavy", "PUT", link.removeprefix(stack.url), "", file) for link in links]]


def _drawings(stack):
    """30 photographs attached at once"""
    user, photo = stack.new_investor(), saved(photograph(4032, 3024), "JPEG", quality=92)

    def attaching(slot):
        body = json.dumps({"fileId": stage_scan(*slot.address, photo)["fileId"]}).encode()
        return Request("heavy", "POST", SELF + scans_path(*slot.address[1:]), user.token, body)

    return [[attaching(slot) for slot in [Slot(user) for _ in range(3)] * 10]]


DOINGS = (
    _fifty_edits,
    _many_edits,
    _parked_edits,
    _family_reads,
    _archive_reads,
    _costly_bodies,
    _downloads,
    _uploads,
    _drawings,
)
