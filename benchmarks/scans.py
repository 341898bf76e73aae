"""Uploading, drawing and showing scans, and what that does to everyone else."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from PIL import Image, ImageChops

from benchmarks.load import Users, at_rate, milliseconds, require_success
from benchmarks.report import Row
from benchmarks.seed import seed
from benchmarks.traffic import RATE, SELF_SERVICE, megabytes
from contracts.scan_file import MAX_SCAN_BYTES
from manage.local.service import PROCESSES
from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.commands import outcome, state
from tests.support.files import saved
from tests.support.s3 import s3_server
from tests.support.scans import Slot, follow, stage_scan

UPLOADS = 20


def measure(factory, kafka, env):
    """Each row has the folder's figure, then the bucket's."""
    photo, page = photograph(4032, 3024), photograph(1240, 1754)
    sideways = Image.Exif()
    sideways[274] = 6
    files = {
        "JPEG": saved(photo, "JPEG", quality=92, exif=sideways),
        "HEIC": saved(photo, "HEIF", quality=55, tile_size=512, enc_params={"preset": "fast"}),
        "PDF": saved(page, "PDF", *[page] * 49, quality=50),
    }
    results = []
    with s3_server() as server:
        for name, storage in ("folder", {}), ("bucket", server.env):
            own = env | storage | {"KAFKA_GROUP_ID": name}
            with factory.live((), env=own, broker=kafka) as stack:
                users = Users(stack, seed(stack, 1000))
                stack.start(*PROCESSES)
                results.append(_figures(stack, users, files))

    def row(measure, key, unit, limit, digits=0):
        folder, bucket = (each[key] for each in results)
        result = f"{folder:.{digits}f} {unit}; with S3 {bucket:.{digits}f} {unit}"
        return Row(measure, result, f"under {limit} {unit}", max(folder, bucket) < limit)

    def size(kind):
        return f"{len(files[kind]) / 1e6:.1f} MB"

    return [
        row(f"A 12-megapixel JPEG ({size('JPEG')}) uploaded and attached", "JPEG", "s", 1.5, 2),
        row(f"The same as HEIC ({size('HEIC')})", "HEIC", "s", 1.5, 2),
        row(f"A PDF of 50 scanned pages ({size('PDF')})", "PDF", "s", 65, 1),
        row("A request's snapshot and its first page", "page", "ms", 100),
        row(f"Peak memory of `web` in {UPLOADS} uploads of 20 MiB at once", "memory", "MB", 200),
        row("Self-service p99 meanwhile", "own", "ms", 300),
        row("Snapshot p99 meanwhile", "snapshot", "ms", 200),
    ]


def photograph(width, height):
    """Blotches with a sensor's noise, which compress about as a photograph does."""
    blotches = Image.effect_noise((width // 8, height // 8), 60).resize((width, height))
    grainy = ImageChops.add(blotches, Image.effect_noise((width, height), 6), offset=-128)
    return Image.merge("RGB", (grainy, blotches, grainy))


def _figures(stack, users, files):
    require_success(at_rate(stack.url, users.mix(300), RATE))  # connections and caches
    figures = {}
    for kind, content in files.items():
        slots = [Slot(stack.new_investor()) for _ in range(1 if kind == "PDF" else 7)]
        figures[kind] = median(_attach(stack, slot, content) for slot in slots)
    figures["page"] = 1000 * median(_first_page(stack, files["JPEG"]) for _ in range(7))
    return figures | _flood(stack, users, files["JPEG"])


def _attach(stack, slot, content):
    """The seconds that all three calls take, with the wait after a 202."""
    start = time.perf_counter()
    answer = slot.attach(stage_scan(*slot.address, content))
    while answer.status_code == 202 and state(slot.user, answer)["status"] == "Pending":
        time.sleep(0.5)  # as a client polls
    if outcome(stack, slot.user, answer)[0] != 200:
        raise RuntimeError(f"A scan was refused: {answer.text}")
    return time.perf_counter() - start


def _first_page(stack, content):
    slot, reviewer = Slot(stack.new_investor()), stack.staff("reviewer")
    _attach(stack, slot, content)
    draft = succeeded(slot.user.post(kyc.REQUESTS, {"documentIds": [slot.document["id"]]}))
    path = f"{kyc.REQUESTS}/{draft['id']}"
    succeeded(slot.user.post(f"{path}/submit"))
    succeeded(reviewer.post(f"{path}/take"))
    start = time.perf_counter()
    (scan,) = succeeded(reviewer.get(f"{path}/snapshot"))["documents"][0]["scans"]
    follow("GET", scan["pages"][0]["url"]).raise_for_status()
    return time.perf_counter() - start


def _flood(stack, users, photo):
    """Motion photos of the largest size. Traffic is timed until the last one is attached."""
    content = photo + random.Random(1).randbytes(MAX_SCAN_BYTES - len(photo))
    slots, samples = [Slot(stack.new_investor()) for _ in range(UPLOADS)], []
    rounds = [users.mix(2 * RATE) for _ in range(60)]
    with ThreadPoolExecutor(UPLOADS) as pool:
        uploads = [pool.submit(_attach, stack, slot, content) for slot in slots]
        while rounds and not all(upload.done() for upload in uploads):
            samples += require_success(at_rate(stack.url, rounds.pop(), RATE))
        for upload in uploads:
            upload.result()
    return {
        "memory": megabytes(stack["web"], "VmHWM"),
        "own": milliseconds(samples, 0.99, *SELF_SERVICE),
        "snapshot": milliseconds(samples, 0.99, "snapshot"),
    }
