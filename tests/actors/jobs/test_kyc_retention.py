"""The end of the KYC requests that an erasure kept."""

from datetime import timedelta

import pytest

from tests.support import kyc
from tests.support.full_account import fill_account
from tests.support.restores import Dump, restored
from tests.support.subjects import erase, recoverable, stored_files

FIVE_YEARS = timedelta(days=5 * 365 + 2)


def pass_time(stack, gap):
    stack.tick()
    stack.advance(gap)
    for _ in range(2):  # the second deletes the files
        stack.tick()


@pytest.mark.parametrize(("years", "period"), [(None, FIVE_YEARS), ("1", timedelta(days=366))])
def test_the_key_and_the_scans_go_when_the_time_is_up_and_the_rows_stay(new_stack, years, period):
    stack = new_stack(env={"PIN_KYC_RETENTION_YEARS": years})
    account, bystander = fill_account(stack), fill_account(stack)
    erase(stack, account.id, "--kyc", "keep")
    kept = {account.marks[name] for name in ("issuer", "scan", "comment")}

    pass_time(stack, period - timedelta(days=1))
    assert recoverable(stack, kept) == kept
    pass_time(stack, timedelta(days=2))

    assert not recoverable(stack, account.marks.values())
    assert not stored_files(stack, account.id)
    assert len(stack.sql("SELECT 1 FROM verification WHERE owner_id = %s", account.id)) == 2
    assert len(recoverable(stack, bystander.marks.values())) == len(bystander.marks)


def test_a_date_that_was_changed_in_sql_ends_nothing(new_stack):
    stack = new_stack()
    account = fill_account(stack)
    erase(stack, account.id, "--kyc", "keep")
    stack.sql("UPDATE erasure SET created_at = '2001-01-01'")

    pass_time(stack, timedelta(days=1))

    assert recoverable(stack, [account.marks["scan"]])


def test_a_later_request_of_the_same_account_stays(new_stack):
    stack = new_stack()
    user = stack.new_investor()
    first = kyc.approved(kyc.submitted(user), stack.staff("reviewer"))
    erase(stack, user.id, "--document", first.passport_id, "--kyc", "keep")
    second = kyc.submitted(user, number="999999")

    pass_time(stack, FIVE_YEARS + timedelta(days=1))

    assert stack.sql("SELECT id::text FROM verification WHERE erased_at IS NULL") == [(second.id,)]
    assert stored_files(stack, user.id) == {second.file_id}


def test_a_restore_does_not_start_the_period_anew(new_stack):
    stack = new_stack()
    account, dump = fill_account(stack), Dump(stack)
    erase(stack, account.id, "--kyc", "keep")
    stack.advance(FIVE_YEARS)

    restored(stack, dump)
    pass_time(stack, timedelta(days=1))

    assert not recoverable(stack, account.marks.values())
