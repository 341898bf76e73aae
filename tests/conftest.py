"""Fixtures for tests on real servers and real processes.

Ordinary API tests share one `stack` and keep apart by each having a new `investor`.
A test that breaks something, or needs other settings, builds its own with `new_stack`.
"""

import os
from contextlib import ExitStack

import pytest

from manage.local.broker import EmbeddedBroker
from manage.local.postgres import Postgres
from manage.local.redis import Redis
from tests.support.factory import Factory, running
from tests.support.kafka import ApacheKafka
from tests.support.programs import CACHE

STACKS = pytest.StashKey[list]()


def pytest_configure():
    # As the Makefile does, so that a bare `pytest` finds the same programs.
    os.environ["PATH"] = os.pathsep.join([str(CACHE / "bin"), os.environ["PATH"]])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Show the end of each process's log under a failed test."""
    report = yield
    if report.failed:
        shared = getattr(item, "funcargs", {}).get("stack")
        for stack in item.stash.get(STACKS, []) or filter(None, [shared]):
            for process in stack.processes.values():
                tail = "\n".join(process.output().splitlines()[-10:])
                report.sections.append((str(process.log), tail))
    return report


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    folder = tmp_path_factory.mktemp("postgres")
    with running(Postgres(folder / "server", folder / "postgres.log")) as server:
        yield server


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    """A Redis for tests that run no process. Each stack has its own, `stack.redis`."""
    folder = tmp_path_factory.mktemp("redis")
    with running(Redis(folder, folder / "redis.log")) as server:
        yield server


@pytest.fixture(scope="session")
def shared_kafka(tmp_path_factory):
    with running(ApacheKafka(tmp_path_factory.mktemp("kafka"))) as server:
        yield server


@pytest.fixture
def apache_kafka(shared_kafka):
    """Apache Kafka with no topics or groups, for one stack. Mark the test `kafka` or `faults`."""
    shared_kafka.reset()
    return shared_kafka


@pytest.fixture
def embedded_broker():
    broker = EmbeddedBroker()
    yield broker
    broker.stop()


@pytest.fixture(params=["embedded_broker", pytest.param("apache_kafka", marks=pytest.mark.kafka)])
def broker(request):
    """Runs the test on each broker: `new_stack(broker=broker)`. List it before `new_stack`."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def factory(postgres, tmp_path_factory):
    """For a stack that a whole module shares: `with factory.stack(...) as stack`."""
    return Factory(postgres, tmp_path_factory.mktemp)


@pytest.fixture
def database_url(factory, postgres):
    """A migrated database of the test's own."""
    with factory.database() as name:
        yield postgres.url(name)


@pytest.fixture
def new_stack(factory, request):
    """Builds stacks that end with the test. It takes the arguments of `Factory.stack`."""
    with ExitStack() as cleanup:

        def build(*arguments, **options):
            stack = cleanup.enter_context(factory.stack(*arguments, **options))
            request.node.stash.setdefault(STACKS, []).append(stack)
            return stack

        yield build


@pytest.fixture(scope="session")
def stack(factory):
    """Every process, shared by the whole run. Break nothing here."""
    with factory.stack() as shared:
        yield shared


@pytest.fixture
def investor(stack):
    return stack.new_investor()


@pytest.fixture
def crm(stack):
    return stack.crm()


@pytest.fixture
def reviewer(stack):
    return stack.staff("reviewer")


@pytest.fixture
def care(stack):
    return stack.staff("care")


@pytest.fixture
def ops(stack):
    return stack.staff("ops")
