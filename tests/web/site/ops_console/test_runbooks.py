"""Runbooks inside /ops. Only `web` runs, so the page always has a problem to look up."""

import pytest
from playwright.sync_api import expect

from tests.support.commands import paused, stopped
from tests.support.ops_console import Operator, button

pytestmark = pytest.mark.live

MANUAL = "**/ops/manual?*"
NO_RELAY = "No relay process is running"
PHONE = {"viewport": {"width": 360, "height": 640}, "color_scheme": "dark"}


@pytest.fixture(scope="module")
def stack(factory):
    with factory.live(["web"], private_postgres=True) as stack:
        yield stack


@pytest.fixture
def sign_in(browser, stack):
    opened = []

    def sign_in(**options):
        opened.append(Operator(browser, stack, **options))
        return opened[-1]

    yield sign_in
    for tab in opened:
        tab.context.close()
        assert tab.misdeeds() == []


def open_runbook(tab, problem):
    button(tab.problem(problem), "Runbook").click()


def link(tab, name):
    return tab.dialog.get_by_role("link", name=name, exact=True).first


def reads(tab, heading):
    __tracebackhide__ = True
    expect(tab.dialog.get_by_role("heading", level=3)).to_have_text(heading)


def preload(tab, *, failures=0):
    """Open the console afresh, and wait until it has the runbooks."""
    tab.page.goto("about:blank")  # so that no request of the first visit counts
    if failures:
        tab.page.route(MANUAL, lambda route: route.abort(), times=failures)
    with tab.page.expect_request_finished(lambda request: "/ops/manual?" in request.url):
        tab.page.goto(f"/ops#token={tab.client.token}")
    expect(tab.problem(NO_RELAY)).to_be_visible()


def test_a_problem_opens_its_own_section_and_no_other(sign_in):
    tab = sign_in()

    open_runbook(tab, NO_RELAY)

    reads(tab, "ProfileProcessMissing")
    expect(tab.dialog.get_by_role("row", name="relay")).to_contain_text("wait in the outbox")
    expect(tab.dialog).not_to_contain_text("ProfileServiceSilent")


def test_links_and_the_way_back_work_by_keyboard_alone(sign_in):
    tab = sign_in()
    runbook, text = button(tab.problem(NO_RELAY), "Runbook"), tab.dialog.get_by_role("article")
    tab.tab_to(runbook)
    tab.press("Enter")
    expect(text).to_be_focused()
    tab.press("Shift+Tab", "Enter")
    reads(tab, "Alerts")

    tab.tab_to(link(tab, "A corrupt record"))
    scrolled = text.evaluate("(text) => text.scrollTop")
    tab.tab_to(link(tab, "If it stays at 503"))
    assert text.evaluate("(text) => text.scrollTop") > scrolled
    tab.press("Enter")
    reads(tab, "If it stays at 503")
    expect(text).to_be_focused()

    tab.press("Shift+Tab", "Shift+Tab", "Enter")
    expect(link(tab, "If it stays at 503")).to_be_in_viewport()
    tab.press("Shift+Tab", "Enter")
    reads(tab, "ProfileProcessMissing")
    expect(button(tab.dialog, "Back")).to_have_count(0)
    tab.press("Escape")
    expect(runbook).to_be_focused()
    assert tab.page.url.endswith("/ops")


@pytest.mark.parametrize("options", [{}, PHONE], ids=["desktop", "phone"])
def test_all_the_runbooks_fit_the_screen_and_are_accessible(sign_in, options):
    tab = sign_in(**options)
    open_runbook(tab, NO_RELAY)
    button(tab.dialog, "Whole page").click()
    reads(tab, "Alerts")

    text = tab.dialog.get_by_role("article")
    assert text.evaluate("(text) => text.scrollWidth - text.clientWidth") == 0
    for name in "Back", "Close":
        expect(button(tab.dialog, name)).to_be_in_viewport(ratio=1)
    assert tab.axe_findings() == []


def test_the_text_is_marked_as_english_on_a_russian_page(sign_in):
    tab = sign_in(locale="ru")

    button(tab.problem("relay"), "Инструкция").click()

    expect(tab.dialog.locator("h3:lang(en)")).to_have_text("ProfileProcessMissing")
    expect(tab.dialog.locator("h2:lang(ru)")).to_contain_text("на английском")


def test_the_manual_opens_while_postgresql_is_down(sign_in, stack):
    with stopped(stack, "postgres"):
        tab = sign_in()
        open_runbook(tab, "PostgreSQL is down")
        reads(tab, "ProfileDependencyDown")

        link(tab, "upgrade").click()
        reads(tab, "Upgrades")


def test_a_runbook_opens_while_web_hangs(sign_in, stack):
    tab = sign_in()
    preload(tab)

    with paused(stack, "web"):
        open_runbook(tab, "ProfileServiceSilent")
        reads(tab, "ProfileServiceSilent")


def test_runbooks_are_fetched_again_by_themselves_and_other_pages_on_request(sign_in):
    tab = sign_in()
    preload(tab, failures=1)

    tab.page.route(MANUAL, lambda route: route.abort())
    open_runbook(tab, NO_RELAY)
    button(tab.dialog, "Whole page").click()
    link(tab, "Monitoring").click()
    expect(tab.dialog.get_by_role("alert")).to_have_text("The service does not answer.")

    tab.page.unroute(MANUAL)
    button(tab.dialog, "Try again").click()
    reads(tab, "Monitoring")
