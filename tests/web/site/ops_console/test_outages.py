"""What /ops says while requests fail, and while a process or a dependency is away."""

import re
import time
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.commands import paused, stopped
from tests.support.handbook import Fault, HandbookStandIn
from tests.support.ops import audited, dead_letter
from tests.support.ops_console import button, damaged
from tests.support.scans import Slot

pytestmark = pytest.mark.live

RED, GREEN = re.compile(r"\bbad\b"), re.compile(r"\bgood\b")
RECORD_VERDICTS = """(verdict) => {
    window.said = [];
    const options = {subtree: true, childList: true, characterData: true};
    new MutationObserver(() => said.push(verdict.textContent)).observe(verdict, options);
}"""


@pytest.fixture(scope="module")
def handbook():
    with HandbookStandIn() as handbook:
        yield handbook


@pytest.fixture(scope="module")
def stack(factory, handbook):
    with factory.live(private_postgres=True, env=handbook.env) as stack:
        yield stack


def names_the_failure(console, response, operation, words):
    code = response.json()["code"]
    assert response.status_code >= 500
    expect(console.problem(f"{operation}:").first).to_contain_text(code)
    expect(console.row("Requests", operation)).to_contain_text(f"{words} {code}")
    expect(console.part("Self-service")).to_contain_text("% failed")
    expect(console.verdict).not_to_have_class(GREEN)


def test_a_renamed_scans_folder_is_named(console, stack, investor):
    slot, away = Slot(investor), stack.folder / "away"
    stack.storage.rename(away)
    try:
        names_the_failure(
            console, slot.announce(), "createScanUpload", "Storage is away, or refuses"
        )
        expect(console.part("Dependencies")).to_contain_text("Storage down")
        expect(console.part("Processes")).to_contain_text("cannot use: Storage")
    finally:
        away.rename(stack.storage)


def test_a_failing_handbook_is_named(console, investor, handbook):
    change = {"citizenshipCountryId": str(handbook.add("GE", "Georgia", "Грузия"))}
    with handbook.failing(Fault.ERROR):
        refused = investor.patch(f"/persons/{investor.self_id}", change)

        names_the_failure(console, refused, "updatePerson", "The handbook is away")
        expect(console.part("Dependencies")).to_contain_text("Handbook down")


def test_a_damaged_record_is_named_until_it_is_acknowledged(console, stack, investor):
    person_id = investor.add_person()["id"]
    with damaged(stack, person_id):
        refused = investor.get(f"/persons/{person_id}")
    names_the_failure(console, refused, "getPerson", "A record cannot be decrypted")
    failing = console.problem("getPerson:")
    expect(failing).to_contain_text(re.compile(r"ProfileServerErrors · last \d+\ss ago"))

    offers = button(console.verdict, "Acknowledge")
    for left in reversed(range(offers.count())):
        offers.first.click()
        expect(offers).to_have_count(left)

    console.sees("All is well")
    expect(failing).to_contain_text("acknowledged")
    assert set(audited(stack, console.client)) == {("acknowledgeFinding",)}
    with damaged(stack, person_id):
        investor.get(f"/persons/{person_id}")
    expect(console.verdict).to_have_class(RED)


def test_a_locked_table_is_named(console, stack, investor):
    with closing(stack.connect()) as holder:
        holder.cursor().execute("LOCK TABLE template")

        refused = investor.get("/requisite-templates")

        names_the_failure(
            console, refused, "listRequisiteTemplates", "PostgreSQL is away, or too slow"
        )


def test_without_worker_and_clock_writes_are_not_being_applied(console, stack):
    missing = console.problem("No worker process is running")
    with stopped(stack, "worker"):
        expect(missing).to_contain_text("Writes go on through the clock")
        with stopped(stack, "clock"):
            expect(missing).to_contain_text("Writes are not being applied")
            expect(console.verdict).not_to_contain_text("Writes go on")
            console.sees("Act now")


def test_a_frozen_postgresql_puts_the_blame_on_no_process(console, stack):
    console.verdict.evaluate(RECORD_VERDICTS)

    with paused(stack, "postgres"):
        time.sleep(12)  # the length of the fault, which must outlast a process's 7 s of silence
        expect(console.problem("PostgreSQL is down")).to_be_visible()

    console.finds_all_well()
    said = console.page.evaluate("said")
    assert any("PostgreSQL is down" in each for each in said)
    assert [each for each in said if "ProfileProcess" in each] == []


