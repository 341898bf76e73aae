"""What each process tells Prometheus, and to whom."""

import re
import socket
from contextlib import closing, suppress
from pathlib import Path
from uuid import uuid4

import pytest

from actors.processes.identity_sync import BATCH, IdentitySync
from contracts.errors import Outage
from infra.metrics import IDENTITY_LAG_RECORDS, value_of
from manage.local.identity import user_upserted
from manage.local.service import PROCESSES
from manage.local.system import HOST
from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.inprocess import services_of
from tests.support.marks import found_in
from tests.support.monitoring import exposition, families, metrics_port, values
from tests.support.problems import refused
from tests.support.programs import ROOT
from tests.support.waiting import eventually

pytestmark = pytest.mark.live

NAME, EMAIL, WORD = "Меченосцева", "marked.mailbox@example.com", "Markington"


@pytest.fixture(scope="module")
def stack(factory):
    with factory.live() as own:
        yield own


def test_the_public_port_serves_no_metrics(stack):
    for caller in stack.anonymous(), stack.staff("ops"):
        assert caller.get("/metrics").status_code == 404


@pytest.mark.parametrize("name", PROCESSES)
def test_metrics_listen_on_loopback_by_default(stack, name):
    assert "PIN_METRICS_HOST" not in stack[name].env
    table = Path(f"/proc/{stack[name].pid}/net/tcp")
    if not table.exists():
        pytest.skip("only Linux lists its sockets in /proc")
    sockets = [line.split() for line in table.read_text().splitlines()[1:]]
    port, listening = f"{metrics_port(stack[name]):04X}", "0A"

    bound = [row[1] for row in sockets if row[1].endswith(port) and row[3] == listening]

    assert bound == [f"0100007F:{port}"]


def test_a_process_whose_port_is_taken_moves_up_by_ten(live_stack):
    with closing(socket.create_server((HOST, 0))) as occupant:
        taken = occupant.getsockname()[1]
        stack = live_stack(("relay",), env={"PIN_METRICS_PORT": taken - 2})

    # Other programs may hold the next ones too.
    assert metrics_port(stack["relay"]) in range(taken + 10, taken + 100, 10)
    assert values(stack["relay"], "pin_crypto_errors_total") == [0, 0, 0]


def test_metrics_hold_no_ids_and_nothing_that_a_caller_sent(stack):
    user = stack.new_investor(LastName=NAME, Email=EMAIL)
    stack.new_investor(UserType=WORD)
    template = user.add_template(None, [kyc.submitted(user).passport_id], name=NAME)
    succeeded(stack.crm().snapshot(user.id, template["id"]))
    for path in f"/persons/{uuid4()}", f"/persons/{NAME}", f"/{WORD}":
        assert user.get(path).status_code == 404
    assert user.get("/persons", params={"includeArchived": EMAIL}).status_code == 422
    assert user.post("/persons", {WORD: NAME}).status_code == 422

    told = "".join(exposition(stack[name]) for name in PROCESSES)

    assert 'operation="getRequisiteSnapshot"' in told
    assert not found_in(told.encode(), {NAME, EMAIL, WORD})
    assert not re.findall(r'="[^"]*(?:[0-9a-f]{8}-?[0-9a-f]{4}|/)[^"]*"', told)


def test_a_refused_ciphertext_is_counted(stack, investor):
    person = investor.add_person()
    flipped = "set_byte(details, 20, get_byte(details, 20) # 1)"
    stack.sql(f"UPDATE person SET details = {flipped} WHERE id = %s", person["id"])
    assert values(stack["web"], "pin_crypto_errors_total", kind="decrypt") == [0]

    refused(investor.get(f"/persons/{person['id']}"), 500, "RECORD_UNREADABLE")

    assert values(stack["web"], "pin_crypto_errors_total", kind="decrypt") == [1]


def test_only_web_and_clock_report_the_whole_service(stack):
    assert [name for name in PROCESSES if values(stack[name], "pin_backlog")] == ["web", "clock"]


def test_the_reference_lists_every_metric_with_its_type_and_labels(stack, investor):
    investor.add_person()
    page = (ROOT / "docs" / "monitoring.md").read_text()
    rows = re.findall(r"^\| `(pin_\w+)` \| (\w+) \|(.*?)\|", page, re.MULTILINE)
    listed = {
        (name.removesuffix("_total"), kind, frozenset(re.findall(r"\w+", labels)))
        for name, kind, labels in rows
    }

    served = [family for name in PROCESSES for family in families(stack[name])]

    assert {family.name for family in served} == {name for name, _, _ in listed}
    assert listed == {
        (family.name, family.type, frozenset(sample.labels) - {"le"})
        for family in served
        for sample in family.samples
    }


def test_identity_lag_grows_while_the_consumer_waits_and_ends_when_it_catches_up(
    broker, live_stack
):
    stack = live_stack(("identity",), broker=broker, private_postgres=True)

    def lag(unit):
        return values(stack["identity"], f"pin_identity_lag_{unit}")[0]

    stack.stop("postgres")
    stack.publish(user_upserted(stack.user().id))
    eventually(lambda: lag("seconds") > 1 and lag("records") == 1)
    for _ in range(11):  # some fall on partitions that it has never read from
        stack.publish(user_upserted(stack.user().id))
    eventually(lambda: lag("records") == 12)

    stack.start("postgres")
    eventually(lambda: lag("seconds") == lag("records") == 0)
    assert values(stack["identity"], "pin_identity_events_total", result="applied") == [12]


def test_identity_lag_counts_unread_partitions_whose_starts_came_late(live_stack):
    stack = live_stack([], private_postgres=True)
    for _ in range(3 * BATCH):
        stack.publish(user_upserted(stack.user().id))

    with services_of(stack) as services, closing(IdentitySync(services)) as sync:
        stack.stop("postgres")

        def lag():
            with suppress(Outage):
                sync.step()
            return value_of(IDENTITY_LAG_RECORDS)

        eventually(lambda: lag() == 3 * BATCH)


def test_a_scrape_says_which_dependency_is_down(live_stack, embedded_broker):
    stack = live_stack(("clock",), broker=embedded_broker, private_postgres=True)

    def down():
        (up,) = [each for each in families(stack["clock"]) if each.name == "pin_dependency_up"]
        return {sample.labels["dependency"] for sample in up.samples if not sample.value}

    eventually(lambda: down() == set())

    stack.stop("redis", "postgres")
    assert down() == {"redis", "postgres"}
    assert values(stack["clock"], "pin_backlog") == []  # a zero would pass for good news

    stack.start("redis", "postgres")
    eventually(lambda: down() == set())

    embedded_broker.stop()
    eventually(lambda: down() == {"kafka"})
