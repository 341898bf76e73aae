from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from uuid import uuid4

import peewee
import pytest

from contracts.errors import DatabaseUnavailable
from infra.database import Lock, StaleKeyring, db, lock, transaction, try_lock
from tests.support.inprocess import opened


@pytest.fixture(autouse=True)
def database(database_url):
    with opened(database_url):
        yield


def write():
    db.execute_sql("INSERT INTO identity_block VALUES (gen_random_uuid(), 1)")


def written():
    return db.execute_sql("SELECT count(*) FROM identity_block").fetchone()[0]


def in_transaction(*steps, read_only=False):
    with transaction(read_only=read_only):
        return [step() for step in steps][-1]


def elsewhere(*steps):
    """Run a transaction on another connection."""

    def run():
        try:
            return in_transaction(*steps)
        finally:
            db.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(run).result()


def cut_connection():
    pid = db.connection().get_backend_pid()
    elsewhere(lambda: db.execute_sql("SELECT pg_terminate_backend(%s, 10000)", [pid]))


def test_an_error_rolls_everything_back():
    with pytest.raises(ZeroDivisionError):
        in_transaction(write, lambda: 1 / 0)

    assert in_transaction(write, written) == 1


def test_a_swallowed_database_error_does_not_pass_for_a_commit():
    def swallow():
        with suppress(peewee.DataError):
            db.execute_sql("SELECT 1 / 0")

    with pytest.raises(RuntimeError, match="rolled"):
        in_transaction(write, swallow)


def test_a_transaction_inside_another_is_refused_and_commits_nothing():
    with pytest.raises(RuntimeError, match="inner"):
        in_transaction(write, lambda: in_transaction(write))

    assert written() == 0


def test_a_read_only_transaction_sees_one_moment():
    assert in_transaction(written, lambda: elsewhere(write), written, read_only=True) == 0
    assert written() == 1


def test_a_connection_that_died_while_idle_is_replaced_unnoticed():
    cut_connection()

    assert in_transaction(write, written) == 1


def test_a_connection_lost_midway_is_an_outage_and_nothing_is_half_done():
    with pytest.raises(DatabaseUnavailable):
        in_transaction(write, cut_connection, write)

    assert in_transaction(written) == 0


def test_a_server_that_became_a_replica_is_an_outage_and_is_left():
    db.execute_sql("SET default_transaction_read_only = on")

    with pytest.raises(DatabaseUnavailable):
        in_transaction(write)

    assert in_transaction(write, written) == 1


@pytest.mark.parametrize("query", ["SELECT 1 FROM later", "SELECT later FROM profile"])
def test_a_migration_that_is_still_to_come_is_an_outage(query):
    with pytest.raises(DatabaseUnavailable):
        in_transaction(lambda: db.execute_sql(query))


def test_a_lock_holds_one_account_until_the_commit_and_the_wait_is_bounded():
    account_id = uuid4()
    with transaction():
        lock(Lock.ACCOUNT, account_id)
        elsewhere(lambda: lock(Lock.ACCOUNT, uuid4()), lambda: lock(Lock.PARKING, account_id))
        with pytest.raises(DatabaseUnavailable):
            elsewhere(lambda: lock(Lock.ACCOUNT, account_id))

    elsewhere(lambda: lock(Lock.ACCOUNT, account_id))


def test_only_one_transaction_gets_a_lock_by_trying():
    with transaction():
        assert try_lock(Lock.RELAY)
        assert not elsewhere(lambda: try_lock(Lock.RELAY))

    assert elsewhere(lambda: try_lock(Lock.RELAY))


def test_writing_under_a_retired_key_is_told_apart():
    letter = """
        INSERT INTO dead_letter VALUES (gen_random_uuid(), NULL, 0, 0, 'x', now(), false, 99, '')
    """
    with pytest.raises(StaleKeyring):
        in_transaction(lambda: db.execute_sql(letter))


def defer_write():
    db.defer("INSERT INTO identity_block VALUES (gen_random_uuid(), %s)", [1])


def test_a_deferred_write_is_seen_by_the_next_query_and_is_committed_without_one():
    assert in_transaction(defer_write, written) == 1
    in_transaction(defer_write)

    assert elsewhere(written) == 2


def test_a_deferred_write_is_dropped_by_an_error_and_its_own_error_undoes_the_rest():
    with pytest.raises(ZeroDivisionError):
        in_transaction(defer_write, lambda: 1 / 0)
    with pytest.raises(peewee.DataError):
        in_transaction(defer_write, lambda: db.defer("SELECT 1 / 0"))

    assert in_transaction(written) == 0


def test_a_deferred_write_gets_a_new_connection_too():
    cut_connection()

    in_transaction(defer_write)

    assert in_transaction(written) == 1


def test_a_write_in_a_read_only_transaction_is_a_mistake_and_not_an_outage():
    with pytest.raises(RuntimeError, match="tried to write"):
        in_transaction(write, read_only=True)
