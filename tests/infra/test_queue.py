from concurrent.futures import ThreadPoolExecutor

import dramatiq
import pytest
import redis
from dramatiq.brokers.redis import RedisBroker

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


def test_messages_pass_to_and_from_dramatiqs_own_broker_which_earlier_releases_use(queue):
    stock = RedisBroker(client=queue.client, middleware=[], namespace=NAMESPACE)
    theirs = stock.consume("q", timeout=10)

    queue.send("q", "ours", 1)
    message = take(theirs)
    assert message.args == (1,)
    theirs.ack(message)
    stock.enqueue(dramatiq.Message("q", "theirs", (2,), {}, {}))

    assert take(queue.consume("q")).args == (2,)
    assert queue.client.keys("pin-profile:q*") == []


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

    assert queue.client.keys() == []


def test_a_consumer_that_stops_gives_back_what_it_has_not_begun(queue):
    for number in range(3):
        queue.send("q", "actor", number)
    stopping, other = queue.consume("q", prefetch=3), queue.consume("q", prefetch=3)

    stopping.requeue([take(stopping)])
    stopping.close()

    assert [take(other).args[0] for _ in range(3)] == [0, 1, 2]


@pytest.mark.parametrize("drained_by", ["a worker", "the clock"])
def test_a_redis_that_is_past_its_memory_is_drained(tmp_path, drained_by):
    with running(Redis(tmp_path, tmp_path / "log")) as server, open_redis(server.url) as client:
        queue = Broker(client)
        send_long_ago(queue)
        for _ in range(20):
            queue.send("q", "large", "x" * 200_000)
        client.config_set("maxmemory", client.info("memory")["used_memory"] - 2_000_000)
        with pytest.raises(redis.OutOfMemoryError):
            queue.probe()

        if drained_by == "a worker":
            assert next(queue.consume("q", prefetch=21)).actor_name == "old"
        else:
            queue.drop_leftovers("q")

        queue.probe()
        assert client.keys() == []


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


def test_an_old_message_that_is_in_no_list_goes_and_fresh_ones_stay(queue):
    send_long_ago(queue)
    queue.client.delete("pin-profile:q")
    queue.send("q", "fresh")

    queue.drop_leftovers("q")

    assert queue.client.hlen("pin-profile:q.msgs") == 1
    assert take(queue.consume("q")).actor_name == "fresh"
