"""A page full of trouble, to axe and on screens of every width."""

import pytest
from playwright.sync_api import expect

from tests.support.commands import ASYNC, create
from tests.support.ops import dead_letter, held_event
from tests.support.ops_console import Operator, broken_letters, failed_command
from tests.support.rotation import activate_new_key

pytestmark = pytest.mark.live

PHONE = {"width": 360, "height": 740}
# What reaches past the screen's edge, or its card's.
SPILLS = """[...document.querySelectorAll(".top *, .card, .card *, dialog *")]
    .filter((each) => each.checkVisibility() && !each.closest("thead"))
    .filter((each) => {
        const frame = each.parentElement.closest(".card, dialog") ?? document.body;
        return each.getBoundingClientRect().right > frame.getBoundingClientRect().right + 1;
    })
    .map((each) => each.outerHTML.slice(0, 100))"""
HEIGHTS = "(all) => all.map((each) => each.getBoundingClientRect().height)"


@pytest.fixture(scope="module")
def stack(factory):
    with factory.live() as stack:
        user = stack.new_investor()
        user.add_template(document_ids=[user.add_passport()["id"]])
        broken_letters(stack, 51), dead_letter(stack), held_event(stack, user)
        failed_command(stack, user)
        stack.run("remind"), stack.run("remind")
        stack.stop("worker", "clock")
        create(user, headers=ASYNC)
        activate_new_key(stack)
        yield stack


@pytest.fixture(params=[("en-GB", "light"), ("ru-RU", "dark")], ids="-".join)
def console(browser, stack, request):
    locale, scheme = request.param
    console = Operator(browser, stack, locale=locale, color_scheme=scheme)
    with console.context:
        for shown in ".parked", ".failed", ".held", ".pager", ".error", ".step", "details":
            expect(console.page.locator(shown).first).to_be_visible()
        yield console
    assert console.misdeeds() == []


def test_it_is_accessible_and_fits_every_screen(console):
    for width in 1440, 1200, 900, 768, 360:
        console.page.set_viewport_size({"width": width, "height": 800})
        assert console.page.evaluate(SPILLS) == [], width
        if width in (1440, 360):
            assert console.axe_findings() == [], width

    console.page.locator(".letters td .loses").first.click()
    expect(console.dialog).to_be_visible()
    assert console.page.evaluate(SPILLS) + console.axe_findings() == []


def test_on_a_phone_each_actor_is_beside_its_figures_and_buttons_are_in_reach(console):
    page = console.page
    page.set_viewport_size(PHONE)
    actor = page.locator(".actors tbody tr").filter(has_text="createPerson")

    actor.scroll_into_view_if_needed()

    for cell in actor.locator("td").all()[:7]:
        expect(cell).to_be_in_viewport(ratio=0.99)
    assert min(page.locator(".board button").evaluate_all(HEIGHTS)) >= 40
    assert page.locator(".top").bounding_box()["height"] < 50  # one row
    expect(page.locator(".top").get_by_role("button")).to_have_count(3)
