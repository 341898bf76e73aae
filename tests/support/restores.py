"""Backups of a stack's database, and what a consumer makes of its events."""

import shutil
import subprocess
from contextlib import contextmanager
from uuid import uuid4

from tests.support.kyc import VERIFICATION_TOPIC
from tests.support.stack import PERSONS_TOPIC, clean_environment
from tests.support.waiting import eventually

ERASURES_TOPIC = "pin.profile.erasures.v1"


class Dump:
    """Made and restored as the runbook says."""

    def __init__(self, stack):
        self._stack, self._file = stack, stack.folder / f"{uuid4()}.dump"
        url = stack.env["DATABASE_URL"]
        self._run("pg_dump", "--format=custom", "--schema=profile", f"--file={self._file}", url)

    def restore(self, into=None):
        stack = into or self._stack
        stack.sql("DROP SCHEMA IF EXISTS profile CASCADE")
        database = f"--dbname={stack.env['DATABASE_URL']}"
        self._run("pg_restore", "--no-owner", "--single-transaction", database, self._file)

    def _run(self, program, *arguments):
        command = [self._stack.postgres.binaries / program, *arguments]
        subprocess.run(command, env=clean_environment(), check=True)


class DataCopy:
    """A cold copy of a private server's data directory."""

    def __init__(self, stack):
        self._stack, self._data = stack, stack.postgres.folder / "data"
        self._copy = stack.postgres.folder / f"copy-{uuid4()}"
        with _stopped(stack):
            subprocess.run(["cp", "-a", self._data, self._copy], check=True)

    def restore(self):
        with _stopped(self._stack):
            self._put_in_place()

    def _put_in_place(self):
        shutil.rmtree(self._data)
        self._copy.rename(self._data)


class Replica(DataCopy):
    """A standby that has received nothing since it was made. It takes the primary's address."""

    def restore(self):
        with _stopped(self._stack):
            (self._copy / "standby.signal").touch(0o644)
            self._put_in_place()
        assert self._stack.sql("SELECT pg_is_in_recovery()") == [(True,)]
        assert self._stack.sql("SELECT pg_promote()") == [(True,)]


@contextmanager
def _stopped(stack):
    stack.stop("postgres")
    yield
    stack.start("postgres")


def restored(stack, dump):
    """For a stepped stack: the operator's steps, and then the processes' own."""
    stack.keep_ledger()
    stack.relay()
    stack.stop()
    dump.restore()
    stack.run("migrate")
    stack.start()
    stack.catch_up()


def await_batch(stack):
    sealed = "SELECT through >= (SELECT max(id) FROM audit) FROM ledger"
    eventually(lambda: stack.sql(sealed) == [(True,)])


def await_ready(stack):
    eventually(lambda: stack.anonymous().get("/health/ready").status_code == 200)


def heard(stack, topics=(PERSONS_TOPIC, VERIFICATION_TOPIC)):
    """Each record's last status, to a consumer that skips every version that it has passed."""
    versions, statuses = {}, {}
    for payload in (record.payload for topic in topics for record in stack.read(topic)):
        assert payload["Version"] < 2**31
        if payload["Version"] > versions.get(payload["Id"], 0):
            versions[payload["Id"]] = payload["Version"]
            statuses[payload["Id"]] = payload.get("Status", "Submitted")
    return statuses


def ledger_of(stack):
    return stack.storage / "ledger" / stack.env["PIN_DEPLOYMENT"]


def batches(stack):
    return sorted(ledger_of(stack).glob("audit/*/*"))


def tamper(stack, statement, *values):
    """As the database's owner can."""
    trigger = "ALTER TABLE audit {} TRIGGER append_only"
    around = trigger.format("DISABLE"), statement, trigger.format("ENABLE ALWAYS")
    stack.sql("; ".join(around), *values)


def insert_audit(stack, action, owner_id, record_ids=()):
    """By hand. Returns the id."""
    return stack.sql(
        """INSERT INTO audit (at, owner_id, actor_id, actor_role, action, discloses, record_ids,
            fields, trace_id)
        VALUES (now(), %s, 'crm', 'Service', %s, false, %s::uuid[], '{}', '') RETURNING id""",
        owner_id,
        action,
        list(record_ids),
    )[0][0]


def fault_of(stack):
    """What `audit verify` finds, or None."""
    ended = stack.run("audit", "verify", check=False)
    assert ended.returncode == bool(ended.stderr)
    return ended.stderr.strip().removeprefix("Error: ") or None
