"""What is no restore erases nobody and outdates nothing."""

import shutil
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import pytest

from actors.ledger.sealing import Sealer
from contracts.errors import OtherDeployment
from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.commands import create, logged, trigger
from tests.support.problems import refused
from tests.support.restores import (
    Dump,
    batches,
    fault_of,
    insert_audit,
    ledger_of,
    restored,
    tamper,
)
from tests.support.scans import PNG, download_scan
from tests.support.stores import Directory
from tests.support.subjects import erase

RESTARTED = "UPDATE ledger SET run = 'an earlier one'"


@pytest.fixture
def approval(stack, investor, reviewer):
    return kyc.approved(kyc.submitted(investor), reviewer)


def assert_untouched(approval):
    user = approval.user
    assert approval.statuses() == ("Verified", "Approved")
    scan = download_scan(user, approval.person_id, approval.passport_id, approval.file_id)
    assert scan.content == PNG


def epoch(stack):
    return stack.sql("SELECT epoch FROM ledger")[0][0]


@contextmanager
def copy_of(stack, factory, deployment):
    """Another database with the same data, keyring and storage."""
    dump = Dump(stack)
    env = {name: stack.env[name] for name in ("PIN_KEYS", "PIN_STORAGE_URL")}
    with factory.stepped(env=env | {"PIN_DEPLOYMENT": deployment}, started=False) as copy:
        dump.restore(into=copy)
        copy.advance(stack.clock.gap - copy.clock.gap)
        copy.start()
        copy.catch_up()
        yield copy


@pytest.mark.parametrize("is_restarted", [False, True])
def test_a_crash_between_writing_a_batch_and_noting_it(stack, approval, is_restarted):
    crash = trigger(stack, "UPDATE ON ledger", "NEW.batch > 0", "RAISE 'crash'")
    with crash, pytest.raises(Exception, match="crash"):
        stack.keep_ledger()
    assert (len(batches(stack)), stack.sql("SELECT batch FROM ledger")) == (1, [(0,)])
    if is_restarted:
        stack.sql(RESTARTED)

    stack.start()
    stack.keep_ledger()

    assert_untouched(approval)
    assert (len(batches(stack)), stack.sql("SELECT batch, epoch FROM ledger")) == (1, [(1, 0)])


def test_a_restart_with_storage_down_stops_nothing_else(stack, approval):
    stack.keep_ledger()
    stack.sql(RESTARTED)
    with Directory(stack).down():
        stack.start()
        succeeded(create(approval.user))
        stack.keep_ledger()

    stack.keep_ledger()

    assert_untouched(approval)
    assert (len(batches(stack)), epoch(stack), fault_of(stack)) == (2, 0, None)


def test_a_restore_that_lost_nothing_changes_no_record(stack, approval):
    records = "SELECT id, version FROM person UNION ALL SELECT id, version FROM verification"
    before = stack.sql(records), stack.sql("SELECT count(*) FROM outbox")

    restored(stack, Dump(stack))

    assert_untouched(approval)
    assert (stack.sql(records), stack.sql("SELECT count(*) FROM outbox")) == before


def test_a_staging_copy_cannot_speak_for_production_or_delete_its_files(stack, factory, approval):
    user, dump = approval.user, Dump(stack)
    with copy_of(stack, factory, "staging") as staging:
        erase(staging, user.id, "--kyc", "erase")
        staging.keep_ledger()
        staging.tick()
        assert logged(staging, "scan left to another deployment")
        assert fault_of(staging) is None
    planted = ledger_of(stack) / "erasures"
    shutil.copytree(stack.storage / "ledger/staging/erasures", planted)

    stack.keep_ledger()
    assert_untouched(approval)
    restored(stack, dump)

    assert_untouched(approval)
    assert "belongs in another place" in fault_of(stack)


def test_production_cannot_be_told_in_sql_that_it_is_a_copy_of_staging(stack, factory, approval):
    with copy_of(stack, factory, "staging") as staging:
        erase(staging, approval.user.id, "--kyc", "erase")

    stack.sql("UPDATE ledger SET copy_of = 'staging', standing = 1")
    stack.catch_up()
    stack.tick()

    assert_untouched(approval)


def test_neither_deployment_takes_the_others_new_files_for_strays(stack, factory, reviewer):
    stack.new_investor()
    with copy_of(stack, factory, "staging") as staging:
        kyc.drafted(staging.new_investor())
        empty = Dump(staging)
    kyc.drafted(stack.new_investor())
    files = {name for name in Directory(stack).names() if name.startswith("kept")}

    def wait_out(deployment):
        for _ in range(3):
            deployment.tick()
            deployment.advance(timedelta(days=31))

    with copy_of(stack, factory, "staging") as staging:
        empty.restore(into=staging)
        staging.start()
        staging.catch_up()
        wait_out(staging)
    wait_out(stack)

    assert len(files) == 6
    assert files <= set(Directory(stack).names())


