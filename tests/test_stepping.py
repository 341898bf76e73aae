"""What the tests of rules rely on: time moves as one, and nothing happens by itself."""

import time
from datetime import timedelta

import pytest

from contracts.kit.clock import elapsed, now
from tests.support.clients import succeeded
from tests.support.clock import START
from tests.support.commands import ASYNC, children, create
from tests.support.waiting import eventually

YEAR = timedelta(days=365)


def test_python_postgresql_and_a_columns_default_move_together(new_stack):
    stack, began = new_stack(), elapsed()
    user = stack.new_investor()

    with stack.later(YEAR):
        create(user)
        (times,) = stack.sql("SELECT now(), clock_timestamp(), created_at, not_before FROM command")
        assert {each.date() for each in (*times, now())} == {(START + YEAR).date()}

    assert {each.date() for each in (stack.sql("SELECT now()")[0][0], now())} == {START.date()}
    assert elapsed() - began >= YEAR.total_seconds()


def test_a_command_and_its_event_wait_for_their_steps(new_stack):
    stack = new_stack()
    user, unpublished = (
        stack.new_investor(),
        "SELECT count(*) FROM outbox WHERE published_at IS NULL",
    )

    create(user, headers=ASYNC)
    assert (children(user), stack.sql(unpublished)) == ([], [(1,)])
    stack.work()
    assert (children(user), stack.sql(unpublished)) == (["Проба"], [(2,)])
    stack.relay()
    assert stack.sql(unpublished) == [(0,)]


def test_an_unmarked_test_may_not_poll_sleep_or_start_processes(live_stack):
    for wait in lambda: eventually(lambda: True), lambda: time.sleep(0.01), live_stack:
        with pytest.raises(pytest.fail.Exception, match="needs the mark `live`"):
            wait()


def test_a_shared_stack_is_whole_after_another_that_moved_time(stack, factory):
    user = stack.new_investor()

    with factory.stepped() as inner:
        inner.advance(YEAR)

    succeeded(create(user))
    assert now().date() == START.date()
