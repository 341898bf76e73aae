"""Every process and server runs, and some work is not done."""

from contextlib import ExitStack
from functools import partial

import pytest

from tests.support.clients import succeeded
from tests.support.commands import (
    ASYNC,
    CRASH,
    account_locked,
    at_once,
    create,
    on_write,
    outcome,
    stopped,
    trigger,
)
from tests.support.files import endless_pdf
from tests.support.on_call import age, row, settings
from tests.support.ops import OPS, dead_letter
from tests.support.scans import Slot, stage_scan
from tests.support.traffic import Patient
from tests.support.waiting import eventually
from tests.support.wire import LIVE, connect

pytestmark = pytest.mark.live

IN_FLIGHT = 4


@pytest.fixture(scope="module")
def stack(factory):
    with factory.live(env=settings(PIN_MAX_IN_FLIGHT=IN_FLIGHT)) as stack:
        yield stack


@row("A process hangs inside a transaction")
def test_an_account_whose_lock_is_held_is_red(stack, incident):
    with account_locked(stack, incident.user):
        incident.clients.get(query=200, write=202, snapshot=503)
        incident.shows("bad", ServerErrors="getRequisiteSnapshot")

    incident.recovers()


@row("A parked command crashes, or its process dies")
def test_a_parked_command_that_fails_is_amber(stack, incident, investor):
    with on_write(stack, investor, CRASH):
        assert outcome(stack, investor, create(investor, headers=ASYNC))[0] == 500
    incident.shows("warn", SetAside="command", ActorFailing="createPerson")

    incident.recovers()


@row("An identity event cannot be applied")
def test_a_dead_letter_is_amber_until_it_is_replayed(stack, incident):
    dead_letter(stack)
    incident.may_show("ActorFailing")
    incident.shows("warn", DeadLetters="1 dead letter")

    incident.tab.remedy("DeadLetters", "Replay")
    incident.recovers()


@row("Kafka refuses the consumer, or it meets a fatal error")
def test_a_consumer_that_cannot_read_is_red(stack, incident):
    incident.may_show("ProcessMissing")
    with stopped(stack, "identity"):
        stack.env["KAFKA_PREFIX"] = "missing."
        stack.launch("identity")
        del stack.env["KAFKA_PREFIX"]
        incident.shows("bad", IdentityStopped="cannot be read", DependencyDown="Kafka")
        stack.stop("identity")

    incident.recovers()


@row("A process dies while it draws a scan")
def test_a_scan_that_waits_long_to_be_drawn_is_amber(stack, incident, investor, ops):
    slot = Slot(Patient(stack, investor))
    accepted = investor.post(
        slot.path, {"fileId": stage_scan(*slot.address, endless_pdf())["fileId"]}
    )
    eventually(lambda: stack.sql("SELECT 1 FROM command WHERE is_aside AND status = 'Pending'"))
    incident.may_show("ProcessMissing")
    stack.kill("worker")
    stack.start("worker")

    age(stack, "command", "is_aside")
    incident.shows("warn", ScansWaiting="1 scan")

    succeeded(ops.post(f"{OPS}/commands/cancel", {"ids": [accepted.json()["commandId"]]}))
    incident.recovers()


@row("Connections stay silent, or stop reading")
def test_silent_connections_are_no_problem(stack, incident):
    with ExitStack() as opened:
        silent = [opened.enter_context(connect(stack.url)) for _ in range(100)]
        for each in silent[::2]:
            each.sendall(LIVE[:-4])
        incident.stays_green()

    incident.recovers()
    assert not incident.clients.failures()


@row("More load than the service can hold")
def test_commands_refused_for_load_are_red(stack, incident):
    crowd = [stack.new_investor() for _ in range(2 * IN_FLIGHT)]
    writes = [partial(user.patch, "/me/settings", {"locale": "en"}) for user in crowd]

    with trigger(
        stack, "INSERT ON audit", "NEW.action = 'updateSettings'", "PERFORM pg_sleep(0.3)"
    ):
        incident.clients.add(crowd=lambda: max(at_once(writes), key=lambda each: each.status_code))
        incident.clients.get(crowd=503)
        incident.shows("bad", ServerErrors="OVERLOADED")
        incident.clients.remove("crowd")

    incident.recovers()