def test_a_twin_under_the_same_name_is_not_followed(stack, factory, approval):
    stack.keep_ledger()
    with copy_of(stack, factory, stack.env["PIN_DEPLOYMENT"]) as twin:
        erase(twin, approval.user.id, "--kyc", "erase")
        twin.keep_ledger()

    succeeded(create(approval.user))
    stack.keep_ledger()

    assert_untouched(approval)
    assert "another database writes" in logged(stack, "the ledger is broken")[0]["cause"]


def test_production_refuses_a_backup_of_staging(stack, factory, approval):
    right = Dump(stack)
    with copy_of(stack, factory, "staging") as staging:
        erase(staging, approval.user.id, "--kyc", "erase")
        wrong = Dump(staging)
        wrong.restore(into=stack)

    with pytest.raises(OtherDeployment):
        stack.keep_ledger()
    asked = stack.run("ledger", "adopt", stdin="n", check=False)
    right.restore()
    stack.start()
    stack.catch_up()

    assert "Whoever `staging` has erased is erased in it for good" in asked.stdout
    assert_untouched(approval)


def test_staging_that_is_copied_anew_leaves_the_files_made_since_its_first_copy(
    stack, factory, investor, reviewer
):
    with copy_of(stack, factory, "staging"):
        pass
    approval = kyc.approved(kyc.submitted(investor), reviewer)

    with copy_of(stack, factory, "staging") as staging:
        erase(staging, investor.id, "--kyc", "erase")
        staging.tick()
        assert logged(staging, "scan left to another deployment")

    assert_untouched(approval)


@pytest.mark.parametrize("is_restarted", [False, True])
def test_a_mistyped_name_is_refused_and_changes_nothing(stack, approval, is_restarted):
    if is_restarted:
        stack.sql(RESTARTED)
        stack.start()
    ended = erase(stack, approval.user.id, env={"PIN_DEPLOYMENT": "other"}, check=False)

    assert "belongs to another deployment" in ended.stderr
    assert_untouched(approval)
    assert [Path(each).name for each in (stack.storage / "ledger").iterdir()] == [stack.folder.name]


def test_rows_made_by_hand_do_nothing_even_after_a_restore(stack, approval):
    user, dump = approval.user, Dump(stack)
    insert_audit(stack, "erase", user.id, [approval.person_id])
    insert_audit(stack, "outdateVerification", user.id, [approval.id])
    genuine = user.add_person()["id"]
    erase(stack, user.id, "--person", genuine)
    stack.sql(
        """INSERT INTO erasure (id, owner_id, operator, created_at, key_version, reason)
        SELECT gen_random_uuid(), owner_id, operator, created_at, key_version, reason FROM erasure;
        UPDATE erasure SET person_id = NULL, is_entered = false"""
    )

    restored(stack, dump)

    assert_untouched(approval)
    assert len(list(ledger_of(stack).glob("erasures/*"))) == 1


def test_nor_do_they_if_the_database_claims_to_be_older_than_its_ledger(stack, approval):
    stack.keep_ledger()
    dump = Dump(stack)
    insert_audit(stack, "outdateVerification", approval.user.id, [approval.id])
    stack.sql("UPDATE ledger SET is_adopted = false, standing = 1")
    stack.catch_up()

    restored(stack, dump)

    assert_untouched(approval)


def test_sealing_cannot_be_switched_off_in_sql(stack, approval):
    sealer = Sealer(stack.services)
    while sealer.step():
        pass
    stack.sql("UPDATE ledger SET through = 1000000000")
    succeeded(stack.staff("care").get(f"/users/{approval.user.id}"))

    sealer.step()

    assert "viewAnyProfile" in batches(stack)[-1].read_text()
    assert stack.sql("SELECT through = (SELECT max(id) FROM audit) FROM ledger") == [(True,)]


def test_deleting_the_newest_records_and_the_note_of_them_is_a_recorded_catch_up(stack, approval):
    stack.keep_ledger()
    [noted] = stack.sql("SELECT batch, tag, through FROM ledger")
    succeeded(stack.staff("care").get(f"/users/{approval.user.id}"))
    stack.keep_ledger()
    tamper(stack, "DELETE FROM audit WHERE discloses")
    stack.sql("UPDATE ledger SET batch = %s, tag = %s, through = %s", *noted)

    stack.keep_ledger()
    refused(approval.user.get("/me"), 503, "RECOVERING")
    stack.catch_up()

    assert_untouched(approval)
    assert stack.sql("SELECT action FROM audit WHERE discloses") == [("viewAnyProfile",)]
    assert stack.sql("SELECT fields FROM audit WHERE action = 'catchUp'") == [(["epoch 1"],)]
