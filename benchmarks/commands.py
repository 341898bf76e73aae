"""What the queue costs: one command beside the baselines, taking turns within the run."""

import statistics
import sys
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from benchmarks.load import at_rate, milliseconds, require_success, saturating
from benchmarks.report import Row
from manage.local.service import ServiceProcess
from manage.local.system import HOST, free_port

ROUNDS = 5
ACTIVE_ACCOUNTS = 1000


def measure(stack, users, accounts, scale):
    """Return the rows, and our saturated rate."""
    owners = {account.person: account.user for account in accounts}

    def renames(path, count):
        requests = users.renames(max(1, int(count * scale)), ACTIVE_ACCOUNTS)
        if path != "B":
            return requests
        return [replace(each, token=owners[each.path.rpartition("/")[2]]) for each in requests]

    idle, rates, queries = defaultdict(list), defaultdict(list), []
    with _paths(stack) as urls:
        for path, url in urls.items():
            saturating(url, renames(path, 300))  # connections and caches
        for _ in range(ROUNDS):
            # C is slow only after a lull, so its requests come further apart.
            for path, rate, count in (("ours", 20, 60), ("A", 20, 60), ("C", 1.5, 8)):
                idle[path] += require_success(at_rate(urls[path], renames(path, count), rate))
            queries += require_success(at_rate(stack.url, users.reads(int(40 * scale) + 1), 20))
        for _ in range(ROUNDS):
            for path in ("ours", "A", "B"):
                rates[path].append(saturating(urls[path], renames(path, 1200)))

    ms = {path: milliseconds(samples, 0.5) for path, samples in idle.items()}
    rate = {path: statistics.median(each) for path, each in rates.items()}
    query = milliseconds(queries, 0.5)
    of_a, of_b = rate["ours"] / rate["A"], rate["ours"] / rate["B"]
    rows = [
        Row(
            "Command on an idle system, median",
            f"{ms['ours']:.1f} ms, {ms['ours'] / ms['A']:.2f} × A "
            f"(A {ms['A']:.1f} ms, C {ms['C']:.0f} ms)",
            "at most 1.5 × A",
            ms["ours"] <= 1.5 * ms["A"],
        ),
        Row(
            "The same beside a query",
            f"{ms['ours'] / query:.1f} × (query {query:.1f} ms)",
            "at most 5 ×",
            ms["ours"] <= 5 * query,
        ),
        Row(
            "Commands a second, saturated",
            f"{rate['ours']:.0f}, {of_a:.2f} × A (A {rate['A']:.0f})",
            "at least 0.8 × A",
            of_a >= 0.8,
        ),
        Row(
            "The same beside the floor",
            f"{of_b:.2f} × B (B {rate['B']:.0f})",
            "at least 0.5 × B",
            of_b >= 0.5,
        ),
    ]
    return rows, rate["ours"]


@contextmanager
def _paths(stack):
    """All share the database and the relay. C has a Redis database of its own."""
    own_queue = {"REDIS_URL": stack.env["REDIS_URL"].rpartition("/")[0] + "/1"}
    with ExitStack() as cleanup:

        def start(name, arguments, env):
            port = free_port()
            environment = stack.environment({"PORT": port} | env)
            process = ServiceProcess(name, ["web"], stack.folder / "logs", environment)
            process.command = [sys.executable, "-m", *arguments]
            cleanup.callback(process.stop)
            process.start()
            return f"http://{HOST}:{port}"

        start("stock-worker", ["benchmarks.baselines", "stock"], own_queue)
        yield {
            "ours": stack.url,
            "A": start("direct", ["benchmarks.baselines", "direct"], {}),
            "B": start("floor", ["benchmarks.baselines", "floor"], {}),
            "C": start("stock-web", ["manage", "web"], own_queue),
        }
        stack.sql("DELETE FROM command WHERE operation = 'floor'")  # they hold no ciphertext
