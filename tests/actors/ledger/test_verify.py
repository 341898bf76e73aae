"""`audit verify`, and the job that runs it."""

from contextlib import closing
from datetime import timedelta
from unittest import mock

import psycopg2
import pytest

from manage.local.identity import user_blocked
from tests.support.clients import succeeded
from tests.support.commands import create, logged
from tests.support.restores import batches, fault_of, insert_audit, ledger_of, tamper
from tests.support.rotation import key_file
from tests.support.stores import Directory
from tests.support.subjects import erase

COLUMNS = "at, owner_id, actor_id, actor_role, action, discloses, record_ids, fields, trace_id"
COPY = f"""
    INSERT INTO audit ({COLUMNS}, new_persons, signature)
    SELECT {COLUMNS}, new_persons, signature FROM audit WHERE id = 3
"""
JOB = "SELECT succeeded FROM job WHERE name = 'audit-verify'"


@pytest.fixture
def stack(new_stack):
    """Records 1 to 7, in three batches, read in pages that end elsewhere."""
    stack = new_stack()
    user = stack.new_investor()
    for _ in range(3):
        succeeded(create(user))
        succeeded(stack.staff("care").get(f"/users/{user.id}"))
        stack.keep_ledger()
    with mock.patch("actors.ledger.verify.PAGE", 4):
        yield stack


def test_an_untouched_trail_passes_with_its_newest_records_too(stack):
    for _ in range(5):
        stack.new_investor()

    assert stack.run("audit", "verify").stdout.splitlines()[-2:] == [
        "Records that match the ledger: 7",
        "Newer ones, checked by their signatures: 5",
    ]


@pytest.mark.parametrize(
    "change",
    [
        "actor_id = 'crm'",
        "discloses = false",
        "at = at + interval '1 microsecond'",
        "owner_id = NULL",
        "record_ids = '{}'",
        "fields = '{NULL}'",
        "actor_role = 'Nobody'",
        "signature = NULL",
    ],
)
def test_the_first_changed_record_is_named(stack, change):
    tamper(stack, f"UPDATE audit SET {change} WHERE id IN (3, 5)")

    assert fault_of(stack).startswith("Audit record 3 of 2027-03-10")
    assert fault_of(stack).endswith("was changed.")


@pytest.mark.parametrize("record", [1, 4, 7])
def test_a_removed_record_is_named(stack, record):
    tamper(stack, "DELETE FROM audit WHERE id = %s", record)

    assert fault_of(stack).startswith(f"Audit record {record} ")
    assert fault_of(stack).endswith("was removed.")


@pytest.mark.parametrize("how", ["new", "copy", "before all", "far ahead"])
def test_an_inserted_record_is_named_before_and_after_the_next_batch(stack, how):
    [(owner,)] = stack.sql("SELECT id FROM profile")
    stack.sql(COPY) if how == "copy" else insert_audit(stack, "getRequisiteSnapshot", owner)
    record = {"before all": -1, "far ahead": 10**9}.get(how, 8)
    stack.sql("UPDATE audit SET id = %s WHERE id = 8", record)

    for _ in range(2):
        assert fault_of(stack).startswith(f"Audit record {record} ")
        assert "was inserted" in fault_of(stack)
        stack.new_investor()
        stack.keep_ledger()

    tamper(stack, "DELETE FROM audit WHERE id = %s", record)
    assert "match the ledger: 9" in stack.run("audit", "verify").stdout


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_missing_batch_is_named(stack, number):
    batches(stack)[number - 1].unlink()

    assert fault_of(stack).endswith(f"{number:010} is missing.")


def test_swapped_batches_are_named(stack):
    first, second, _ = batches(stack)
    contents = first.read_bytes(), second.read_bytes()
    first.write_bytes(contents[1])
    second.write_bytes(contents[0])

    assert fault_of(stack).endswith("0000000001 was changed, or belongs in another place.")


def test_a_record_cannot_be_taken_out_of_its_batch_as_well(stack):
    tamper(stack, "UPDATE audit SET action = 'viewNothing' WHERE id = 5")
    second = batches(stack)[1]
    second.write_bytes(second.read_bytes().replace(b"viewAnyProfile", b"viewNothing"))

    assert "0000000002 was changed" in fault_of(stack)


def test_a_batch_that_was_written_again_breaks_the_chain(stack):
    _, _, third = batches(stack)
    tag = third.read_text()[:64]
    stack.new_investor()
    stack.keep_ledger()
    fourth = batches(stack)[3].rename(stack.folder / "aside")
    third.unlink()
    stack.sql(
        "UPDATE ledger SET batch = 2, through = 5, tag = %s", batches(stack)[1].read_text()[:64]
    )
    stack.keep_ledger()
    fourth.rename(third.with_name("0000000004"))

    assert third.read_text()[:64] != tag
    assert fault_of(stack).endswith("0000000004 does not follow the batch before it.")


def test_a_missing_tombstone_is_named(stack):
    erase(stack, stack.new_investor().id)
    stack.keep_ledger()
    next(ledger_of(stack).glob("erasures/*")).unlink()

    assert "the tombstone of erasure" in fault_of(stack)


def test_a_block_without_the_keys_is_counted_and_is_no_fault(stack):
    user, ring = stack.new_investor(), key_file(stack).read()
    (stack.folder / "keyring.json").unlink()
    stack.start()
    stack.publish(user_blocked(user.id, 2))
    key_file(stack).create(ring)
    stack.reload_keys()
    stack.keep_ledger()

    assert stack.run("audit", "verify").stdout.endswith("written without keys: 1\n")


def test_no_batch_passes_a_record_that_is_still_to_be_committed(stack):
    with closing(stack.connect()) as slow, mock.patch("actors.ledger.sealing.WRITERS_SECONDS", 0):
        slow.cursor().execute(
            f"INSERT INTO audit ({COLUMNS})"
            " VALUES (now(), NULL, 'ops', 'Operator', 'runJob', false, '{}', '{}', '')"
        )
        stack.new_investor()
        stack.keep_ledger()
        assert len(batches(stack)) == 3
        slow.commit()

    stack.keep_ledger()

    assert "match the ledger: 9" in stack.run("audit", "verify").stdout


def test_the_database_still_refuses_to_change_any_value(stack):
    for column in *COLUMNS.split(", "), "new_persons", "signature":
        with pytest.raises(psycopg2.Error, match="append-only"):
            stack.sql(f"UPDATE audit SET {column} = {column}")


def test_the_daily_job_fails_for_tampering_and_only_waits_for_storage(stack):
    stack.tick()
    stack.advance(timedelta(days=1))
    with Directory(stack).down():
        stack.tick()
    assert stack.sql(JOB) == [(None,)]
    stack.advance(timedelta(minutes=1))
    stack.tick()
    assert stack.sql(JOB) == [(True,)]

    tamper(stack, "DELETE FROM audit WHERE id = 3")
    stack.advance(timedelta(days=1))
    stack.tick()

    assert stack.sql(JOB) == [(False,)]
    assert "record 3" in logged(stack, "audit trail tampered with")[0]["cause"]
