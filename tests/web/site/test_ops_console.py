"""Someone on call at /ops, in Chromium. Each test leaves the service well again."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import Tab
from tests.support.commands import paused, stopped
from tests.support.ops import dead_letter, held_event
from tests.support.programs import ROOT

pytestmark = pytest.mark.live

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def stack(factory):
    with factory.live(private_postgres=True) as stack:
        yield stack


@pytest.fixture
def tab(browser, stack, ops):
    tab = Tab(browser, stack.url)
    tab.page.goto(f"/ops#token={ops.token}")
    tab.sees("All is well")
    yield tab
    tab.context.close()
    assert tab.misdeeds() == []


def part(tab, name):
    return tab.page.get_by_role("region", name=name, exact=True)


def problem(tab, text):
    return part(tab, "Verdict").get_by_role("listitem").filter(has_text=text)


def test_a_dead_letter_appears_and_is_replayed(tab, stack):
    user, _ = dead_letter(stack, LastName="Sealedmark")

    expect(problem(tab, "1 dead letter")).to_contain_text("ProfileDeadLetters")
    letter = part(tab, "Dead letters from identity").get_by_role("row").filter(has_text=user.id)
    expect(letter).to_contain_text("SQLSTATE P0001")
    assert "Sealedmark" not in tab.page.content()
    letter.get_by_role("button", name="Replay").click()

    tab.sees("All is well")
    expect(letter).to_have_count(0)
    assert user.profile()["lastName"] == "Sealedmark"


def test_problems_are_fixed_from_their_own_lines(tab, stack, investor):
    dead_letter(stack), dead_letter(stack), held_event(stack, investor)
    stack.sql("UPDATE dead_letter SET reason = %s", MARKUP)
    # Neither running nor soon due, or its hourly run could mend it before the click.
    resting = "runner_id = NULL, leased_until = NULL, due_at = now() + interval '1 hour'"
    failed = "succeeded = false, finished_at = now()"
    stack.sql(f"UPDATE job SET {failed}, {resting} WHERE name = 'prune'")
    tab.sees("Working, with 3 problems")
    expect(part(tab, "Dead letters from identity")).to_contain_text(MARKUP)

    for text in "2 dead letters", "Kafka refused 1 event", "The job prune failed":
        problem(tab, text).get_by_role("button").click()
        expect(problem(tab, text)).to_have_count(0)

    tab.sees("All is well")


def test_expired_events_and_a_consumer_that_cannot_read_are_problems(tab, stack):
    dead_letter(stack)
    stack.sql("UPDATE dead_letter SET reason = 'Expired'")
    expect(problem(tab, "expired unread")).to_contain_text("ProfileIdentityEventsLost")
    expect(problem(tab, "dead letter")).to_have_count(0)
    stack.sql("DELETE FROM dead_letter")

    with stopped(stack, "identity"):
        stack.env["KAFKA_PREFIX"] = "missing."
        stack.launch("identity")
        del stack.env["KAFKA_PREFIX"]
        expect(problem(tab, "cannot be read")).to_contain_text("ProfileIdentityStopped")
        expect(part(tab, "Identity lag")).to_contain_text("cannot read")
        stack.stop("identity")

    tab.sees("All is well")


def test_a_killed_worker_is_marked_as_gone(tab, stack):
    workers, pid = tab.page.get_by_role("group", name="worker"), stack["worker"].pid
    killed = workers.get_by_role("listitem").filter(has_text=f"{pid}@")
    expect(killed).to_contain_text("up ")

    stack.kill("worker")

    expect(killed).to_contain_text("gone")
    expect(workers).to_contain_text("none live")
    expect(problem(tab, "No worker process is running")).to_be_visible()
    tab.sees("Act now")

    stack.start("worker")
    expect(problem(tab, "One worker process is gone")).to_contain_text("Still running: 1")
    stack.sql("UPDATE process SET seen_at = now() - interval '16 minutes' WHERE pid = %s", pid)
    tab.sees("All is well")


def test_refreshes_keep_the_focus_and_follow_the_language(tab, stack):
    run = part(tab, "Jobs").get_by_role("button").last
    run.focus()

    dead_letter(stack)
    tab.sees("Dead letters from identity")
    expect(run).to_be_focused()

    tab.page.get_by_role("button", name="Русский").click()
    tab.sees("Не применено событий identity: 1")
    tab.press("a", "Enter")
    tab.sees("Всё в порядке")


def test_it_stays_fresh_while_redis_is_down(tab, stack):
    with stopped(stack, "redis"):
        expect(problem(tab, "Redis is down")).to_contain_text("Writes go on")
        expect(part(tab, "Redis queues")).to_contain_text("Redis does not answer")
        dead_letter(stack)
        problem(tab, "1 dead letter").get_by_role("button").click()
        expect(problem(tab, "1 dead letter")).to_have_count(0)

    tab.sees("All is well")


def test_without_postgresql_it_names_the_cause_and_marks_its_figures_as_old(tab, stack):
    with stopped(stack, "postgres"):
        expect(problem(tab, "PostgreSQL is down")).to_contain_text("ProfileDependencyDown")
        tab.sees("Out of date")
        expect(part(tab, "Processes")).to_be_visible()

        tab.page.reload()
        tab.sees("No figures yet")
        expect(part(tab, "Dependencies")).to_contain_text("PostgreSQL down")
        expect(part(tab, "Dependencies")).to_contain_text("Redis up")

    tab.sees("All is well")


def test_a_database_that_waits_to_catch_up_is_not_shown_as_working(tab, stack):
    with stopped(stack, "clock"):
        stack.sql("UPDATE ledger SET standing = 1")
        expect(problem(tab, "has not caught up")).to_contain_text("ProfileRecovering")
        tab.sees("Act now")

    tab.sees("All is well")


def test_a_hung_service_is_not_shown_as_well(tab, stack):
    with paused(stack, "web"):
        tab.sees("The service does not answer")
        expect(part(tab, "Dependencies")).to_contain_text("PostgreSQL unknown")

    tab.sees("All is well")


def test_someone_without_the_permission_sees_no_figures(tab, care):
    tab.page.goto(f"/ops#token={care.token}")

    tab.sees("You need the permission profile.ops.")
    expect(part(tab, "Processes")).to_have_count(0)


def test_every_runbook_that_the_page_names_is_written():
    named = re.findall(r'"(Profile\w+)"', (ROOT / "web/static/ops/problems.js").read_text())
    written = re.findall(r"^#+ (\w+)$", (ROOT / "docs/runbooks/alerts.md").read_text(), re.M)

    assert named
    assert set(named) <= set(written)
