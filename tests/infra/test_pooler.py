"""Behind PgBouncer in transaction mode, with no setting of ours."""

from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta

import pytest

from infra.database import db, transaction
from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.commands import ASYNC, create, outcome
from tests.support.factory import running
from tests.support.full_account import fill_account
from tests.support.pgbouncer import PgBouncer
from tests.support.problems import refused
from tests.support.restores import fault_of
from tests.support.rotation import activate_new_key, retire
from tests.support.subjects import erase, export

pytestmark = pytest.mark.live

POOL = 4
LEFT_OVER = """
    SELECT name FROM pg_settings WHERE source = 'session'
        AND name NOT IN ('application_name', 'client_encoding')  -- PgBouncer's own
    UNION ALL SELECT mode FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
"""


@pytest.fixture(scope="module")
def pooler(postgres, tmp_path_factory):
    with running(PgBouncer(tmp_path_factory.mktemp("pgbouncer"), postgres, POOL)) as pooler:
        yield pooler


@pytest.fixture(scope="module")
def stack(factory, pooler):
    with factory.stepped(started=False, migrated=False) as stack:
        stack.env["DATABASE_URL"] = pooler.url(stack.database)
        with every_session(pooler, stack):  # so that there are several to take turns
            pass
        assert "Applied 0001" in stack.run("migrate").stdout
        stack.start()
        yield stack


@contextmanager
def every_session(pooler, stack):
    """Other clients, which together hold all the server's connections."""
    with ExitStack() as clients:
        cursors = []
        for _ in range(POOL):
            client = clients.enter_context(closing(pooler.connect(stack.database)))
            cursors.append(client.cursor())
            cursors[-1].execute("SELECT")
        yield cursors
        for cursor in cursors:
            cursor.connection.commit()


def left_over(pooler, stack):
    with every_session(pooler, stack) as cursors:
        return [row for each in cursors for row in each.execute(LEFT_OVER) or each.fetchall()]


def test_migrate_leaves_no_lock_and_no_setting_to_other_clients(pooler, stack):
    assert stack.run("migrate").stdout == "The schema is up to date.\n"

    assert left_over(pooler, stack) == []
    assert not stack.sql("SELECT 1 FROM pg_class WHERE relnamespace = 'public'::regnamespace")


def test_the_main_flows_work_and_leave_nothing_to_other_clients(pooler, stack, crm, reviewer):
    account, applicant = fill_account(stack), stack.new_investor()

    assert kyc.approved(kyc.submitted(applicant), reviewer).statuses() == ("Verified", "Approved")
    assert outcome(stack, applicant, create(applicant, headers=ASYNC))[0] == 201
    succeeded(crm.snapshot(account.id, account.own.template_id))
    assert export(stack, account.id).holds([account.marks["issuer"]])
    erase(stack, account.id, "--kyc", "erase")
    refused(account.user.get("/me"), 410, "ERASED")
    activate_new_key(stack)
    for _ in range(2):
        stack.tick()
        stack.advance(timedelta(days=1))
    retire(stack, 1)
    stack.keep_ledger()

    assert stack.read(key=applicant.self_id)
    assert stack.sql("SELECT name FROM job WHERE succeeded IS NOT true") == []
    assert fault_of(stack) is None
    assert left_over(pooler, stack) == []


def test_what_other_clients_leave_in_a_session_does_not_reach_us(pooler, stack, investor):
    theirs = """
        SET search_path = public; SET statement_timeout = 0;
        SET default_transaction_isolation = serializable
    """
    ours = "SELECT current_schema, current_setting('statement_timeout')"
    with every_session(pooler, stack) as cursors:
        for cursor in cursors:
            cursor.execute(theirs)
    try:
        with transaction():
            assert db.execute_sql(ours).fetchone() == ("profile", "4s")
            assert db.execute_sql("SHOW transaction_isolation").fetchone() == ("read committed",)
        assert db.execute_sql(ours).fetchone() == ("profile", "4s")
        assert create(investor).status_code == 201
    finally:
        with every_session(pooler, stack) as cursors:
            for cursor in cursors:
                cursor.execute("RESET ALL")
