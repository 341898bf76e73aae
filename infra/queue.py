"""Dramatiq on Redis, with its keys but without its script, and a consumer that blocks.

Nothing in Redis is a promise, so a message leaves Redis as it is taken and needs no
acknowledgement. Dramatiq's script keeps track of them, for which it needs free memory and KEYS.
"""

import threading
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Any
from uuid import uuid4

import dramatiq
import redis
import redis.asyncio
import redis.asyncio.retry
from dramatiq.brokers.redis import RedisBroker
from redis.backoff import NoBackoff
from redis.retry import Retry

from contracts.kit.command import Lane
from infra.redis_trouble import Trouble

NAMESPACE = "pin-profile"
JOBS_QUEUE = "jobs"
QUEUES = (*map(str, Lane), JOBS_QUEUE)
BLOCK_SECONDS = 0.4
REDIS_TIMEOUTS: dict[str, Any] = {"socket_timeout": 1.0, "socket_connect_timeout": 1.0}
# Calls of one kind that a process has under way, each on a connection. Small plans allow 20.
CALLS_AT_ONCE = 2
TURN_SECONDS = 2.0
# Above the largest command: a Redis with less room refuses those, though it takes small ones.
ROOM_BYTES = 256 * 1024

# A refused call has changed nothing, and is made once more on a new connection. After a failover
# that leads to the new primary. READONLY is not singled out, since a script's has no code in 6.2.
_RECONNECTING: tuple[Any, ...] = (NoBackoff(), 1, (redis.ResponseError,))
_LEFTOVER_MILLISECONDS = 60_000
_SWEPT = 1000
_NOTHING = f"{NAMESPACE}:nothing"  # a key that never exists, and a channel that nobody hears

_ENQUEUE = "redis.call('hset', KEYS[2], ARGV[1], ARGV[2]) redis.call('rpush', KEYS[1], ARGV[1])"
# A full Redis still runs what only removes.
_TAKE = """
local ids = redis.call('lpop', KEYS[1], ARGV[1])
if not ids then return {} end
local messages = redis.call('hmget', KEYS[2], unpack(ids))
redis.call('hdel', KEYS[2], unpack(ids))
return messages
"""
# A replica takes a bare PUBLISH, so each begins with a write that changes nothing.
_REPLY = "redis.call('del', KEYS[1]) redis.call('publish', ARGV[1], ARGV[2])"
_PROBE = "redis.call('set', KEYS[1], ARGV[2], 'XX') redis.call('publish', ARGV[1], '')"


def open_redis(url: str, connections: int = CALLS_AT_ONCE) -> redis.Redis:
    pool = redis.BlockingConnectionPool.from_url(
        url,
        retry=Retry(*_RECONNECTING),
        max_connections=connections,
        timeout=TURN_SECONDS,
        **REDIS_TIMEOUTS,
    )
    return redis.Redis.from_pool(pool)


def open_async_redis(url: str) -> redis.asyncio.Redis:
    """With connections for commands, for the rate limit, for replies and for the probe."""
    return redis.asyncio.Redis.from_url(
        url,
        retry=redis.asyncio.retry.Retry(*_RECONNECTING),
        max_connections=2 * CALLS_AT_ONCE + 2,
        **REDIS_TIMEOUTS,
    )


class Broker(RedisBroker):
    def __init__(self, client: redis.Redis) -> None:
        # No middleware: the stock set retries for days and stores tracebacks in Redis.
        super().__init__(client=client, middleware=[], namespace=NAMESPACE)
        self._replying = Trouble("reply not sent")
        self._probing = Trouble("queue unavailable")

    @property
    def consumer_class(self) -> type[dramatiq.Consumer]:
        return _BlockingConsumer

    def declare_queue(self, queue_name: str) -> None:
        """Declare no delay queue beside it: nothing here is delayed."""
        self.queues.add(queue_name)

    def enqueue(self, message: Any, *, delay: int | None = None) -> Any:
        self.client.eval(*_enqueuing(message))
        return message

    def send(self, queue: str, actor: str, *args: object) -> None:
        self.enqueue(dramatiq.Message(queue, actor, args, {}, {}))

    def reply(self, channel: str, sealed: bytes) -> None:
        with self._replying.logged():
            self.client.eval(_REPLY, 1, _NOTHING, channel, sealed)

    def probe(self) -> None:
        """Raise unless Redis would take a command and its reply."""
        with self._probing.logged():
            self.client.eval(_PROBE, 1, _NOTHING, _NOTHING, bytes(ROOM_BYTES))

    def depths(self) -> dict[str, int]:
        return {queue: int(self.client.llen(_keys_of(queue)[0])) for queue in QUEUES}

    def drop_leftovers(self, queue: str) -> None:
        """Empty a queue that no worker has read for a minute, and drop what nobody finished."""
        waiting, messages = _keys_of(queue)
        oldest = self.client.lindex(waiting, 0)
        if oldest and _is_leftover(self.client.hget(messages, oldest)):
            self.client.delete(waiting, messages)
        # A message whose list was evicted would stay for good.
        for message_id, data in islice(self.client.hscan_iter(messages, count=100), _SWEPT):
            if _is_leftover(data):
                self.client.lrem(waiting, 1, message_id)
                self.client.hdel(messages, message_id)


