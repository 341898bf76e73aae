"""Our own processes die, hang or are stopped."""

import pytest

from manage.local.service import PROCESSES
from tests.support.commands import paused, stopped
from tests.support.on_call import age, row, settings
from tests.support.traffic import LOST

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def stack(factory):
    with factory.live([*PROCESSES, "worker-2"], env=settings(PIN_MAX_PARKED=5)) as stack:
        yield stack


@row("`web` dies or hangs")
def test_a_dead_web_is_red(stack, incident):
    stack.kill("web")
    incident.clients.get(query=LOST, write=LOST, snapshot=LOST)
    incident.shows("bad", ServiceSilent="does not answer")

    stack.start("web")
    incident.recovers()


@row("`web` dies or hangs")
def test_a_hung_web_is_red(stack, incident):
    incident.may_show("DependencyDown")  # it wakes to find its connections timed out
    with paused(stack, "web"):
        incident.shows("bad", ServiceSilent="does not answer")

    incident.recovers()


@row("A `worker` dies or hangs")
def test_one_hung_worker_of_two_is_amber(stack, incident):
    with paused(stack, "worker-2"):
        incident.shows("warn", ProcessSilent="worker")

    incident.recovers()
    assert not incident.clients.failures()


@row("Every `worker` is down")
def test_no_worker_is_red_though_writes_go_on(stack, incident):
    with stopped(stack, "worker", "worker-2"):
        incident.clients.get(query=200, write=202, snapshot=200)
        stack.sql("UPDATE job SET due_at = now() - interval '2 minutes' WHERE name = 'prune'")
        incident.shows("bad", ProcessMissing="go on through the clock", JobOverdue="prune")

    incident.recovers()


@row("Every `clock` is down")
def test_no_clock_is_red_though_writes_work(stack, incident):
    with stopped(stack, "clock"):
        incident.clients.get(query=200, write=200, snapshot=200)
        incident.shows("bad", ProcessMissing="clock")

    incident.recovers()


@row("Every `worker` and `clock` is down")
def test_with_neither_it_says_that_writes_are_not_applied(stack, incident):
    with stopped(stack, "worker", "worker-2", "clock"):
        incident.clients.get(query=200, write=429)
        age(stack, "command", "status = 'Pending'")
        incident.shows(
            "bad", ProcessMissing="Writes are not being applied", CommandsParked="not run"
        )

    incident.recovers()


@row("`relay` dies or hangs")
def test_a_dead_relay_is_red(stack, incident):
    stack.kill("relay")
    stack.new_investor()
    age(stack, "outbox", "published_at IS NULL")
    incident.shows("bad", ProcessMissing="relay", OutboxStuck="stuck")

    stack.start("relay")
    incident.recovers()


@row("`identity` dies or hangs")
def test_a_hung_identity_is_red(stack, incident):
    with paused(stack, "identity"):
        incident.shows("bad", ProcessMissing="identity")

    incident.recovers()


@row("A process gets SIGTERM")
def test_a_worker_that_stops_in_good_order_is_no_problem(stack, incident):
    with stopped(stack, "worker-2"):
        incident.stays_green()

    incident.recovers()
    assert not incident.clients.failures()
