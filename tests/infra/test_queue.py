import hashlib
import inspect
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import dramatiq
import pytest
from dramatiq.brokers.redis import _RedisConsumer

from infra.queue import NAMESPACE, Broker, open_redis
from manage.local.redis import Redis
from tests.support.factory import running
from tests.support.waiting import eventually

pytestmark = pytest.mark.live


@pytest.fixture
def queue(redis_server):
    with open_redis(redis_server.url) as client:
        client.flushall()
        yield Broker(client)


def send_long_ago(queue):
    queue.enqueue(dramatiq.Message("q", "old", (), {}, {}, message_timestamp=1))


def take(consumer):
    return eventually(lambda: next(consumer))


def test_the_dramatiq_internals_that_we_lean_on_have_not_moved():
    """On a failure, read what changed against infra/queue.py, and then renew the digests."""
    consumer = inspect.getsource(_RedisConsumer)
    script = (files("dramatiq.brokers") / "redis" / "dispatch.lua").read_text()

    digests = [hashlib.sha256(text.encode()).hexdigest()[:16] for text in (consumer, script)]

    assert digests == ["6385e191ba400ad4", "ba4d872e4fb204eb"]


def test_an_idle_consumer_waits_inside_redis_and_gets_the_next_message(queue):
    consumer = queue.consume("q")
    with ThreadPoolExecutor(1) as pool:
        taking = pool.submit(take, consumer)
        eventually(lambda: queue.client.info("clients")["blocked_clients"])
        queue.send("q", "actor", 1, "two")

        assert (taking.result().actor_name, taking.result().args) == ("actor", (1, "two"))


def test_a_consumer_takes_no_more_than_its_prefetch_and_keeps_the_order(queue):
    for number in range(3):
        queue.send("q", "actor", number)
    consumer = queue.consume("q", prefetch=2)

    first, second = take(consumer), take(consumer)
    assert (next(consumer), queue.client.llen(f"{NAMESPACE}:q")) == (None, 1)
    consumer.ack(first)

    assert [each.args[0] for each in (first, second, take(consumer))] == [0, 1, 2]


def test_a_failed_message_leaves_nothing_in_redis(queue):
    queue.send("q", "actor")
    consumer = queue.consume("q")

    consumer.nack(take(consumer))

    assert queue.client.keys() == [b"pin-profile:__heartbeats__"]


def test_a_consumer_outlives_redis_and_the_messages_lost_with_it(tmp_path):
    with running(Redis(tmp_path, tmp_path / "log")) as server, open_redis(server.url) as client:
        queue = Broker(client)
        consumer = queue.consume("q", prefetch=1)
        queue.send("q", "before")
        message = take(consumer)

        server.stop()
        consumer.ack(message)
        assert next(consumer) is None
        server.start()
        queue.send("q", "after")

        assert take(consumer).actor_name == "after"


def test_a_queue_that_nobody_has_read_for_long_is_emptied(queue):
    send_long_ago(queue)

    queue.drop_leftovers("q")

    assert queue.client.keys("pin-profile:q*") == []


def test_an_old_message_that_was_never_acknowledged_goes_and_fresh_ones_stay(queue):
    send_long_ago(queue)
    take(queue.consume("q"))
    queue.send("q", "fresh")

    queue.drop_leftovers("q")

    assert queue.client.hlen("pin-profile:q.msgs") == 1
    assert take(queue.consume("q")).actor_name == "fresh"
