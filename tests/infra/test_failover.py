"""With several hosts in the address, every process follows the primary by itself."""

import pytest

from manage.local.service import PROCESSES
from tests.support import faults
from tests.support.clients import succeeded
from tests.support.commands import children, create, first_deliveries, outcome
from tests.support.problems import refused
from tests.support.replica import configure, replicated
from tests.support.restores import await_ready, fault_of
from tests.support.waiting import eventually

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def stack(factory):
    with factory.live([], private_postgres=True) as stack:
        yield stack


@pytest.fixture(scope="module", autouse=True)
def pair(stack):
    with replicated(stack, synchronous=True) as pair:
        stack.start(*PROCESSES)
        yield pair


def assert_all_works(stack, investor):
    """What was answered before is there once, and each kind of process does its part."""
    await_ready(stack)
    person = eventually(lambda: succeeded(create(investor, "Вторая", key="second")))
    eventually(lambda: succeeded(create(investor, "Первая", key="first")))
    assert eventually(lambda: children(investor)) == ["Первая", "Вторая"]
    eventually(lambda: first_deliveries(stack, person.get("id")) == [1])
    assert stack.new_investor().profile()["status"] == "Active"
    assert not stack.sql("SELECT 1 FROM dead_letter")
    assert fault_of(stack) is None


@pytest.mark.parametrize("fault", [faults.pause, faults.kill], ids=["silent", "dead"])
def test_the_service_moves_to_a_promoted_replica(stack, pair, investor, fault):
    assert outcome(stack, investor, create(investor, "Первая", key="first"))[0] == 201

    fault(pair.primary)
    try:
        pair.promote()

        assert_all_works(stack, investor)
    finally:
        faults.kill(pair.replica)
        pair.rejoin()


def test_a_primary_that_turns_read_only_is_not_ready_and_is_left_by_readers_too(
    stack, pair, investor
):
    assert outcome(stack, investor, create(investor, "Первая", key="first"))[0] == 201

    configure(pair.primary, "default_transaction_read_only", "on")

    ready = stack.anonymous().get("/health/ready")
    assert (ready.status_code, ready.json()["checks"]["postgres"]) == (503, "unavailable")
    refused(investor.get("/me"), 503, "DATABASE_UNAVAILABLE")

    pair.promote()

    assert_all_works(stack, investor)
    assert [children(investor) for _ in range(30)] == [["Первая", "Вторая"]] * 30
