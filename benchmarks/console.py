"""What the ops console's two calls cost, on a quiet service and on one in deep trouble."""

from statistics import median

from benchmarks.report import Row
from benchmarks.seed import seed
from tests.support.clients import succeeded
from tests.support.ops import OPS
from tests.support.rotation import activate_new_key

# An hour in which 60 operations and 25 actors each ended in every way, at five speeds.
BUSY_HOUR = """
    INSERT INTO activity
    SELECT date_trunc('minute', at), CASE WHEN n <= 60 THEN 'self-service' ELSE 'actor' END,
        'specimen' || n, ending, CASE ending WHEN 'failed' THEN 'PROFILE_OVERLOADED' ELSE '' END,
        bucket, 20, 0.5, at
    FROM generate_series(now() - interval '59 minutes', now(), '1 minute') at,
        generate_series(1, 85) n, unnest('{ok,refused,failed}'::text[]) ending,
        generate_series(1, 5) bucket
"""
BACKLOGS = """
    INSERT INTO outbox (topic, key, body, traceparent, created_at, error, held_until)
    SELECT 'specimen', gen_random_uuid(), '{}', '', now(),
        CASE WHEN n % 10 = 0 THEN 'UNKNOWN_TOPIC_OR_PART' END, now()
    FROM generate_series(1, 100000) n;
    INSERT INTO dead_letter
    SELECT gen_random_uuid(), NULL, 0, n, 'NotJson', now(), false, 1, '\\x02'
    FROM generate_series(1, 10000) n;
    ANALYZE
"""


def measure(factory, kafka, env):
    with factory.live((), env=env | {"PIN_RATE_LIMIT": "1000000"}, broker=kafka) as stack:
        seed(stack, 10_000)
        stack.start("web")
        quiet = _figures(stack)
        stack.sql(BUSY_HOUR), stack.sql(BACKLOGS)
        activate_new_key(stack, "web")
        troubled = _figures(stack)
    return [
        Row(
            f"The console's {name}",
            f"{quiet[name]:.0f} ms; in trouble {troubled[name]:.0f} ms",
            "under 300 ms",
            troubled[name] < 300,
        )
        for name in quiet
    ]


def _figures(stack):
    ops = stack.staff("ops")

    def milliseconds(name):
        answer = ops.get(f"{OPS}/{name}")
        succeeded(answer)
        return answer.elapsed.total_seconds() * 1000

    return {name: median(milliseconds(name) for _ in range(15)) for name in ("verdict", "overview")}
