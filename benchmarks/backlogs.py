"""How quickly the relay and the identity consumer catch up."""

import json
import time
from uuid import uuid4

from confluent_kafka import Producer

from benchmarks.report import Row
from contracts.identity import TOPIC
from manage.local.identity import user_upserted
from tests.support.waiting import eventually

COPY_EVENTS = """
INSERT INTO outbox (topic, key, body, traceparent, created_at)
SELECT topic, md5(mod(n, %s)::text)::uuid, body, traceparent, now()
FROM (SELECT * FROM outbox ORDER BY id DESC LIMIT 1) AS latest, generate_series(1, %s) AS n
"""


def measure_outbox(stack, count, command_rate):
    """Five events a key, as after a long outage. The time includes the relay's start."""
    stack.stop("relay")
    stack.sql(COPY_EVENTS, count // 5, count)
    start = time.perf_counter()
    stack.start("relay")
    _wait_while(stack, "SELECT 1 FROM outbox WHERE published_at IS NULL ORDER BY id DESC LIMIT 1")
    rate = count / (time.perf_counter() - start)
    return Row(
        f"Draining {count:,} outbox rows",
        f"{rate:,.0f} a second, {rate / command_rate:.0f} × the saturated command rate",
        "at least 10 ×",
        rate >= 10 * command_rate,
    )


def measure_identity(stack, count):
    """New investors. The time includes the process's start and its joining the group."""
    stack.stop("identity")
    producer = Producer({"bootstrap.servers": stack.broker.address})
    for _ in range(count):
        user = str(uuid4())
        producer.produce(TOPIC, json.dumps(user_upserted(user)), user)
    producer.flush(60)
    wanted = stack.sql("SELECT count(*) FROM identity_message")[0][0] + count
    start = time.perf_counter()
    stack.start("identity")
    _wait_while(stack, f"SELECT 1 FROM identity_message HAVING count(*) < {wanted}")
    seconds = time.perf_counter() - start
    return Row(
        f"{count:,} identity events from cold", f"{seconds:.0f} s", "under 60 s", seconds < 60
    )


def _wait_while(stack, query):
    def is_over():
        time.sleep(0.2)  # asking more often would take the cores that are being measured
        return not stack.sql(query)

    eventually(is_over, 900)
