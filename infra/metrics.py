"""Counters and timings. Labels are names from our code, never values from a request."""

import time

from prometheus_client import Counter, Histogram

_BUCKETS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 3, 10, 60)

REQUESTS = Histogram(
    "pin_request_seconds", "HTTP requests.", ["area", "operation", "status"], buckets=_BUCKETS
)
PROBLEMS = Counter("pin_problems", "Refusals sent to clients.", ["code"])
ACTOR_RUNS = Histogram("pin_actor_seconds", "Actor runs.", ["actor", "result"], buckets=_BUCKETS)
CRYPTO_ERRORS = Counter("pin_crypto_errors", "Failures to load keys or to decrypt.", ["kind"])
IDENTITY_EVENTS = Counter("pin_identity_events", "Records from identity's topic.", ["result"])


def count_run(actor: str, started: float, *, failed: bool = False) -> None:
    """`started` is from `time.perf_counter`. A refusal by a rule is not a failure."""
    ACTOR_RUNS.labels(actor, "failed" if failed else "ok").observe(time.perf_counter() - started)
