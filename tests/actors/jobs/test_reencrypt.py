"""What the job moves, what it leaves alone, and what it does about damage."""

from contextlib import closing

import pytest

from actors.jobs import reencrypt as job
from infra.database import transaction
from models.messaging.dead_letter import DeadLetter, KafkaRecord
from tests.support.clients import succeeded
from tests.support.full_account import (
    decrypt_everything,
    fill_account,
    leave_erasure,
    sealed_columns,
)
from tests.support.inprocess import services_of
from tests.support.rotation import (
    activate_new_key,
    dump,
    flipped,
    key_file,
    reencrypt_now,
    replaced,
    retire,
    rows_under,
)


@pytest.fixture(scope="module")
def account(stack):
    full = fill_account(stack)
    leave_erasure(stack, full.user)
    fill_account(stack)
    return full


@pytest.fixture
def old(stack, account):
    """The version that everything is under, now that another is active."""
    reencrypt_now(stack)
    version = key_file(stack).read().active
    activate_new_key(stack)
    return version


def cell_of(stack, *place):
    return next(cell for cell in decrypt_everything(stack) if cell.place == place)


def test_every_encrypted_column_moves_and_reads_the_same_without_the_old_key(stack, old):
    before = {cell.place: cell for cell in decrypt_everything(stack)}
    assert {place[:2] for place in before} == sealed_columns(), "fill it in `fill_account`"
    ring = key_file(stack).read()
    stolen = type(ring)(1, old, {old: ring.keys[old]})

    reencrypt_now(stack)
    retire(stack, old)

    after = {cell.place: cell for cell in decrypt_everything(stack)}
    assert old not in key_file(stack).read().keys
    assert after.keys() == before.keys()
    for place, cell in after.items():
        assert cell.clear, place
        assert (cell.clear == before[place].clear) == (cell.column != "wrapped_key"), place
    assert not any(cell.clear for cell in decrypt_everything(stack, stolen))


def test_it_changes_no_version_and_publishes_nothing(stack, old):
    moving = {"key_version", "fingerprint", *(column for _, column in sealed_columns())}
    before, records = dump(stack, moving), len(rows_under(stack, old))

    progress = reencrypt_now(stack)

    assert dump(stack, moving) == before
    assert (progress.done, progress.total, progress.failed) == (records, records, 0)


def test_documents_get_fresh_hashes(stack, old):
    query = "SELECT encode(fingerprint, 'hex') FROM document"
    before = set(stack.sql(query))
    reencrypt_now(stack)
    after = set(stack.sql(query))
    assert len(after) == len(before) > 0
    assert not after & before


def test_a_second_run_writes_nothing(stack, old):
    reencrypt_now(stack)
    before = dump(stack)
    assert reencrypt_now(stack) is None
    assert dump(stack) == before


def test_small_batches_miss_nothing_in_one_pass(stack, old, monkeypatch):
    monkeypatch.setattr(job, "BATCH", 1)
    monkeypatch.setattr(job, "MAX_PASSES", 1)
    assert not reencrypt_now(stack).failed
    assert not rows_under(stack, old)


def test_a_corrupt_record_is_named_the_rest_go_on_and_its_backup_still_fits(stack, account, old):
    spouse = account.spouse
    cell = cell_of(stack, "document", "details", spouse.passport_id)

    with replaced(stack, cell, flipped(cell.sealed)):
        run = stack.run("reencrypt", check=False)
        assert run.returncode == 1
        assert run.stderr.count(f"document {spouse.passport_id}") == 1
        assert "1 failed" in run.stderr
        assert rows_under(stack, old) == {spouse.person_id, spouse.passport_id}
        assert "still needed" in stack.run("keys", "retire", old, check=False).stderr

    assert not reencrypt_now(stack).failed
    retire(stack, old)
    assert cell_of(stack, *cell.place).clear == cell.clear


@pytest.mark.parametrize("column", sorted(sealed_columns()), ids=".".join)
def test_damage_in_any_column_is_reported_and_never_overwritten(stack, old, column):
    cell = next(each for each in decrypt_everything(stack) if each.place[:2] == column)
    with replaced(stack, cell, flipped(cell.sealed)):
        assert reencrypt_now(stack).failed
        owners = {each.row_id: each.owner_id for each in decrypt_everything(stack)}
        assert {owners[row_id] for row_id in rows_under(stack, old)} == {cell.owner_id}
        assert cell_of(stack, *cell.place).sealed == flipped(cell.sealed)
    assert all(each.clear for each in decrypt_everything(stack))


def test_an_emptied_document_holds_back_only_its_person(stack, account, old):
    spouse = account.spouse
    with replaced(stack, cell_of(stack, "document", "details", spouse.passport_id), None):
        assert reencrypt_now(stack).failed == 1
        assert rows_under(stack, old) == {spouse.person_id, spouse.passport_id}


def test_damage_in_a_clear_column_holds_back_only_its_account(stack, old):
    ((first,),) = stack.sql("SELECT id::text FROM profile ORDER BY id LIMIT 1")
    swap = "UPDATE person SET relation = %s WHERE owner_id = %s AND relation = %s"
    stack.sql(swap, "Damaged", first, "Spouse")
    try:
        assert reencrypt_now(stack).failed == 1
    finally:
        stack.sql(swap, "Spouse", first, "Damaged")
    assert stack.sql("SELECT id::text FROM profile WHERE key_version = %s", old) == [(first,)]


def test_a_run_that_leaves_a_busy_row_does_not_pass_for_finished(stack, old, monkeypatch):
    monkeypatch.setattr(job, "PASS_PAUSE", 0)
    with closing(stack.connect()) as connection:
        connection.autocommit = False
        connection.cursor().execute("SELECT 1 FROM dead_letter LIMIT 1 FOR UPDATE")
        assert reencrypt_now(stack).failed == 1
    assert not reencrypt_now(stack).failed
    assert not rows_under(stack, old)


def test_the_clock_starts_it_unaided(stack, account, old):
    assert rows_under(stack, old)
    stack.tick()
    assert not rows_under(stack, old)
    assert stack.sql("SELECT 1 FROM job WHERE name = 're-encrypt' AND succeeded")
    assert succeeded(account.user.get("/me"))["lastName"] == account.marks["last_name"]


def test_a_write_whose_key_is_retired_under_it_is_made_again_under_the_new_one(new_stack):
    stack = new_stack(started=False)
    old, tried = key_file(stack).read().active, []

    def write():
        letter = DeadLetter(owner_id=None, partition=0, offset=0, reason="Specimen")
        letter.write(DeadLetter.record, KafkaRecord(0, 0, 0, None, b"specimen", ""))
        tried.append(letter.key_version)
        if len(tried) == 1:
            stack.run("keys", "activate", stack.run("keys", "add").stdout.strip())
            stack.run("reencrypt")
            stack.run("keys", "retire", old)
        with transaction():
            letter.insert_later()
        return str(letter.id)

    with services_of(stack) as services:
        letter_id = services.keys.writing(write)

    assert tried == [old, old + 1]
    assert next(cell.clear for cell in decrypt_everything(stack) if cell.row_id == letter_id)
