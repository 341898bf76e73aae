"""Which events the relay takes next, and what that costs."""

from infra.database import db, transaction
from models.messaging.outbox import Outbox
from tests.support.inprocess import services_of

ADD = """
INSERT INTO outbox (topic, key, body, traceparent, created_at)
SELECT 'topic ' || mod(n, 2), md5(mod(n / 2, %s)::text)::uuid, n, '', now()
FROM generate_series(0, %s - 1) AS n
"""
ROWS_READ = """
SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'outbox'
"""


def ready(stack, limit):
    """The events' numbers, and how many rows PostgreSQL read to find them."""
    with services_of(stack), transaction():
        [before] = db.execute_sql(ROWS_READ).fetchone()
        numbers = [int(event.body) for event in Outbox.ready(limit)]
        return numbers, db.execute_sql(ROWS_READ).fetchone()[0] - before


def test_only_the_first_event_of_a_key_in_each_topic_is_ready(stack):
    stack.sql(ADD, 3, 18)
    stack.sql("UPDATE outbox SET published_at = now() WHERE body = '0'")
    stack.sql("UPDATE outbox SET error = 'REFUSED' WHERE body = '3'")

    assert ready(stack, 100)[0] == [1, 2, 4, 5, 6]


def test_a_backlog_that_the_statistics_do_not_know_is_not_read_for_each_event(stack):
    stack.sql("ALTER TABLE outbox SET (autovacuum_enabled = false)")
    stack.sql(ADD, 3000, 3000)
    stack.sql("UPDATE outbox SET published_at = now()")
    stack.sql("VACUUM ANALYZE outbox")
    stack.sql(ADD, 1000, 10_000)

    numbers, rows_read = ready(stack, 500)

    assert numbers == list(range(500))
    assert 500 <= rows_read <= 3 * 500
