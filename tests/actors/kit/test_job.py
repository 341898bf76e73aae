"""Schedules are rows in PostgreSQL. The `prune` job stands for all jobs here."""

from functools import partial

import pytest

from actors.kit.job import RETRY_PAUSE
from models.ops.job import RESEND
from tests.support.commands import (
    CRASH,
    at_once,
    logged,
    trigger,
)
from tests.support.jobs import assert_success, midway, miss_ticks


@pytest.fixture
def stack(new_stack):
    stack = new_stack()
    stack.tick()
    return stack


def test_missed_ticks_are_made_up_once_by_two_clocks_and_two_workers(stack):
    with trigger(stack, "UPDATE OF started_at ON job", "NEW.name = 'prune'", "NULL") as starts:
        miss_ticks(stack)

        at_once([stack.send_jobs] * 2)
        (message,) = stack.mailbox.waiting
        at_once([partial(stack.mailbox.run, message)] * 2)

        assert_success(stack)
        stack.advance(RESEND)
        stack.tick()
        assert starts() == 1


def test_a_job_whose_message_is_lost_is_sent_again(stack):
    miss_ticks(stack)
    stack.send_jobs()
    assert b'"prune"' in stack.mailbox.waiting.pop()

    stack.advance(RESEND)
    stack.tick()

    assert_success(stack)


def test_a_job_that_sets_a_record_aside_is_marked_failed_and_tried_again_soon(stack):
    failed = """
        SELECT 1 FROM job WHERE name = 'prune' AND NOT succeeded
            AND due_at BETWEEN finished_at AND finished_at + interval '6 minutes'
    """
    with midway(stack, CRASH):
        miss_ticks(stack)
        stack.tick()
    assert stack.sql(failed)
    assert logged(stack, "record set aside", work="prune", cause="SQLSTATE P0001")

    stack.advance(RETRY_PAUSE)
    stack.tick()

    assert_success(stack)


def test_a_crashed_job_is_marked_failed(stack, monkeypatch):
    monkeypatch.setattr("actors.jobs.prune.KEPT_FOR", None)
    miss_ticks(stack)

    stack.tick()

    assert stack.sql("SELECT succeeded FROM job WHERE name = 'prune'") == [(False,)]
    assert logged(stack, "job crashed", job="prune", cause="TypeError")
