"""Counters and timings. Labels are names from our code, never values from a request."""

import threading
import time
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics, start_http_server

from contracts.errors import ManagedExternally

BUCKETS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 3, 10, 60, 600)
PORT_STEP = 10
PORTS_TRIED = 10
NO_ACL = "TOPIC_AUTHORIZATION_FAILED"

disable_created_metrics()  # type: ignore[no-untyped-call]

REQUESTS = Histogram(
    "pin_request_seconds", "HTTP requests.", ["area", "operation", "status"], buckets=BUCKETS
)
PROBLEMS = Counter("pin_problems", "Refusals sent to clients.", ["code"])
ACTOR_RUNS = Histogram("pin_actor_seconds", "Actor runs.", ["actor", "result"], buckets=BUCKETS)
CRYPTO_ERRORS = Counter("pin_crypto_errors", "Failures to load keys, decrypt or vouch.", ["kind"])
WRITES_REFUSED = Counter("pin_file_writes_refused", "Files not written.", ["place", "cause"])
SET_ASIDE = Counter("pin_set_aside", "Records whose trouble does not pass.", ["of"])
IDENTITY_EVENTS = Counter("pin_identity_events", "Records from identity's topic.", ["result"])
IDENTITY_LAG_SECONDS = Gauge("pin_identity_lag_seconds", "Age of the record being applied.")
IDENTITY_LAG_RECORDS = Gauge("pin_identity_lag_records", "Records not yet applied.")
IDENTITY_STOPPED = Gauge("pin_identity_stopped", "1 while the consumer cannot read.", ["cause"])
CAUGHT_UP_AT = Gauge("pin_caught_up_timestamp_seconds", "The last catch-up, by the ledger.")

# An alert sees a counter's first increase only if it has seen the zero before it.
PROBLEMS.labels(ManagedExternally.code)
IDENTITY_STOPPED.labels(NO_ACL)
SET_ASIDE.labels("command")
SET_ASIDE.labels("event")
SET_ASIDE.labels("ledger")
CRYPTO_ERRORS.labels("keys")
CRYPTO_ERRORS.labels("decrypt")
CRYPTO_ERRORS.labels("status")


@dataclass
class Runs:
    runs: int = 0
    failures: int = 0
    seconds: float = 0.0


# By actor and index into BUCKETS.
Tally = dict[tuple[str, int], Runs]

_tally: Tally = defaultdict(Runs)
_tally_lock = threading.Lock()


def count_run(actor: str, started: float, *, failed: bool = False) -> None:
    """`started` is from `time.perf_counter`. A refusal by a rule is not a failure."""
    seconds = time.perf_counter() - started
    ACTOR_RUNS.labels(actor, "failed" if failed else "ok").observe(seconds)
    with _tally_lock:
        runs = _tally[actor, min(bisect_left(BUCKETS, seconds), len(BUCKETS) - 1)]
        runs.runs += 1
        runs.failures += failed
        runs.seconds += seconds


def take_tally() -> Tally:
    """The runs since the last call, for the ops console, which works without Prometheus."""
    with _tally_lock:
        taken = dict(_tally)
        _tally.clear()
    return taken


def value_of(gauge: Gauge) -> float:
    return next(iter(gauge.collect())).samples[0].value


def serve_metrics(host: str, port: int) -> int | None:
    """Return the port taken. Further processes of a kind on one host move up by `PORT_STEP`."""
    for candidate in range(port, min(port + PORT_STEP * PORTS_TRIED, 65536), PORT_STEP):
        try:
            server, _ = start_http_server(candidate, host)
        except OSError:
            continue
        return server.server_port
    return None
