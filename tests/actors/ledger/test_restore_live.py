"""Restores under real processes, which catch up by themselves."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
import requests

from manage.local.identity import user_blocked
from manage.local.service import PROCESSES
from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.commands import WAIT_AT_GATE, await_relay, closed_gate, create, logged, trigger
from tests.support.monitoring import values
from tests.support.problems import refused
from tests.support.restores import (
    DataCopy,
    Dump,
    Replica,
    await_batch,
    await_ready,
    fault_of,
    heard,
)
from tests.support.stores import Directory
from tests.support.waiting import eventually

pytestmark = pytest.mark.live


class Day:
    """A backup, and what happens after it."""

    def __init__(self, stack, kind):
        self.stack = stack
        self.erased, self.blocked, self.edited, self.quiet = (
            stack.new_investor() for _ in range(4)
        )
        reviewer = stack.staff("reviewer")
        self.ended = kyc.approved(kyc.submitted(self.edited), reviewer)
        self.standing = kyc.approved(kyc.submitted(self.quiet), reviewer)
        template = self.quiet.add_template()["id"]

        self.backup = kind(stack)
        await_ready(stack)

        self.newcomer, self.erased_newcomer = stack.new_investor(), stack.new_investor()
        self.child = succeeded(create(self.quiet))["id"]
        succeeded(self.edited.patch(self.ended.person_path, {"lastName": "Пробников"}))
        stack.publish(user_blocked(self.blocked.id, 2))
        eventually(lambda: self.blocked.profile()["status"] == "Blocked")
        for user in self.erased, self.erased_newcomer:
            stack.spawn("erase", user.id, "--reason", "A request", "--yes")
        await_relay(stack)
        succeeded(stack.crm().snapshot(self.quiet.id, template))

    def stale_answers(self, until):
        """Those that the state before the catch-up would give, among as many as can be asked."""
        stale = []
        for _ in range(20_000):
            if until.is_set():
                break
            for user in self.erased, self.blocked:
                try:
                    status = user.get("/persons").status_code
                except requests.ConnectionError:
                    until.wait(0.05)
                else:
                    stale += [status] * (status not in (403, 410, 503))
        return stale

    def assert_caught_up(self):
        stack = self.stack
        await_ready(stack)
        for user in self.erased, self.erased_newcomer:
            refused(user.get("/me"), 410, "ERASED")
        refused(self.blocked.get("/persons"), 403, "BLOCKED")
        assert self.newcomer.profile()["status"] == "Active"
        assert (self.ended.statuses()[0], self.standing.statuses()[0]) == ("Outdated", "Verified")
        assert len(succeeded(self.quiet.get("/me/access-log"))["items"]) == 1
        await_relay(stack)
        statuses = heard(stack)
        assert (statuses[self.child], statuses[self.ended.id]) == ("Archived", "Outdated")
        assert fault_of(stack) is None
        eventually(lambda: values(stack["clock"], "pin_caught_up_timestamp_seconds")[0] > 0)

    def watched(self, action):
        ended = Event()
        with ThreadPoolExecutor(1) as pool:
            watch = pool.submit(self.stale_answers, ended)
            try:
                action()
                await_ready(self.stack)
            finally:
                ended.set()
        assert watch.result() == []
        self.assert_caught_up()


@pytest.mark.parametrize("kind", [Dump, DataCopy])
def test_the_operator_migrates_and_starts_the_processes(live_stack, kind):
    stack = live_stack(private_postgres=True)
    day = Day(stack, kind)
    stack.stop(*PROCESSES)  # at once: the last batch is theirs to write

    day.backup.restore()
    stack.run("migrate")
    stack.start("web")
    refused(day.erased.get("/me"), 503, "RECOVERING")

    day.watched(lambda: stack.start(*PROCESSES))


def test_a_replica_that_was_behind_is_promoted_under_running_processes(broker, live_stack):
    stack = live_stack([*PROCESSES, "identity-2", "clock-2"], broker=broker, private_postgres=True)
    day = Day(stack, Replica)
    await_batch(stack)

    day.watched(day.backup.restore)


def test_storage_down_at_the_start_and_a_kill_during_the_catch_up_only_delay_it(live_stack):
    stack = live_stack()
    day = Day(stack, Dump)
    stack.stop(*PROCESSES)
    day.backup.restore()

    with trigger(stack, "INSERT ON audit", "NEW.discloses", WAIT_AT_GATE), closed_gate(stack):
        with Directory(stack).down():
            stack.start("web", "worker", "relay", "clock")
            eventually(lambda: logged(stack["clock"], "neighbour unavailable"))
            refused(day.erased.get("/me"), 503, "RECOVERING")
            assert values(stack["web"], "pin_recovering") == [1]
        eventually(lambda: stack.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
        stack.kill("clock")

    day.watched(lambda: stack.start(*PROCESSES))


def test_a_copy_of_the_data_directory_is_noticed_when_storage_is_back(live_stack):
    stack = live_stack(private_postgres=True)
    day = Day(stack, DataCopy)
    stack.stop(*PROCESSES)
    day.backup.restore()
    with Directory(stack).down():
        stack.start(*PROCESSES)
        succeeded(create(day.edited))  # its audit record takes an id that the ledger has

    eventually(lambda: logged(stack["identity"], "caught up with identity, and open again"))

    day.assert_caught_up()


def test_a_crash_a_restart_and_a_failover_that_lost_nothing_change_no_record(live_stack):
    stack = live_stack(private_postgres=True)
    user = stack.new_investor()
    approval = kyc.approved(kyc.submitted(user), stack.staff("reviewer"))
    state = "SELECT epoch, (SELECT count(*) FROM outbox) FROM ledger"
    [(_, events)] = stack.sql(state)

    for name in "clock", "postgres":
        stack.kill(name)
    stack.start("postgres", "clock")
    await_batch(stack)
    stack.stop(*PROCESSES, "postgres")
    stack.start("postgres")
    stack.start(*PROCESSES)
    assert approval.statuses() == ("Verified", "Approved")
    assert stack.sql(state) == [(0, events)]

    Replica(stack).restore()
    await_ready(stack)

    assert approval.statuses() == ("Verified", "Approved")
    assert (stack.sql(state), fault_of(stack)) == ([(1, events)], None)
