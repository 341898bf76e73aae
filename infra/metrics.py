"""Counters and timings. Labels are names from our code, never values from a request."""

import time

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics, start_http_server

from contracts.errors import ManagedExternally
from contracts.scan_file import Flaw
from infra import tally
from infra.tally import ACTOR, BUCKETS, INCIDENT, Ending

CONSOLES_OWN = "getOps"  # its polling is no client's request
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
SCANS_REFUSED = Counter("pin_scans_refused", "Files that could not be drawn.", ["flaw"])
IDENTITY_EVENTS = Counter("pin_identity_events", "Records from identity's topic.", ["result"])
IDENTITY_LAG_SECONDS = Gauge("pin_identity_lag_seconds", "Age of the record being applied.")
IDENTITY_LAG_RECORDS = Gauge("pin_identity_lag_records", "Records not yet applied.")
IDENTITY_STOPPED = Gauge("pin_identity_stopped", "1 while the consumer cannot read.", ["cause"])
CAUGHT_UP_AT = Gauge("pin_caught_up_timestamp_seconds", "The last catch-up, by the ledger.")

# An alert sees a counter's first increase only if it has seen the zero before it.
PROBLEMS.labels(ManagedExternally.code)
IDENTITY_STOPPED.labels(NO_ACL)
SCANS_REFUSED.labels(Flaw.TOO_COSTLY)
SET_ASIDE.labels("command")
SET_ASIDE.labels("event")
SET_ASIDE.labels("ledger")
CRYPTO_ERRORS.labels("keys")
CRYPTO_ERRORS.labels("decrypt")
CRYPTO_ERRORS.labels("status")


def count_request(area: str, operation: str, status: int, code: str, seconds: float) -> None:
    REQUESTS.labels(area, operation, status).observe(seconds)
    if not operation.startswith(CONSOLES_OWN):
        tally.add(area, operation, Ending.of(status), code, seconds)


def count_run(
    actor: str, started: float, ending: Ending = Ending.OK, cause: str = "", *, runs: int = 1
) -> None:
    """`started` is from `time.perf_counter`. Several `runs` were done together."""
    seconds = time.perf_counter() - started
    timing = ACTOR_RUNS.labels(actor, "failed" if ending is Ending.FAILED else "ok")
    for _ in range(runs):
        timing.observe(seconds)
    tally.add(ACTOR, actor, ending, cause, seconds, runs)


def count_incident(counter: Counter, *labels: str) -> None:
    """For a counter that an alert watches, so that the ops console sees it too."""
    counter.labels(*labels).inc()
    note_incident(counter, *labels)


def note_incident(metric: Counter | Gauge, *labels: str) -> None:
    tally.add(INCIDENT, name_of(metric), Ending.FAILED, " ".join(labels), 0)


def name_of(metric: Counter | Gauge) -> str:
    return next(iter(metric.describe())).name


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
