"""The row that decides when a job runs, and who runs it."""

from datetime import timedelta

import pytest

from contracts.kit.clock import now
from manage.opening import operator
from models.ops.job import JobRow
from tests.support.inprocess import opened

NAME = "specimen"


def tomorrow():
    return now() + timedelta(days=1)


@pytest.fixture
def run(database_url):
    with opened(database_url):
        JobRow.declare(NAME, now() - timedelta(days=1))
        yield JobRow.claim_running(NAME)


def test_a_running_job_is_neither_sent_nor_claimed_again(run):
    assert JobRow.claim_sending() == []
    assert JobRow.claim_running(NAME) is None


def test_a_job_asked_for_while_it_runs_runs_once_more(run):
    JobRow.ask_run(operator(), NAME)
    run.finish(tomorrow(), succeeded=True)

    JobRow.claim_running(NAME).finish(tomorrow(), succeeded=True)

    assert JobRow.claim_running(NAME) is None


@pytest.mark.parametrize("succeeded", [True, False])
def test_work_left_over_hastens_a_job_unless_it_failed(run, succeeded):
    JobRow.make_due_unless_failed(NAME)
    run.finish(tomorrow(), succeeded=succeeded)
    assert JobRow.claim_sending() == []

    JobRow.make_due_unless_failed(NAME)

    assert JobRow.claim_sending() == ([NAME] if succeeded else [])


def test_a_runner_that_lost_its_lease_changes_nothing(run):
    JobRow.update(leased_until=now() - timedelta(seconds=1)).execute()
    successor = JobRow.claim_running(NAME)

    run.finish(tomorrow(), succeeded=True)

    assert not run.renew(1, 2)
    assert successor.renew(1, 2)


def test_a_job_handed_back_is_sent_at_once(run):
    run.hand_back()

    assert JobRow.claim_sending() == [NAME]
