"""Everyday traffic: on two sizes of database, during re-encryption, and past what we can hold."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.load import at_rate, milliseconds, percentile, require_success
from benchmarks.report import Row
from tests.support.waiting import eventually

RATE = 100
ROUNDS = 6
ROUND_SECONDS = 15
SELF_SERVICE = ("query", "command")
MEMORY_LIMIT = 150


def measure_mix(small, large, scale):
    """Each size is a stack and its users. Return the rows, and the samples by size."""
    samples = {"small": [], "large": []}
    for stack, users in (small, large):
        require_success(at_rate(stack.url, users.mix(300), RATE))  # connections and caches
    first_event = small[0].sql("SELECT coalesce(max(id), 0) FROM outbox")[0][0]
    for _ in range(ROUNDS):
        for size, (stack, users) in zip(samples, (small, large), strict=True):
            requests = users.mix(int(RATE * ROUND_SECONDS * scale))
            samples[size] += require_success(at_rate(stack.url, requests, RATE))

    rows = []
    for name, kinds, limit in (("self-service", SELF_SERVICE, 60), ("snapshot", ["snapshot"], 40)):
        few, many = (milliseconds(each, 0.99, *kinds) for each in samples.values())
        median = milliseconds(samples["small"], 0.5, *kinds)
        rows += [
            Row(
                f"{RATE} requests a second, {name} p99",
                f"{few:.1f} ms (median {median:.1f} ms)",
                f"under {limit} ms",
                few < limit,
            ),
            Row(
                "The same on the large database",
                f"{many:.1f} ms, {many / few:.2f} ×",
                "within 1.2 ×",
                many <= 1.2 * few,
            ),
        ]
    return [*rows, _commit_to_kafka(small[0], first_event)], samples


def _commit_to_kafka(stack, after):
    """From writing the row, just before its commit, to the broker's acknowledgement."""
    eventually(lambda: not stack.sql("SELECT 1 FROM outbox WHERE published_at IS NULL LIMIT 1"))
    query = "SELECT extract(epoch FROM published_at - created_at) FROM outbox WHERE id > %s"
    p99 = float(percentile([row[0] for row in stack.sql(query, after)], 0.99))
    return Row("Commit to Kafka under that load, p99", f"{p99 * 1000:.0f} ms", "under 1 s", p99 < 1)


def measure_reencryption(stack, users, limit_seconds=600):
    """The clock starts the job. Return the row, and the samples taken meanwhile."""
    version = stack.spawn("keys", "add").stdout.strip()
    rounds = [users.mix(RATE * 5) for _ in range(36)]
    samples, start = [], time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        activation = pool.submit(stack.spawn, "keys", "activate", version)
        while _under_old_key(stack, version) and time.perf_counter() - start < limit_seconds:
            requests = rounds.pop() if rounds else users.mix(RATE * 5)
            samples += require_success(at_rate(stack.url, requests, RATE))
        activation.result()
    seconds = time.perf_counter() - start
    own, snapshot = (
        milliseconds(samples, 0.99, *SELF_SERVICE),
        milliseconds(samples, 0.99, "snapshot"),
    )
    row = Row(
        "Re-encrypting the small database under that load",
        f"{seconds:.0f} s; self-service p99 {own:.0f} ms, snapshot p99 {snapshot:.0f} ms",
        "under 180 s; 300 ms and 200 ms",
        seconds < 180 and own < 300 and snapshot < 200,
    )
    return row, samples


def _under_old_key(stack, version):
    query = "SELECT 1 FROM {} WHERE key_version < %s LIMIT 1"
    return any(stack.sql(query.format(table), int(version)) for table in ("profile", "command"))


def run_jobs(stack, seconds):
    """The reminders to their end, then re-encryption for a while, so that memory includes both."""
    ran = "SELECT 1 FROM job WHERE name = 'document-expiry-reminder' AND finished_at IS NOT NULL"
    stack.sql("UPDATE job SET due_at = now() WHERE name = 'document-expiry-reminder'")
    eventually(lambda: stack.sql(ran), 900)
    if seconds:
        stack.spawn("keys", "activate", stack.spawn("keys", "add").stdout.strip())
        time.sleep(seconds)


def peak_memory(stack):
    return {name: megabytes(process, "VmHWM") for name, process in stack.processes.items()}


def memory_row(small, large):
    most = max(small, key=small.get)
    growth, grown = max((large[name] / small[name], name) for name in large)
    return Row(
        "Peak memory of a process, jobs included",
        f"{min(small.values()):.0f}–{small[most]:.0f} MB (most: {most}); "
        f"at most {growth:.2f} × on the large database ({grown})",
        f"under {MEMORY_LIMIT} MB, and within 1.1 ×",
        max(*small.values(), *large.values()) < MEMORY_LIMIT and growth <= 1.1,
    )


def megabytes(process, measure):
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(measure)) / 1000


def measure_overload(stack, users, capacity, scale):
    """Commands at three times the saturated rate, twice over, then at an everyday rate."""
    rate, seconds = 3 * capacity, 10 * scale
    floods = [users.renames(int(rate * seconds), 1000) for _ in range(2)]
    calm = users.renames(200, 1000)
    samples, memory = [], []
    for requests in floods:
        samples += at_rate(stack.url, requests, rate)
        memory.append(sum(megabytes(stack[name], "VmRSS") for name in ("web", "worker")))
    last_sent = samples[-1].at
    after = at_rate(stack.url, calm, 20)
    unwell = [each.at for each in after if each.status != 200 or each.seconds > 0.3]
    recovery = max(unwell, default=after[0].at) - last_sent

    refused = [each for each in samples if each.status == 503]
    others = {each.status for each in samples} - {200, 202, 503}
    p99 = milliseconds(refused, 0.99) if refused else float("inf")
    return Row(
        f"Commands at 3 × that rate ({rate:.0f} a second)",
        f"{len(refused) / len(samples):.0%} refused, in a median of "
        f"{milliseconds(refused or samples, 0.5):.0f} ms (p99 {p99:.0f} ms); memory "
        f"{memory[1] / memory[0]:.2f} × from one flood to the next; normal after {recovery:.1f} s",
        "only 503s, p99 under 1 s; within 1.1 ×; under 5 s",
        not others and p99 < 1000 and memory[1] <= 1.1 * memory[0] and recovery < 5,
    )
