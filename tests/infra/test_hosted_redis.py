"""The service on a Redis as a host runs it: behind an alias, and with the manual's ACL user."""

import re
from contextlib import contextmanager
from functools import partial

import pytest

from manage.local.redis import Redis
from manage.local.system import HOST, free_port
from tests.support.alias import Alias
from tests.support.commands import ASYNC, at_once, children, create, logged, outcome, stopped
from tests.support.factory import running
from tests.support.monitoring import values
from tests.support.programs import ROOT
from tests.support.waiting import eventually

pytestmark = pytest.mark.live

MANUAL = (ROOT / "docs/deployment.md").read_text()
(ACL,) = re.findall(r"^ACL SETUSER .*", MANUAL, re.MULTILINE)
UP, DOWN = ("ok", [1], [1]), ("unavailable", [0], [0])
PARKING = "replies unavailable; commands will be parked"


@pytest.fixture(scope="module")
def alias():
    with Alias(None) as own:
        yield own


@pytest.fixture(scope="module")
def stack(factory, alias):
    url = f"redis://pin-profile:PASSWORD@{HOST}:{alias.port}"
    with factory.live([], env={"REDIS_URL": url}) as own:
        alias.target = own.redis.port
        order(own.redis, ACL)
        own.start("web", "worker", "identity", "clock")
        yield own


@pytest.fixture(autouse=True)
def up_at_first(stack):
    await_reading(stack, UP)


def order(server, line):
    with server.connect() as client:
        return client.execute_command(*line.split())


@contextmanager
def ordered(server, line, undoing):
    order(server, line)
    try:
        yield
    finally:
        order(server, undoing)


def our_connections(server):
    with server.connect() as client:
        return [each for each in client.client_list() if each["user"] == "pin-profile"]


def reading(stack):
    ready = stack.anonymous().get("/health/ready").json()["checks"]["redis"]
    gauge = partial(values, metric="pin_dependency_up", dependency="redis")
    return ready, gauge(stack["web"]), gauge(stack["clock"])


def await_reading(stack, expected):
    eventually(lambda: reading(stack) == expected)


def assert_a_job_runs(stack):
    runs = partial(logged, stack["worker"], "job ran", job="prune")
    before = len(runs())
    stack.sql("UPDATE job SET due_at = now() WHERE name = 'prune'")
    eventually(lambda: len(runs()) > before)


def assert_written_by_the_clock(stack, investor):
    accepted = create(investor, "Отложенная")
    assert accepted.status_code == 202
    assert outcome(stack, investor, accepted)[0] == 201


def test_the_manuals_user_is_denied_nothing_that_the_service_asks(stack, investor):
    assert create(investor).status_code == 201
    assert_a_job_runs(stack)

    with stack.redis.connect() as client:
        assert client.keys(f"pin-profile:rate:*{investor.id}*")
        assert client.acl_log() == []


def test_a_crowd_of_writes_takes_no_more_connections_than_the_manual_says(stack):
    investors = [stack.new_investor() for _ in range(6)]
    stated = re.findall(r"^\| `(?:web|worker|clock)` \| (\d+) \|$", MANUAL, re.MULTILINE)

    answers = at_once([partial(create, investor) for investor in investors * 10])

    assert {answer.status_code for answer in answers} == {201}
    assert len(our_connections(stack.redis)) <= sum(map(int, stated)) < 20


def test_a_user_without_channels_is_told_so_and_writes_go_on(stack, investor):
    with ordered(stack.redis, "ACL SETUSER pin-profile resetchannels", ACL):
        await_reading(stack, DOWN)

        eventually(lambda: logged(stack["web"], PARKING, cause="Redis's ACL denies our channels"))
        assert logged(stack["clock"], "queue unavailable", cause="Redis's ACL denies our channels")
        assert_written_by_the_clock(stack, investor)


def test_a_redis_that_large_commands_have_filled_reads_as_down_until_it_drains(stack, investor):
    document = investor.add_document(investor.self_id, "Custom", title="Большой")
    documents = f"/persons/{investor.self_id}/documents"
    path = f"{documents}/{document['id']}"
    extra = {f"Поле {number}": "Z" * 1000 for number in range(20)}
    room = order(stack.redis, "INFO memory")["used_memory"] + 2_000_000

    with ordered(stack.redis, f"CONFIG SET maxmemory {room}", "CONFIG SET maxmemory 0"):
        with stopped(stack, "worker"):
            for edit in range(1, 200):
                fields = {"title": f"Правка {edit}", "extra": extra}
                accepted = investor.patch(path, {"fields": fields}, headers=ASYNC)
                assert outcome(stack, investor, accepted)[0] == 200
                if logged(stack["web"], PARKING, cause="Redis is full") and reading(stack) == DOWN:
                    break
            else:
                pytest.fail("Redis never read as down")
            assert_written_by_the_clock(stack, investor)

        await_reading(stack, UP)
        assert create(investor).status_code == 201
    (stored,) = investor.get(documents).json()["items"]
    assert stored["personVersion"] == document["personVersion"] + edit


def test_after_a_failover_every_process_finds_the_new_primary(stack, investor, alias, tmp_path):
    assert create(investor, "Прежняя").status_code == 201

    with running(Redis(tmp_path, tmp_path / "log")) as promoted:
        order(promoted, ACL)
        # It follows nobody who answers, so what is published at the new primary does not reach it.
        with ordered(stack.redis, f"REPLICAOF {HOST} {free_port()}", "REPLICAOF NO ONE"):
            await_reading(stack, DOWN)
            assert logged(stack["web"], PARKING, cause="Redis is a replica")
            assert_written_by_the_clock(stack, investor)

            alias.target = promoted.port

            await_reading(stack, UP)
            assert create(investor, "Новая").status_code == 201
            assert_a_job_runs(stack)
        alias.target = stack.redis.port
    assert children(investor) == ["Прежняя", "Отложенная", "Новая"]
