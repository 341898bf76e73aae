"""Erasure and the commands that have not run yet."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from contracts.kit.command import Lane
from infra.queue import NAMESPACE
from tests.support.commands import ASYNC, children, create, outcome, state, stopped
from tests.support.full_account import new_mark
from tests.support.problems import refused
from tests.support.subjects import erase, planned, recoverable
from tests.support.waiting import eventually

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def stack(factory):
    """With no clock, a command waits for as long as the worker is stopped."""
    with factory.live(["web", "worker", "identity"], env={"PIN_COMMAND_WAIT": "60"}) as own:
        yield own


def queued(stack):
    with stack.redis.connect() as redis:
        return redis.llen(f"{NAMESPACE}:{Lane.COMMANDS}")


def test_neither_a_parked_command_nor_one_in_redis_outlives_the_account(stack, investor):
    parked, sent = new_mark(), new_mark()
    with ThreadPoolExecutor() as pool, stopped(stack, "worker"):
        accepted = create(investor, parked, key="first", headers=ASYNC)
        waiting = pool.submit(create, investor, sent)
        eventually(lambda: queued(stack) == 2)
        assert recoverable(stack, [parked])
        assert planned(erase(stack, investor.id).stdout)["parked commands"] == 1
        assert not recoverable(stack, [parked])

    refused(waiting.result(), 410, "ERASED")
    refused(investor.at("").get(accepted.headers["Location"]), 410, "ERASED")
    refused(create(investor, parked, key="first"), 410, "ERASED")
    eventually(lambda: not queued(stack))
    assert stack.sql("SELECT DISTINCT status FROM command WHERE owner_id = %s", investor.id) == [
        ("Failed",)
    ]
    assert stack.sql("SELECT details FROM person WHERE owner_id = %s", investor.id) == [(None,)]
    assert not recoverable(stack, [parked, sent])


def test_an_erased_persons_commands_fail_and_the_others_run_in_order(stack, investor):
    spouse_id = investor.add_person()["id"]
    template = investor.add_template(spouse_id)
    marks = name, address, sent = new_mark(), new_mark(), new_mark()
    person, contacts = f"/persons/{spouse_id}", {"contacts": {"address": address}}
    with ThreadPoolExecutor() as pool, stopped(stack, "worker"):
        first = create(investor, "Первый", headers=ASYNC)
        hers = [
            investor.patch(person, {"lastName": name}, headers=ASYNC),
            investor.patch(f"/requisite-templates/{template['id']}", contacts, headers=ASYNC),
        ]
        second = create(investor, "Второй", headers=ASYNC)
        waiting = pool.submit(investor.patch, person, {"lastName": sent})
        eventually(lambda: queued(stack) == 5)
        erase(stack, investor.id, "--person", spouse_id)
        assert not recoverable(stack, marks)
        assert [state(investor, each)["status"] for each in (first, *hers, second)] == [
            *("Pending", "Failed", "Failed", "Pending")
        ]

    refused(waiting.result(), 404, "RECORD_NOT_FOUND")
    assert [outcome(stack, investor, each)[0] for each in (first, *hers, second)] == [
        201,
        410,
        410,
        201,
    ]
    assert children(investor) == ["Первый", "Второй"]
    assert not recoverable(stack, marks)
