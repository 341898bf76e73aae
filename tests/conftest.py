"""Fixtures. docs/development.md says which kind of stack a test should take.

The tests of a file share one stepped `stack`, and keep apart by each having a new `investor`.
A test that needs the database to itself, or other settings, builds its own with `new_stack`.
A test of real processes builds one with `live_stack`, and is marked `live`.
"""

import gc
import os
from contextlib import ExitStack, nullcontext

import pytest

from manage.local import system
from manage.local.broker import EmbeddedBroker
from manage.local.redis import Redis
from tests.support.clock import elapsing
from tests.support.factory import Factory, QuickPostgres, running
from tests.support.kafka import ApacheKafka
from tests.support.programs import CACHE
from tests.support.s3 import s3_server
from tests.support.scans import remembered_drawings
from tests.support.waiting import no_sleeping, no_waiting, require_live

STACKS = pytest.StashKey[list]()
# Below those that `pin-profile dev` picks from.
PORTS = range(10000, system.PORTS.start)


def pytest_configure():
    # As the Makefile does, so that a bare `pytest` finds the same programs.
    os.environ["PATH"] = os.pathsep.join([str(CACHE / "bin"), os.environ["PATH"]])
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"  # no test asks a cloud for credentials
    # A port looks free until its server starts, so each worker has its own.
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    share = len(PORTS) // int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
    system.PORTS = PORTS[worker * share :][:share]


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """Workers take whole files. Live tests mostly wait, so three workers share a core."""
    if len(config.args) == 1 and ".py" in config.args[0]:
        return 0
    return min(3 * os.cpu_count(), 8)


def pytest_collection_modifyitems(items):
    """Files with live tests are the slow ones, so they start first."""
    slow = {item.path for item in items if is_live(item)}
    items.sort(key=lambda item: item.path not in slow)


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks every library that any test imports


def is_live(item):
    return any(map(item.get_closest_marker, ("live", "kafka", "faults", "install")))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    with nullcontext() if is_live(item) else no_waiting():
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    with nullcontext() if is_live(item) else no_sleeping():
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Show the end of each log under a failed test."""
    report = yield
    if report.failed:
        fixtures = getattr(item, "funcargs", {})
        shared = getattr(fixtures.get("store"), "stack", fixtures.get("stack"))
        for stack in item.stash.get(STACKS, []) or filter(None, [shared]):
            logs = {
                str(each.log): each.output() for each in getattr(stack, "processes", {}).values()
            }
            for name, text in (logs or {"log": stack.logs()}).items():
                report.sections.append((name, "\n".join(text.splitlines()[-10:])))
    return report


@pytest.fixture(scope="session", autouse=True)
def skippable_time():
    with elapsing():
        yield


@pytest.fixture(scope="session", autouse=True)
def specimens_drawn_once():
    with remembered_drawings():
        yield


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    folder = tmp_path_factory.mktemp("postgres")
    with running(QuickPostgres(folder / "server", folder / "postgres.log")) as server:
        yield server


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    """A Redis for tests that run no process. Each live stack has its own, `stack.redis`."""
    require_live("Redis")
    folder = tmp_path_factory.mktemp("redis")
    with running(Redis(folder, folder / "redis.log")) as server:
        yield server


@pytest.fixture(scope="session")
def weed():
    """It may take 15 s to start, and objects are named by ids, so all tests share one."""
    with s3_server() as server:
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
    """Runs the test on each broker: `live_stack(broker=broker)`. List it before `live_stack`."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def factory(postgres, tmp_path_factory):
    """For a stack that a whole file shares: `with factory.stepped(...) as stack`, or `live`."""
    return Factory(postgres, tmp_path_factory.mktemp)


@pytest.fixture
def database_url(factory, postgres):
    """A migrated database of the test's own."""
    with factory.database() as name:
        yield postgres.url(name)


def _builder(open_stack, request):
    with ExitStack() as cleanup:

        def build(*arguments, **options):
            stack = cleanup.enter_context(open_stack(*arguments, **options))
            request.node.stash.setdefault(STACKS, []).append(stack)
            return stack

        yield build


@pytest.fixture
def new_stack(factory, request):
    """Builds stepped stacks that end with the test. It takes the arguments of `Factory.stepped`."""
    yield from _builder(factory.stepped, request)


@pytest.fixture
def live_stack(factory, request):
    """The same for `Factory.live`."""
    yield from _builder(factory.live, request)


@pytest.fixture(scope="module")
def stack(factory):
    with factory.stepped() as shared:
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
def admin(stack):
    return stack.staff("admin")


@pytest.fixture
def ops(stack):
    return stack.staff("ops")
