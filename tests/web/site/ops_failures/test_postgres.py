"""PostgreSQL is away, or is not the database that this release needs."""

from contextlib import ExitStack

import pytest

from tests.support.commands import DISK_FULL, paused, stopped, trigger
from tests.support.on_call import FAILING, row, settings
from tests.support.replica import configure
from tests.support.restores import Replica

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def stack(factory):
    with factory.live(env=settings(), private_postgres=True) as stack:
        yield stack


@pytest.fixture(autouse=True)
def failures_are_reported_afterwards(incident):
    incident.cannot_see(*FAILING)
    incident.may_show(*FAILING)


@row("PostgreSQL is down or hung")
@pytest.mark.parametrize("away", [stopped, paused], ids=["down", "hung"])
def test_without_postgresql_it_is_red_and_blames_no_process(stack, incident, away):
    with away(stack, "postgres"):
        incident.clients.get(query=503, write=503, snapshot=503)
        incident.shows("bad", DependencyDown="PostgreSQL")

    incident.recovers()


@row("PostgreSQL is restored, or fails over")
def test_a_failover_is_red_until_it_has_caught_up_and_then_amber(stack, incident):
    incident.may_show("DependencyDown", "ProcessMissing")
    replica = Replica(stack)
    with stopped(stack, "clock"):  # or it would catch up between two polls
        replica.restore()
        incident.clients.get(query=503, write=503, snapshot=503)
        incident.shows("bad", Recovering="not caught up")

    incident.clients.succeed()
    incident.shows("bad", CaughtUp="went back", ServerErrors="RECOVERING")
    incident.recovers()


@row("PostgreSQL is read-only, as a demoted primary is")
def test_a_read_only_postgresql_is_red(stack, incident):
    configure(stack.postgres, "default_transaction_read_only", "on")
    incident.clients.get(query=503, write=503, snapshot=503)
    incident.shows("bad", DependencyDown="read-only")

    configure(stack.postgres, "default_transaction_read_only", "off")
    incident.recovers()


def test_a_full_postgresql_is_red_though_no_process_can_report(stack, incident):
    with ExitStack() as full:
        for table in "process", "activity", "command", "audit":
            full.enter_context(trigger(stack, f"INSERT OR UPDATE ON {table}", "true", DISK_FULL))
        incident.clients.get(query=200, write=503, snapshot=503)
        incident.shows("bad", DependencyDown="writes to it fail")

    incident.recovers()


@row("A process starts ahead of its migration")
def test_a_missing_migration_is_red_and_named(stack, incident):
    incident.may_show("ServiceSilent")
    with stopped(stack, "web"):
        last = "(SELECT max(name) FROM schema_migration)"
        [(name,)] = stack.sql(f"DELETE FROM schema_migration WHERE name = {last} RETURNING name")
    incident.clients.get(write=503, snapshot=503)
    incident.shows("bad", DependencyDown="not migrated")

    stack.sql("INSERT INTO schema_migration (name, applied) VALUES (%s, now())", name)
    incident.recovers()


@row("A process outlives a later release's migration")
def test_a_later_migration_is_red_and_named(stack, incident):
    stack.sql("INSERT INTO schema_migration (name, applied) VALUES ('9999_later', now())")
    incident.clients.get(query=200, write=503, snapshot=503)
    incident.shows("bad", DependencyDown="a later release")

    stack.sql("DELETE FROM schema_migration WHERE name = '9999_later'")
    incident.recovers()