async def send_from_loop(
    client: redis.asyncio.Redis, queue: str, actor: str, *args: object
) -> None:
    """Do as `Broker.send`, whose blocking client would need a thread."""
    await client.eval(*_enqueuing(dramatiq.Message(queue, actor, args, {}, {})))


async def probe_from_loop(client: redis.asyncio.Redis, channel: str, size: int) -> None:
    """Raise unless Redis would take `size` bytes. The channel then gets an empty message."""
    await client.eval(_PROBE, 1, _NOTHING, channel, bytes(size))


class _BlockingConsumer(dramatiq.Consumer):
    def __init__(self, broker: Broker, queue: str, prefetch: int, _timeout: int) -> None:
        self._broker = broker
        self._keys = _keys_of(queue)
        self._prefetch = prefetch
        self._fetched: deque[dramatiq.MessageProxy] = deque()
        self._unfinished = 0
        self._room = threading.Condition()
        self._trouble = Trouble("queue unavailable", queue=queue)

    def __next__(self) -> dramatiq.MessageProxy | None:
        if not self._fetched:
            try:
                with self._trouble.logged():
                    self._fetch()
            except redis.RedisError:
                time.sleep(BLOCK_SECONDS)
        return self._fetched.popleft() if self._fetched else None

    def ack(self, message: dramatiq.MessageProxy) -> None:
        with self._room:
            self._unfinished -= 1
            self._room.notify()

    def nack(self, message: dramatiq.MessageProxy) -> None:
        self.ack(message)

    def requeue(self, messages: Iterable[dramatiq.MessageProxy]) -> None:
        with suppress(redis.RedisError):
            for message in messages:
                self._broker.enqueue(message)

    def close(self) -> None:
        self.requeue(self._fetched)
        self._fetched.clear()

    def _fetch(self) -> None:
        # Dramatiq prefetches two messages a thread. While each thread has one, more can wait.
        with self._room:
            self._room.wait_for(lambda: self._unfinished <= self._prefetch // 2, BLOCK_SECONDS)
        room = self._prefetch - self._unfinished
        if room <= 0:
            return
        client, waiting = self._broker.client, self._keys[0]
        taken = [data for data in client.eval(_TAKE, 2, *self._keys, room) if data]
        self._fetched.extend(dramatiq.MessageProxy(dramatiq.Message.decode(each)) for each in taken)
        with self._room:
            self._unfinished += len(taken)
        if not taken:
            # Returns as soon as the list has an entry, and leaves the entry there.
            client.blmove(waiting, waiting, BLOCK_SECONDS, "LEFT", "LEFT")  # type: ignore[arg-type]


def _enqueuing(message: dramatiq.Message[None]) -> tuple[Any, ...]:
    entry = str(uuid4())
    data = message.copy(options={"redis_message_id": entry}).encode()
    return _ENQUEUE, 2, *_keys_of(message.queue_name), entry, data


def _is_leftover(data: object) -> bool:
    if not isinstance(data, bytes):
        return False
    age = time.time() * 1000 - dramatiq.Message.decode(data).message_timestamp
    return age > _LEFTOVER_MILLISECONDS


def _keys_of(queue: str) -> tuple[str, str]:
    """The list of ids that wait, and the hash of their messages."""
    return f"{NAMESPACE}:{queue}", f"{NAMESPACE}:{queue}.msgs"
