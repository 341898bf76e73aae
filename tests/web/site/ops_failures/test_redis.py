"""Redis is away, refuses us, or forgets."""

from contextlib import contextmanager
from functools import partial

import pytest

from manage.local.system import HOST, free_port
from tests.support.commands import paused, stopped
from tests.support.on_call import row, settings

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def stack(factory):
    with factory.live(env=settings()) as stack:
        yield stack


@contextmanager
def ordered(order, undoing, stack, server):
    with stack[server].connect() as client:
        client.execute_command(*order.format(nobody=f"{HOST} {free_port()}").split())
    try:
        yield
    finally:
        with stack[server].connect() as client:
            client.execute_command(*undoing.split())


REFUSALS = {
    "full": partial(ordered, "CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0"),
    "demoted": partial(ordered, "REPLICAOF {nobody}", "REPLICAOF NO ONE"),
    "acl": partial(ordered, "ACL SETUSER default resetchannels", "ACL SETUSER default allchannels"),
}


def goes_on_without_redis(stack, incident, away):
    with away(stack, "redis"):
        incident.clients.get(query=200, write=202, snapshot=200)
        incident.shows("warn", DependencyDown="Redis is down")

    incident.recovers()
    assert not incident.clients.failures()


@row("Redis is down or hung")
@pytest.mark.parametrize("away", [stopped, paused], ids=["down", "hung"])
def test_without_redis_it_is_amber(stack, incident, away):
    goes_on_without_redis(stack, incident, away)


@row("Redis is full, is demoted to a replica, or its ACL refuses us")
@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_redis_that_refuses_is_amber(stack, incident, refusal):
    goes_on_without_redis(stack, incident, REFUSALS[refusal])


@row("Redis loses its data")
def test_lost_data_is_no_problem(stack, incident):
    with stack.redis.connect() as client:
        client.flushall()
    incident.stays_green()

    incident.recovers()
    assert not incident.clients.failures()
