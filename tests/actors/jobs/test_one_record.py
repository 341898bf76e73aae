"""One account's trouble stops no other in any job, and the next run makes it up."""

from datetime import timedelta
from uuid import uuid4

import pytest

from actors.registry import JOBS
from manage.local.identity import user_upserted
from tests.actors.jobs.test_old_scans import make_old
from tests.support import kyc
from tests.support.commands import account_locked, create, logged, trigger
from tests.support.inprocess import run_job
from tests.support.reminders import expiring_soon, stages
from tests.support.rotation import activate_new_key
from tests.support.scans import Slot, stage_scan, upload_scan
from tests.support.stores import Directory
from tests.support.subjects import erase


@pytest.fixture
def stack(new_stack):
    return new_stack()


@pytest.fixture
def users(stack):
    """The first is the one in trouble. Jobs meet it first, whether they go by id or by time."""
    users = [stack.user(each) for each in sorted(uuid4() for _ in range(2))]
    for user in users:
        stack.publish(user_upserted(user.id))
    return users


def reminders(stack, users):
    for user in users:
        expiring_soon(user)
    published = "SELECT key FROM outbox WHERE topic LIKE '%documents%'"
    return "UPDATE ON document", f"SELECT id FROM profile WHERE id NOT IN ({published})"


def old_keys(stack, _):
    activate_new_key(stack)
    return "UPDATE ON person", "SELECT owner_id FROM person WHERE key_version = 1"


def unattached_scans(stack, users):
    for user in users:
        stage_scan(*Slot(user).address)
    stack.advance(timedelta(days=2))
    return "DELETE ON scan", "SELECT owner_id FROM scan"


def kept_requests(stack, users):
    for user in users:
        kyc.approved(kyc.submitted(user), stack.staff("reviewer"))
        erase(stack, user.id, "--kyc", "keep")
    stack.advance(timedelta(days=6 * 365))
    return "UPDATE ON verification", "SELECT owner_id FROM verification WHERE erased_at IS NULL"


def old_scans(stack, users):
    for user in users:
        make_old(Directory(stack), user, upload_scan(*Slot(user).address))
    stack.advance(timedelta(seconds=1))
    return "UPDATE ON scan", "SELECT owner_id FROM scan WHERE backlog IS NOT NULL"


def old_decisions(stack, users):
    for user in users:
        kyc.drafted(user)
        stack.sql("UPDATE verification SET is_decision_sealed = false WHERE owner_id = %s", user.id)
    return (
        "UPDATE ON verification",
        "SELECT owner_id FROM verification WHERE NOT is_decision_sealed",
    )


def old_outcomes(stack, users):
    for user in users:
        create(user)
    stack.advance(timedelta(days=8))
    return "DELETE ON command", "SELECT owner_id FROM command"


def outcomes_under_old_keys(stack, users):
    for user in users:
        create(user)
    activate_new_key(stack)
    return "UPDATE ON command", "SELECT owner_id FROM command WHERE key_version = 1"


def stray_files(stack, users):
    for user in users:
        stack.sql("INSERT INTO stray_file VALUES (gen_random_uuid(), %s, '2001-01-01')", user.id)
    return "DELETE ON stray_file", "SELECT owner_id FROM stray_file"


def owners(stack, query):
    return {str(owner_id) for (owner_id,) in stack.sql(query)}


@pytest.mark.parametrize(
    ("name", "prepare", "takes_lock"),
    [
        ("document-expiry-reminder", reminders, True),
        ("re-encrypt", old_keys, True),
        ("re-encrypt", outcomes_under_old_keys, False),
        ("scan-cleanup", unattached_scans, True),
        ("kyc-retention", kept_requests, True),
        ("encrypt-scans", old_scans, True),
        ("seal-decisions", old_decisions, True),
        ("prune", old_outcomes, False),
        ("stray-scans", stray_files, False),
    ],
)
@pytest.mark.parametrize("code", ["54000", "55P03"], ids=["a lasting error", "a lock"])
def test_a_job_sets_one_account_aside_and_does_the_rest(
    stack, users, name, prepare, takes_lock, code
):
    event, undone = prepare(stack, users)
    troubled, action = users[0], f"RAISE EXCEPTION USING ERRCODE = '{code}'"
    assert owners(stack, undone) == {user.id for user in users}
    failing = trigger(stack, event, f"OLD.owner_id = '{troubled.id}'", action)

    with account_locked(stack, troubled) if takes_lock and code == "55P03" else failing:
        assert run_job(JOBS[name], stack.services).failed

    assert owners(stack, undone) == {troubled.id}
    assert logged(stack, "record set aside", work=name, cause=f"SQLSTATE {code}")
    stack.advance(timedelta(minutes=5))
    assert not run_job(JOBS[name], stack.services).failed
    assert not owners(stack, undone)


def test_a_job_repeats_a_deadlock_at_once(stack, users):
    event, undone = reminders(stack, users)
    once = "IF currval(TG_NAME::text) = 1 THEN RAISE deadlock_detected; END IF"

    with trigger(stack, event, "true", once):
        assert not run_job(JOBS["document-expiry-reminder"], stack.services).failed

    assert not owners(stack, undone)


def test_a_row_that_cannot_even_be_loaded_costs_no_other_person_a_reminder(stack, users):
    visas = [expiring_soon(user) for user in users]
    stack.sql("UPDATE person SET relation = 'Unheard' WHERE owner_id = %s", users[0].id)

    assert run_job(JOBS["document-expiry-reminder"], stack.services).failed == 1

    assert stages(stack, visas) == [[], ["Soon"]]
    assert logged(stack, "record set aside", account_id=users[0].id, cause="ValueError")
