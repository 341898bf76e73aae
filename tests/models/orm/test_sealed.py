"""A ciphertext opens only where it was written, and only as it was written."""

from itertools import permutations

import pytest
from prometheus_client import REGISTRY

from contracts.errors import RecordUnreadable
from infra.database import transaction
from models.orm.catalog import sealed_tables
from models.orm.sealed import HolderSealed, MasterSealed, Sealed
from models.person import Person
from models.profile import Profile
from tests.support.clients import succeeded
from tests.support.full_account import (
    decrypt_everything,
    fill_account,
    leave_erasure,
    sealed_columns,
)
from tests.support.marks import found_in
from tests.support.problems import refused
from tests.support.rotation import dump, flipped, replaced

NOT_SEALED = {
    ("audit", "signature"),
    ("command", "idempotency_key"),
    ("document", "fingerprint"),
    ("key_version", "check_value"),
    ("key_version", "wrapped_secret"),
}

each_column = pytest.mark.parametrize("column", sorted(sealed_columns()), ids=".".join)


@pytest.fixture(scope="module")
def accounts(stack):
    both = fill_account(stack), fill_account(stack)
    for account in both:
        leave_erasure(stack, account.user)
    return both


@pytest.fixture(scope="module")
def cells(stack, accounts):
    return decrypt_everything(stack)


def load(cell):
    model = next(each for each in sealed_tables(Sealed) if each._meta.table_name == cell.table)
    with transaction(read_only=True):
        row = model.get_by_id(cell.row_id)
        if isinstance(row, HolderSealed):
            is_accounts = cell.table == "template"
            holder = (Profile, cell.owner_id) if is_accounts else (Person, row.person_id)
            row.holder = holder[0].get_by_id(holder[1])
    return row


def counted():
    return REGISTRY.get_sample_value("pin_crypto_errors_total", {"kind": "decrypt"}) or 0


def assert_refused_and_counted(row):
    before = counted()
    with pytest.raises(RecordUnreadable):
        row.plaintexts()
    assert counted() == before + 1


def in_column(cells, column):
    return [cell for cell in cells if cell.place[:2] == column]


def test_every_binary_column_of_the_schema_is_encrypted_or_a_known_hash(stack):
    binary = stack.sql(
        "SELECT table_name, column_name FROM information_schema.columns"
        " WHERE table_schema = 'profile' AND udt_name IN ('bytea', '_bytea')"
    )
    assert set(binary) == sealed_columns() | NOT_SEALED


def test_a_row_under_a_master_key_has_one_encrypted_column():
    assert {len(model.sealed_columns()) for model in sealed_tables(MasterSealed)} == {1}


def test_marked_values_are_in_the_ciphertexts_and_nowhere_in_the_clear(stack, accounts, cells):
    marks = {mark for name, mark in accounts[0].marks.items() if not name.endswith("scan")}
    assert found_in(b"".join(cell.clear for cell in cells), marks) == marks
    assert not found_in(repr(dump(stack)).encode(), marks)


def test_an_encrypted_column_refuses_plain_bytes():
    with pytest.raises(TypeError, match="only a ciphertext"):
        Person.details.db_value(b"specimen")


@each_column
def test_one_changed_bit_is_refused_and_counted(stack, cells, column):
    cell = in_column(cells, column)[0]
    load(cell).plaintexts()
    with replaced(stack, cell, flipped(cell.sealed)):
        assert_refused_and_counted(load(cell))


@each_column
def test_a_ciphertext_from_another_row_is_refused_and_counted(stack, cells, column):
    cell, *others = in_column(cells, column)
    # One from the same account, where there is one, and one from the other account.
    for other in {other.owner_id: other for other in others}.values():
        with replaced(stack, cell, other.sealed):
            assert_refused_and_counted(load(cell))
    assert others


def test_two_rows_under_one_data_key_cannot_trade_ciphertexts(stack, accounts, cells):
    ids = accounts[0].own.template_id, accounts[0].spouse.template_id
    one, other = [cell for cell in cells if cell.row_id in ids]
    with replaced(stack, one, other.sealed):
        assert_refused_and_counted(load(one))


def test_a_ciphertext_from_another_column_is_refused_and_counted(stack, accounts, cells):
    ids = accounts[0].rejected.id, accounts[0].own.passport_id
    for row_id in ids:
        for one, other in permutations([cell for cell in cells if cell.row_id == row_id], 2):
            with replaced(stack, one, other.sealed):
                assert_refused_and_counted(load(one))


@each_column
def test_a_row_given_to_another_owner_is_refused_and_counted(accounts, cells, column):
    cell = next(each for each in in_column(cells, column) if each.owner_id == accounts[0].id)
    row = load(cell)
    setattr(row, "id" if cell.table == "profile" else "owner_id", accounts[1].id)
    assert_refused_and_counted(row)


def test_a_person_moved_to_another_account_is_not_shown_there(stack, accounts):
    victim, other = accounts
    person_id, move = victim.spouse.person_id, "UPDATE person SET owner_id = %s WHERE id = %s"
    stack.sql(move, other.id, person_id)
    try:
        answer = other.user.get(f"/persons/{person_id}")
    finally:
        stack.sql(move, victim.id, person_id)
    refused(answer, 500, "RECORD_UNREADABLE")
    assert not found_in(answer.content, victim.marks.values())


def test_a_damaged_record_gives_no_data_and_is_not_written_over(stack, accounts, cells):
    user, spouse = accounts[0].user, accounts[0].spouse
    path = f"/persons/{spouse.person_id}"
    (cell,) = [each for each in cells if each.place == ("person", "details", spouse.person_id)]
    before = succeeded(user.get(path))
    with replaced(stack, cell, flipped(cell.sealed)):
        for answer in (
            user.get(path),
            user.patch(path, {"firstName": "Другая"}),
            stack.crm().snapshot(user.id, spouse.template_id),
        ):
            refused(answer, 500, "RECORD_UNREADABLE")
            assert not found_in(answer.content, accounts[0].marks.values())
    assert succeeded(user.get(path)) == before


def test_a_missing_data_key_is_never_replaced_by_a_new_one(stack, accounts, cells):
    user, person_id = accounts[1].user, accounts[1].spouse.person_id
    (cell,) = [each for each in cells if each.place == ("person", "wrapped_key", person_id)]
    update = "UPDATE person SET key_version = %s, wrapped_key = %s WHERE id = %s"
    stack.sql(update, None, None, person_id)
    try:
        answer = user.patch(f"/persons/{person_id}", {"firstName": "Другая"})
        refused(answer, 500, "RECORD_UNREADABLE")
        assert stack.sql("SELECT wrapped_key FROM person WHERE id = %s", person_id) == [(None,)]
    finally:
        stack.sql(update, 1, cell.sealed, person_id)
