"""Clients that leave in the middle of a write."""

import json
import random
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from tests.support.commands import (
    children,
    children_announced,
    create,
)
from tests.support.waiting import eventually

pytestmark = pytest.mark.live


def hang_up(user, key, chance):
    """Send a creation, or a part of one, and close the socket without reading."""
    body = json.dumps({"relation": "Child", "firstName": "Проба"})
    request = (
        f"POST {user.base}/persons HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {user.token}\r\n"
        f"Idempotency-Key: {key}\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(body)}\r\n\r\n{body}"
    ).encode()
    address = urlsplit(user.url)
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall(
            request[: -chance.randrange(1, 90)] if chance.random() < 0.2 else request
        )
        time.sleep(chance.random() * 0.02)


def test_creations_cut_off_at_random_moments_exist_once_after_a_retry(stack):
    def cut_and_retry(seed):
        user, chance = stack.new_investor(), random.Random(seed)
        for key in map(str, range(19)):
            hang_up(user, key, chance)
            assert create(user, key=key).status_code == 201
        return len(children(user)), children_announced(stack, user)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(cut_and_retry, range(11))) == [(19, 19)] * 11
    connections = "SELECT pid, xact_start FROM pg_stat_activity WHERE datname = current_database()"
    left_open = set(stack.sql(f"{connections} AND state = 'idle in transaction'"))
    eventually(lambda: left_open.isdisjoint(stack.sql(connections)))
    # PostgreSQL ends a forgotten transaction too, but together with its connection.
    assert dict(left_open).keys() <= dict(stack.sql(connections)).keys()
