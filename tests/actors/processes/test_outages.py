"""A server that is dead or frozen stops no process, and its return needs no operator."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from manage.local.identity import user_upserted
from manage.local.service import PROCESSES
from tests.support.clients import succeeded
from tests.support.commands import (
    ASYNC,
    WAIT_AT_GATE,
    at_once,
    await_relay,
    children,
    closed_gate,
    create,
    first_deliveries,
    logged,
    on_write,
    outcome,
    paused,
    refusal,
    stopped,
)
from tests.support.waiting import eventually

pytestmark = pytest.mark.live

DEAD_OR_FROZEN = pytest.mark.parametrize("away", [stopped, paused], ids=["dead", "frozen"])
SHORT_WAIT = {"PIN_COMMAND_WAIT": "1"}


@pytest.fixture(scope="module")
def stack(factory):
    with factory.live(env=SHORT_WAIT, private_postgres=True) as stack:
        yield stack


def written(stack, user, response):
    status, body = outcome(stack, user, response)
    assert status in (200, 201), body
    return body


def use_everything(stack, user):
    """Write, query and take a snapshot. Returns the id of a person with one event."""
    person = written(stack, user, create(user))
    template = {"name": "Основной", "personId": person["id"], "documentIds": []}
    template_id = written(stack, user, user.post("/requisite-templates", template))["id"]
    assert children(user) == ["Проба"]
    snapshot = succeeded(stack.crm().snapshot(user.id, template_id))
    assert snapshot["person"]["id"] == person["id"]
    return person["id"]


def assert_recovered(stack):
    user = stack.new_investor()
    person = eventually(lambda: succeeded(create(user, key="k")))
    # Only a worker's reply makes a first sending anything but 202.
    eventually(lambda: user.patch("/me/settings", {"locale": "en"}).status_code == 200)
    eventually(lambda: first_deliveries(stack, person["id"]) == [1])
    assert [name for name in PROCESSES if not stack[name].is_running] == []


def ask_all_to_stop(stack):
    for name in PROCESSES:
        stack[name].ask_to_stop()


def assert_all_stop_cleanly(stack):
    for name in PROCESSES:
        stack[name].wait_stopped()
    assert {name: stack[name].exit_code for name in PROCESSES} == dict.fromkeys(PROCESSES, 0)
    assert [name for name in PROCESSES if not logged(stack[name], "stopped")] == []


@DEAD_OR_FROZEN
@pytest.mark.parametrize("part", ["redis", "worker"])
def test_without_redis_or_workers_everything_works_through_parking(stack, away, part):
    with away(stack, part):
        user = stack.new_investor()
        assert user.patch("/me/settings", {"locale": "en"}).status_code == 202
        person_id = use_everything(stack, user)
        eventually(lambda: first_deliveries(stack, person_id) == [1])

    assert_recovered(stack)
    assert children(user) == ["Проба"]


@DEAD_OR_FROZEN
def test_without_postgres_callers_get_503_and_identity_waits(stack, investor, away):
    newcomer = stack.user()
    with away(stack, "postgres"):
        stack.publish(user_upserted(newcomer.id))
        calls = [partial(investor.get, "/me"), partial(create, investor, key="k")]
        answers = at_once(calls * 10)
        assert {answer.status_code for answer in answers} == {503}
        assert all("Retry-After" in answer.headers for answer in answers)
        assert stack.anonymous().get("/health/live").status_code == 200

    assert eventually(newcomer.profile)["status"] == "Active"
    assert_recovered(stack)
    assert outcome(stack, investor, create(investor, key="k"))[0] == 201
    assert children(investor) == ["Проба"]
    assert not stack.sql("SELECT 1 FROM dead_letter")


def test_a_restart_of_postgres_under_traffic_loses_and_doubles_nothing(stack):
    users = [stack.new_investor() for _ in range(4)]
    names = ["А" + "а" * length for length in range(15)]

    def write_all(user):
        for key, name in enumerate(names):
            eventually(lambda: succeeded(create(user, name, key=f"k{key}")))  # noqa: B023

    with ThreadPoolExecutor(len(users)) as pool:
        traffic = [pool.submit(write_all, user) for user in users]
        eventually(lambda: children(users[0]))
        stack.kill("postgres")
        stack.start("postgres")
        for each in traffic:
            each.result()
    burst = at_once([partial(user.patch, "/me/settings", {"locale": "en"}) for user in users] * 20)

    assert {answer.status_code for answer in burst} <= {200, 202, 503}
    assert [children(user) for user in users] == [names] * 4
    assert_recovered(stack)


def test_an_attempt_cut_short_by_a_restart_of_postgres_is_not_counted(stack, investor):
    with stopped(stack, "worker"), on_write(stack, investor, WAIT_AT_GATE) as runs:
        with closed_gate(stack):
            accepted = create(investor, headers=ASYNC)
            eventually(runs)
            stack.stop("postgres")
        stack.start("postgres")

        assert outcome(stack, investor, accepted)[0] == 201
    command_id = accepted.json()["commandId"]
    assert stack.sql("SELECT attempts FROM command WHERE id = %s", command_id) == [(1,)]


def test_without_keys_parked_commands_and_identity_events_wait(live_stack):
    stack = live_stack(["web", "identity", "clock"], env={"PIN_KEYS_CACHE_SECONDS": "3"})
    user, newcomer = stack.new_investor(), stack.user()
    keyring = stack.folder / "keyring.json"
    # Each cache ends at a time of its own, so these two start with none.
    with stopped(stack, "clock", "identity"):
        accepted = create(user, headers=ASYNC)
        hidden = keyring.rename(stack.folder / "hidden")
    eventually(lambda: user.get("/me").status_code == 503)
    assert refusal(create(user)) == (503, "PROFILE_CRYPTO_UNAVAILABLE")
    stack.publish(user_upserted(newcomer.id))
    for name in "identity", "clock":
        eventually(partial(logged, stack[name], "paused by an outage"))

    hidden.rename(keyring)

    assert eventually(newcomer.profile)["status"] == "Active"
    assert outcome(stack, user, accepted)[0] == 201
    assert stack.sql("SELECT attempts FROM command") == [(1,)]


def test_sigterm_lets_a_command_in_flight_finish(stack, investor):
    with on_write(stack, investor, WAIT_AT_GATE) as runs, ThreadPoolExecutor(1) as pool:
        with closed_gate(stack):
            sending = pool.submit(create, investor)
            eventually(runs)
            ask_all_to_stop(stack)
        assert sending.result().status_code in (201, 202)
        assert_all_stop_cleanly(stack)
    made = "SELECT count(*) FROM person WHERE owner_id = %s AND relation = 'Child'"
    assert stack.sql(made, investor.id) == [(1,)]
    stack.start(*PROCESSES)


@DEAD_OR_FROZEN
def test_processes_stop_and_start_while_postgres_and_redis_are_away(stack, investor, away):
    with away(stack, "postgres", "redis"):
        assert create(investor).status_code == 503
        ask_all_to_stop(stack)
        assert_all_stop_cleanly(stack)
        stack.start(*PROCESSES)
        assert investor.get("/me").status_code == 503

    assert_recovered(stack)


@pytest.mark.kafka
@DEAD_OR_FROZEN
def test_without_kafka_self_service_works_and_events_follow_later(apache_kafka, live_stack, away):
    stack = live_stack(broker=apache_kafka)
    user = stack.new_investor()
    with away(stack, "kafka"):
        person_id = use_everything(stack, user)
        for name in "Вторая", "Третья":
            succeeded(user.patch(f"/persons/{person_id}", {"firstName": name}))
        assert succeeded(stack.anonymous().get("/health/ready"))["status"] == "degraded"
        eventually(lambda: logged(stack["relay"], "kafka error"))

    await_relay(stack)
    assert first_deliveries(stack, person_id) == [1, 2, 3]
    assert_recovered(stack)
    assert not logged(stack["relay"], "event refused")

    stack.new_investor()
    with away(stack, "kafka"):
        create(user)
        ask_all_to_stop(stack)
        assert_all_stop_cleanly(stack)
