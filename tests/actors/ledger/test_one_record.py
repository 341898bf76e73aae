"""One account's trouble stops neither sealing nor, unless trust is at stake, catching up."""

from datetime import timedelta
from unittest import mock

import pytest

from contracts.errors import DatabaseBusy
from tests.support import kyc
from tests.support.clients import CONSENT, succeeded
from tests.support.commands import LASTING, account_locked, create, logged, trigger
from tests.support.restores import Dump, fault_of, heard
from tests.support.subjects import erase

UNSEALED = "SELECT 1 FROM audit, ledger WHERE audit.id > through"
UNENTERED = "SELECT owner_id::text FROM erasure WHERE NOT is_entered"


def erase_without_tombstones(stack, *users):
    """As when storage was down."""
    with mock.patch("manage.subject.certify"):
        for user in users:
            erase(stack, user.id)
    assert len(stack.sql(UNENTERED)) == len(users)


def test_sealing_does_not_wait_for_an_erased_accounts_lock(stack, investor):
    erase_without_tombstones(stack, investor)

    with account_locked(stack, investor):
        stack.keep_ledger()

    assert (stack.sql(UNENTERED), stack.sql(UNSEALED), fault_of(stack)) == ([], [], None)


def test_sealing_passes_an_erasure_that_cannot_be_noted(stack, investor):
    erase_without_tombstones(stack, investor, stack.new_investor())

    with trigger(stack, "UPDATE ON erasure", f"NEW.owner_id = '{investor.id}'", LASTING):
        stack.keep_ledger()

    assert stack.sql(UNENTERED) == [(investor.id,)]
    assert (stack.sql(UNSEALED), fault_of(stack)) == ([], None)
    assert logged(stack, "record set aside", account_id=investor.id, cause="SQLSTATE 54000")
    stack.keep_ledger()
    assert not stack.sql(UNENTERED)


def test_no_batch_names_an_erasure_whose_tombstone_could_not_be_made(stack, investor):
    erase_without_tombstones(stack, investor)

    with mock.patch("models.ledger.entering.tombstone_of", side_effect=ValueError):
        stack.keep_ledger()

    assert stack.sql(UNSEALED)
    assert fault_of(stack) is None


def take_back(stack, dump):
    stack.keep_ledger()
    stack.relay()
    stack.stop()
    dump.restore()
    stack.start()


@pytest.fixture
def others_lost_child(stack, investor):
    """A restore has taken back a child of the investor's, and then one of another's."""
    other, dump = stack.new_investor(), Dump(stack)
    succeeded(create(investor))
    child = succeeded(create(other))
    take_back(stack, dump)
    return child["id"]


def test_catching_up_passes_an_account_whose_persons_cannot_be_published(
    stack, investor, others_lost_child
):
    of_catch_up = f"NEW.owner_id = '{investor.id}' AND NEW.action = 'catchUp'"
    with trigger(stack, "INSERT ON audit", of_catch_up, LASTING):
        stack.catch_up()

    assert (heard(stack)[others_lost_child], fault_of(stack)) == ("Archived", None)
    assert logged(stack, "record set aside", work="catch-up", account_id=investor.id)


def test_catching_up_waits_a_minute_for_an_accounts_lock(stack, investor, others_lost_child):
    stack.advance(timedelta(minutes=2))
    with account_locked(stack, investor):
        for _ in range(2):
            with pytest.raises(DatabaseBusy):
                stack.keep_ledger()
            stack.advance(timedelta(seconds=31))
        stack.keep_ledger()
    stack.catch_up()

    assert logged(stack, "record set aside", account_id=investor.id, cause="SQLSTATE 55P03")
    assert heard(stack)[others_lost_child] == "Archived"


@pytest.mark.parametrize("lost", ["an erasure", "a withdrawal", "a decision"])
def test_it_stays_closed_rather_than_serve_what_was_taken_away(stack, investor, reviewer, lost):
    consent = f"/persons/{investor.add_person()['id']}/consent"
    succeeded(investor.post(consent, CONSENT))
    application, dump = kyc.submitted(investor), Dump(stack)
    {
        "an erasure": lambda: erase(stack, investor.id, "--kyc", "erase"),
        "a withdrawal": lambda: succeeded(investor.delete(consent)),
        "a decision": lambda: kyc.approved(application, reviewer),
    }[lost]()
    take_back(stack, dump)

    by_catch_up = f"NEW.owner_id = '{investor.id}' AND NEW.actor_id = 'catch-up'"
    with trigger(stack, "INSERT ON audit", by_catch_up, LASTING):
        stack.keep_ledger()

    assert stack.sql("SELECT standing FROM ledger") == [(1,)]
    assert logged(stack, "record set aside", account_id=investor.id, cause="SQLSTATE 54000")
    stack.catch_up()
