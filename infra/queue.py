"""Dramatiq on Redis, with a consumer that blocks where the stock one sleeps.

This module alone leans on Dramatiq's internals. Nothing in Redis is a promise, so a failed
acknowledgement or a dropped message is safe.
"""

import threading
import time
from contextlib import suppress
from itertools import islice
from typing import Any
from uuid import uuid4

import dramatiq
import redis
import redis.asyncio
import redis.asyncio.retry
from dramatiq.brokers.redis import RedisBroker, _RedisConsumer
from redis.backoff import NoBackoff
from redis.retry import Retry

from contracts.kit.command import Lane
from infra.logs import log

NAMESPACE = "pin-profile"
JOBS_QUEUE = "jobs"
QUEUES = (*map(str, Lane), JOBS_QUEUE)
BLOCK_SECONDS = 0.4
REDIS_TIMEOUTS: dict[str, Any] = {"socket_timeout": 1.0, "socket_connect_timeout": 1.0}

_LEFTOVER_MILLISECONDS = 60_000
_SWEPT = 1000
_ENQUEUE = "redis.call('hset', KEYS[2], ARGV[1], ARGV[2]) redis.call('rpush', KEYS[1], ARGV[1])"


def open_redis(url: str) -> redis.Redis:
    return redis.Redis.from_url(url, retry=Retry(NoBackoff(), 0), **REDIS_TIMEOUTS)


def open_async_redis(url: str) -> redis.asyncio.Redis:
    retry = redis.asyncio.retry.Retry(NoBackoff(), 0)
    return redis.asyncio.Redis.from_url(url, retry=retry, max_connections=257, **REDIS_TIMEOUTS)


class Broker(RedisBroker):
    def __init__(self, client: redis.Redis) -> None:
        # No middleware: the stock set retries for days and stores tracebacks in Redis.
        super().__init__(
            client=client,
            middleware=[],
            namespace=NAMESPACE,
            heartbeat_timeout=10_000,
            dead_message_ttl=_LEFTOVER_MILLISECONDS,
            maintenance_chance=20_000,
        )

    @property
    def consumer_class(self) -> type[_RedisConsumer]:
        return _BlockingConsumer

    def declare_queue(self, queue_name: str) -> None:
        """Declare no delay queue beside it: nothing here is delayed."""
        self.queues.add(queue_name)

    def send(self, queue: str, actor: str, *args: object) -> None:
        self.enqueue(_message(queue, actor, args, {}))

    def reply(self, channel: str, sealed: bytes) -> None:
        self.client.publish(channel, sealed)

    def depths(self) -> dict[str, int]:
        return {queue: int(self.client.llen(_list_of(queue))) for queue in QUEUES}

    def drop_leftovers(self, queue: str) -> None:
        """Empty a queue that no worker has read for a minute, and drop what nobody finished."""
        waiting, messages = _list_of(queue), _messages_of(queue)
        oldest = self.client.lindex(waiting, 0)
        if oldest and _is_leftover(self.client.hget(messages, oldest)):
            self.flush(queue)
        # A message whose acknowledgement was lost is in no list, and would stay for good.
        for message_id, data in islice(self.client.hscan_iter(messages, count=100), _SWEPT):
            if _is_leftover(data):
                self.client.lrem(waiting, 1, message_id)
                self.client.hdel(messages, message_id)


async def send_from_loop(
    client: redis.asyncio.Redis, queue: str, actor: str, *args: object
) -> None:
    """Do as `Broker.send`, whose blocking client would need a thread."""
    entry = str(uuid4())
    message = _message(queue, actor, args, {"redis_message_id": entry})
    await client.eval(_ENQUEUE, 2, _list_of(queue), _messages_of(queue), entry, message.encode())


class _BlockingConsumer(_RedisConsumer):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._room = threading.Condition()
        self._connected = True

    def __next__(self) -> dramatiq.MessageProxy | None:
        if not self.message_cache:
            try:
                self._fetch()
                self._connected = True
            except redis.RedisError as error:
                if self._connected:
                    log.warning("queue unavailable", queue=self.queue_name, error=error)
                self._connected = False
                time.sleep(BLOCK_SECONDS)
        return super().__next__() if self.message_cache else None

    def ack(self, message: dramatiq.MessageProxy) -> None:
        # The stock worker would retry this for as long as Redis is down.
        with suppress(dramatiq.BrokerConnectionError, redis.RedisError):
            super().ack(message)
        with self._room:
            self._room.notify()

    def nack(self, message: dramatiq.MessageProxy) -> None:
        self.ack(message)

    def requeue(self, messages: Any) -> None:
        with suppress(redis.RedisError):
            super().requeue(messages)

    def _fetch(self) -> None:
        # Dramatiq prefetches two messages a thread. While each thread has one, more can wait.
        with self._room:
            self._room.wait_for(
                lambda: self.outstanding_message_count <= self.prefetch // 2, BLOCK_SECONDS
            )
        room = self.prefetch - self.outstanding_message_count
        if room <= 0:
            return
        self.message_cache = [data for data in self.broker.do_fetch(self.queue_name, room) if data]
        if not self.message_cache:
            # Returns as soon as the list has an entry, and leaves the entry there.
            name = _list_of(self.queue_name)
            self.broker.client.blmove(name, name, BLOCK_SECONDS, "LEFT", "LEFT")


def _message(
    queue: str, actor: str, args: tuple[object, ...], options: dict[str, str]
) -> dramatiq.Message[None]:
    return dramatiq.Message(queue, actor, args, kwargs={}, options=options)


def _is_leftover(data: object) -> bool:
    if not isinstance(data, bytes):
        return False
    age = time.time() * 1000 - dramatiq.Message.decode(data).message_timestamp
    return age > _LEFTOVER_MILLISECONDS


def _list_of(queue: str) -> str:
    return f"{NAMESPACE}:{queue}"


def _messages_of(queue: str) -> str:
    return f"{_list_of(queue)}.msgs"