def test_a_killed_worker_is_no_problem_once_another_has_begun(console, stack):
    workers = console.page.get_by_role("group", name="worker")
    killed = workers.get_by_role("listitem").filter(has_text=f"{stack['worker'].pid}@")
    expect(killed).to_contain_text("up ")

    stack.kill("worker")
    expect(killed).to_contain_text("gone")
    expect(workers).to_contain_text("none live")
    expect(console.problem("No worker process is running")).to_be_visible()

    stack.start("worker")
    expect(killed).to_contain_text("replaced")
    console.finds_all_well()


def test_a_worker_that_is_gone_for_good_can_be_acknowledged(console, stack):
    stack.start("worker-2")
    expect(console.page.get_by_role("group", name="worker")).to_contain_text("2 live")
    stack.kill("worker-2")

    button(console.problem("One worker process is gone"), "Acknowledge").click()

    console.finds_all_well()
    expect(console.problem("ProfileProcessSilent")).to_contain_text("acknowledged")
    stack.sql("DELETE FROM process WHERE pid = %s", stack["worker-2"].pid)


def test_a_consumer_that_cannot_read_is_a_problem(console, stack):
    with stopped(stack, "identity"):
        stack.env["KAFKA_PREFIX"] = "missing."
        stack.launch("identity")
        del stack.env["KAFKA_PREFIX"]
        expect(console.problem("ProfileIdentityStopped")).to_contain_text(
            "cannot be read (UNKNOWN_TOPIC_OR_PART)"
        )
        expect(console.part("Identity lag")).to_contain_text("cannot read")
        stack.stop("identity")


def test_it_stays_fresh_while_redis_is_down(console, stack):
    with stopped(stack, "redis"):
        expect(console.problem("Redis is down")).to_contain_text("Writes go on")
        expect(console.part("Redis queues")).to_contain_text("Redis does not answer")
        dead_letter(stack)
        button(console.problem("1 dead letter"), "Replay all").click()
        expect(console.problem("1 dead letter")).to_have_count(0)

    console.finds_all_well()


def test_without_postgresql_it_names_the_cause_and_marks_its_figures_as_old(console, stack):
    with stopped(stack, "postgres"):
        expect(console.problem("PostgreSQL is down")).to_contain_text("ProfileDependencyDown")
        console.sees("Out of date")
        expect(console.part("Processes")).to_be_visible()
        assert console.axe_findings() == []

        console.page.reload()
        console.sees("No figures yet")
        expect(console.part("Dependencies")).to_contain_text("PostgreSQL down")
        expect(console.part("Dependencies")).to_contain_text("Redis up")

    console.finds_all_well()


def test_a_database_that_waits_to_catch_up_is_not_shown_as_working(console, stack):
    with stopped(stack, "clock"):
        stack.sql("UPDATE ledger SET standing = 1")
        expect(console.problem("has not caught up")).to_contain_text("ProfileRecovering")
        expect(console.part("Ledger")).to_contain_text("the database is catching up")

    expect(console.part("Ledger")).to_contain_text(re.compile("caught up .* ago"))
    button(console.problem("ProfileCaughtUp"), "Acknowledge").click()
    console.finds_all_well()


def test_a_hung_service_is_not_shown_as_well(console, stack):
    with paused(stack, "web"):
        expect(console.problem("does not answer")).to_contain_text("ProfileServiceSilent")
        expect(console.verdict).to_have_class(RED)
        expect(console.part("Dependencies")).to_contain_text("PostgreSQL unknown")

    console.finds_all_well()


@pytest.mark.parametrize(
    ("path", "alert", "headline"),
    [
        ("verdict", "ProfileServerErrors", "Act now"),
        ("overview", "ProfileRequestsFailing", "Working, with"),
    ],
)
def test_a_refused_reading_is_a_problem_with_its_error(console, path, alert, headline):
    refusal = {"title": "Too busy.", "code": "PROFILE_OVERLOADED"}

    console.page.route(f"**/ops/{path}*", lambda route: route.fulfill(status=503, json=refusal))

    expect(console.problem(alert)).to_contain_text("Too busy. (PROFILE_OVERLOADED)")
    console.sees(headline)


def test_a_tab_that_comes_back_into_view_is_not_green_until_it_is_answered(console):
    console.page.route("**/ops/verdict", lambda _: None)

    tone = console.verdict.evaluate("""async (verdict) => {
        const now = Date.now;
        Date.now = () => now() + 60_000;
        document.dispatchEvent(new Event("visibilitychange"));
        await null;
        return verdict.className;
    }""")

    assert not GREEN.search(tone)


def test_someone_without_the_permission_sees_no_figures(console, care):
    console.page.goto(f"/ops#token={care.token}")

    console.sees("You need the permission profile.ops.")
    expect(console.part("Processes")).to_have_count(0)
