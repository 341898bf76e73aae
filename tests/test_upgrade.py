"""The last release's processes are running when this one migrates their database."""

import pytest

from manage.local.identity import user_upserted
from manage.local.service import PROCESSES
from tests.stored.readings import as_known
from tests.support.commands import (
    ASYNC,
    DISK_FULL,
    children,
    create,
    logged,
    on_write,
    outcome,
)
from tests.support.full_account import decrypt_everything, fill_account, what_is_read
from tests.support.monitoring import values
from tests.support.ops import listed
from tests.support.problems import refused
from tests.support.released import install_released
from tests.support.rotation import active_in, dump, rows_under
from tests.support.subjects import export
from tests.support.waiting import eventually

pytestmark = pytest.mark.live

REENCRYPTION = "UPDATE job SET due_at = now(), leased_until = %s WHERE name = 're-encrypt'"
ATTEMPTS = "SELECT attempts FROM command WHERE status = 'Pending'"


@pytest.fixture
def stack(live_stack, tmp_path):
    """`start` and `spawn` run the last release while PYTHONPATH is set; `run` never does."""
    stack = live_stack([], env={"PYTHONPATH": install_released(tmp_path)}, migrated=False)
    stack.spawn("migrate")
    stack.start(*PROCESSES)
    return stack


def begin_a_rotation(stack):
    """The job is kept from starting, so everything stays under key 1."""
    eventually(lambda: stack.sql(f"{REENCRYPTION} RETURNING 1", "infinity"))
    stack.spawn("keys", "activate", stack.spawn("keys", "add").stdout.strip())
    for name in PROCESSES:
        eventually(lambda name=name: active_in(stack[name]) == 2)


def assert_web_is_shut_out(stack, account):
    user = account.user
    for answer in (
        create(user),
        create(user, headers=ASYNC),
        user.get("/persons"),
        stack.crm().snapshot(user.id, account.own.template_id),
        account.reviewer.get(f"{account.approved.path}/snapshot"),
    ):
        refused(answer, 503, "DATABASE_UNAVAILABLE")


def assert_commands_are_shut_out(stack, account):
    for command in (
        ["reencrypt"],
        ["erase", account.id, "--reason", "A request", "--kyc", "erase", "--yes"],
        ["keys", "retire", "1"],
    ):
        ended = stack.spawn(*command, check=False)
        assert ended.returncode == 1
        assert "PROFILE_DATABASE_UNAVAILABLE" in ended.stderr


def test_old_processes_are_shut_out_nothing_is_lost_and_new_ones_open_everything(stack):
    account, waiting, newcomer = fill_account(stack), stack.new_investor(), stack.user()
    read = what_is_read(stack, account)
    begin_a_rotation(stack)
    with on_write(stack, waiting, DISK_FULL):  # an outage, so the command stays parked
        parked = create(waiting, headers=ASYNC)
        assert stack.run("migrate").stdout.startswith("Applied")
    # An attempt that was under way may still be taken back, and the old relay goes on.
    stored = dump(stack, ["attempts", "not_before", "published_at"])
    [(attempts,)] = stack.sql(ATTEMPTS)

    stack.publish_raw(newcomer.id, b"{")
    stack.publish(user_upserted(newcomer.id))
    stack.sql(REENCRYPTION, None)
    assert_web_is_shut_out(stack, account)
    assert_commands_are_shut_out(stack, account)
    eventually(lambda: values(stack["identity"], "pin_identity_lag_records") == [2])
    eventually(lambda: logged(stack["worker"], "job waits for the end of an outage"))
    assert dump(stack, ["attempts", "not_before", "published_at"]) == stored
    assert stack.sql(ATTEMPTS)[0][0] <= attempts
    assert [name for name in PROCESSES if not stack[name].is_running] == []

    del stack.env["PYTHONPATH"]
    stack.stop("worker", "relay", "identity", "clock")
    stack.start("worker", "relay", "identity", "clock")
    assert_web_is_shut_out(stack, account)  # a new worker does not write for it either
    stack.stop("web")
    stack.start("web")

    assert outcome(stack, waiting, parked)[0] == 201
    assert (children(waiting), children(account.user)) == (["Проба"], [])
    assert eventually(newcomer.profile)["status"] == "Active"
    assert stack.sql("SELECT reason FROM dead_letter WHERE owner_id = %s", newcomer.id) == [
        ("NotJson",)
    ]
    eventually(lambda: not rows_under(stack, 1))
    stack.run("keys", "retire", 1)
    assert all(cell.clear for cell in decrypt_everything(stack))
    again = what_is_read(stack, account)
    assert as_known(again, read) == read
    assert export(stack, account.id).holds(account.marks.values()) == set(account.marks.values())
    assert listed(stack.staff("ops"), "processes", isGone=True) == []
