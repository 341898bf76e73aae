"""This release on a database that another has migrated, and migrating one that is in use."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from uuid import uuid4

import pytest

from actors.jobs.scan_cleanup import clean_up_scans
from contracts.errors import DatabaseAhead, DatabaseBehind, DatabaseUnavailable
from infra.database import Lock, db, lock, transaction
from manage.heartbeat import heartbeat
from manage.local.identity import user_upserted
from models.orm import schema
from tests.support.clients import succeeded
from tests.support.commands import ASYNC, children, create, logged, outcome, trigger
from tests.support.full_account import fill_account
from tests.support.inprocess import opened, run_job
from tests.support.problems import refused
from tests.support.rotation import activate_new_key, dump
from tests.support.scans import Slot, stage_scan
from tests.support.subjects import stored_files
from tests.support.waiting import eventually

AHEAD = "INSERT INTO schema_migration (name, applied) VALUES ('9999_later', now())"
BACK = "DELETE FROM schema_migration WHERE name = '9999_later'"
WHY = "migrated for a later release"


@pytest.fixture
def stack(new_stack):
    return new_stack()


@pytest.fixture
def next_migration(tmp_path, monkeypatch):
    """Gives this release one more migration, of this SQL."""

    def add(sql):
        folder = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
        (folder / "9999_later.py").write_text(f"def up(_, db):\n    db.execute_sql({sql!r})\n")
        monkeypatch.setattr(schema, "MIGRATIONS", folder)
        monkeypatch.setattr(schema, "RETRY_SECONDS", (0, 0))
        monkeypatch.setattr(db, "migration", db.migration)  # to be put back

    return add


def test_on_a_later_schema_nothing_is_written_and_the_cause_is_told(stack, crm):
    account = fill_account(stack)
    user = account.user
    activate_new_key(stack)
    stack.sql(AHEAD)
    stack.advance(timedelta(minutes=2))
    before = dump(stack), stack.sql("SELECT count(*) FROM audit")

    for answer in (
        create(user),
        create(user, headers=ASYNC),
        crm.snapshot(user.id, account.own.template_id),
    ):
        assert WHY in refused(answer, 503, "DATABASE_UNAVAILABLE")["title"]
    for command in (
        ["reencrypt"],
        ["erase", user.id, "--reason", "A request", "--kyc", "erase", "--yes"],
        ["keys", "retire", 1],
        ["outbox", "replay"],
        ["migrate"],
    ):
        ended = stack.run(*command, check=False)
        assert (ended.returncode, WHY in ended.stderr) == (1, True), command
    for step in stack.relay, stack.send_jobs, lambda: stack.publish(user_upserted(uuid4())):
        with pytest.raises(DatabaseAhead):
            step()

    assert (dump(stack), stack.sql("SELECT count(*) FROM audit")) == before
    assert logged(stack, "writes refused", database="9999_later", ours=db.migration)
    probes = [stack.anonymous().get(f"/health/{name}") for name in ("startup", "ready", "live")]
    assert [probe.status_code for probe in probes] == [503, 503, 200]
    succeeded(user.get("/persons"))


def test_a_parked_command_waits_for_the_later_release_and_uses_up_no_attempt(stack, investor):
    accepted = create(investor, headers=ASYNC)
    stack.sql(AHEAD)

    stack.work()
    stack.run_parked()

    assert stack.sql("SELECT status, attempts FROM command") == [("Pending", 0)]
    stack.sql(BACK)
    assert outcome(stack, investor, accepted)[0] == 201


def test_a_column_that_a_later_release_has_renamed_is_told_as_that(stack, investor):
    stack.sql(f"ALTER TABLE profile RENAME locale TO language; {AHEAD}")

    assert WHY in refused(investor.get("/me"), 503, "DATABASE_UNAVAILABLE")["title"]


def test_no_file_is_deleted_on_a_later_schema(stack, investor):
    stage_scan(*Slot(investor).address)
    stack.advance(timedelta(days=2))
    stack.sql(AHEAD)

    with pytest.raises(DatabaseAhead):
        run_job(clean_up_scans, stack.services)

    assert stored_files(stack, investor.id)


def test_a_worker_does_not_write_for_a_web_of_another_release(stack, investor, monkeypatch):
    with stack.without_worker():
        create(investor)
    stack.sql(f"DELETE FROM command; {AHEAD}")  # as if that `web` had failed to park it
    monkeypatch.setattr(db, "migration", "9999_later")

    stack.work()

    assert children(investor) == []


def test_an_old_process_still_signs_on_and_off(stack):
    stack.sql(AHEAD)

    with trigger(stack, "INSERT OR DELETE ON process", "true", "NULL") as writes:
        with heartbeat("relay", stack.services, None):
            pass
        assert writes() >= 1
    assert not stack.sql("SELECT 1 FROM process")


@pytest.mark.live
def test_a_writer_that_waited_for_its_lock_through_a_migration_is_refused(stack):
    account_id = uuid4()
    waiting = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"

    def write():
        with transaction():
            lock(Lock.ACCOUNT, account_id)

    with ThreadPoolExecutor(1) as pool:
        with transaction():
            lock(Lock.ACCOUNT, account_id)
            writing = pool.submit(write)
            eventually(lambda: stack.sql(waiting))
            stack.sql(AHEAD)
        assert isinstance(writing.exception(), DatabaseAhead)


@pytest.mark.live
def test_a_migration_waits_for_a_writer_that_has_checked_the_schema(stack, next_migration):
    next_migration("CREATE TABLE copy AS SELECT * FROM profile")
    busy = []

    with ThreadPoolExecutor(1) as pool:
        with transaction():
            lock(Lock.ACCOUNT, uuid4())
            migrating = pool.submit(schema.migrate, on_busy=busy.append)
            eventually(lambda: busy or migrating.done())
            assert not migrating.done()
        assert migrating.result() == ["9999_later"]


def test_before_its_migration_a_release_writes_nothing(database_url, next_migration):
    next_migration("SELECT")

    with opened(database_url), pytest.raises(DatabaseBehind), transaction():
        db.execute_sql("DELETE FROM job")


def test_a_migration_steps_back_from_a_backup_and_readers_go_on(stack, investor, next_migration):
    next_migration("ALTER TABLE job ADD note text; ALTER TABLE profile ADD note text")
    busy = []

    def meanwhile(name):
        busy.append(name)
        stack.sql("BEGIN; LOCK job IN ACCESS SHARE MODE NOWAIT; COMMIT")
        succeeded(investor.get("/me"))
        if len(busy) == 2:
            backup.rollback()

    with closing(stack.connect()) as backup, opened(stack.env["DATABASE_URL"]):
        backup.cursor().execute("LOCK profile IN ACCESS SHARE MODE")  # as pg_dump does
        assert schema.migrate(on_busy=meanwhile) == ["9999_later"]

    assert busy == ["9999_later"] * 2
    assert stack.sql("SELECT note FROM profile") == [(None,)]


def test_a_migration_that_fails_for_another_cause_is_not_tried_again(database_url, next_migration):
    next_migration("DO $$ BEGIN RAISE EXCEPTION USING ERRCODE = 'disk_full'; END $$")

    with opened(database_url), pytest.raises(DatabaseUnavailable):
        schema.migrate(on_busy=pytest.fail)
