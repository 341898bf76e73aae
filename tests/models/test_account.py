"""There is one way into an account for writers, and one for readers."""

from uuid import UUID

import pytest

from contracts.access import Guard, Role
from infra.database import transaction
from infra.keys import bound_keys
from models.account import Account
from models.profile import Profile
from tests.support.direct import author

SYSTEM = author(Role.SYSTEM)
LOCKS = """SELECT count(*) FROM pg_locks JOIN pg_database ON database = oid
    WHERE locktype = 'advisory' AND datname = current_database()"""


@pytest.fixture
def way_in(stack, investor):
    return lambda way: way(stack.services.settings, UUID(investor.id), SYSTEM, Guard.EXISTS)


def store(way_in, way, *, read_only):
    with transaction(read_only=read_only):
        way_in(way).profile.store(SYSTEM)


def test_a_writer_holds_the_lock_and_a_reader_does_not(stack, way_in):
    with transaction():
        way_in(Account.for_writing)
        assert stack.sql(LOCKS) == [(1,)]
    with transaction(read_only=True):
        way_in(Account.for_reading)
        assert stack.sql(LOCKS) == [(0,)]


@pytest.mark.parametrize(
    ("way", "read_only", "told"),
    [
        (Account.for_reading, False, "use `Account.for_writing`"),
        (Account.for_reading, True, "only under its lock"),
        (Account.for_writing, True, "a transaction that may write"),
    ],
)
def test_every_other_way_to_write_is_refused(investor, way_in, way, read_only, told):
    with pytest.raises(RuntimeError, match=told):
        store(way_in, way, read_only=read_only)
    assert investor.profile()["version"] == 1

    store(way_in, Account.for_writing, read_only=False)
    assert investor.profile()["version"] == 2


def test_another_accounts_lock_will_not_do(stack, way_in):
    other = UUID(stack.new_investor().id)
    with transaction():
        way_in(Account.for_writing)

        with pytest.raises(RuntimeError, match="only under its lock"):
            Profile.find(other).store(SYSTEM)


def test_a_row_opens_with_the_keys_of_the_process_and_not_without(stack, investor, monkeypatch):
    def name():
        with transaction(read_only=True):
            return Profile.find(UUID(investor.id)).decrypted.last_name

    assert (name(), bound_keys()) == ("Образцов", stack.services.keys)
    monkeypatch.setattr("infra.keys._bound", [])
    with pytest.raises(RuntimeError, match="no keys are bound"):
        name()
