"""/docs in a real browser."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from manage.local.identity import Identity
from tests.support.browser import Tab
from tests.support.described import DOCUMENT, steps
from tests.support.dev import Dev
from tests.support.factory import running
from tests.support.gateway import behind_gateway
from tests.support.stack import PATIENT

pytestmark = pytest.mark.live

PHONE = {"width": 390, "height": 844}


def authorize(page, **tokens):
    page.get_by_role("button", name="Authorize", exact=True).click()
    expect(page.locator(".auth-container", has_text="investor").locator("input")).to_be_focused()
    for role, token in tokens.items():
        form = page.locator(".auth-container", has=page.locator(f"h4 code:text-is('{role}')"))
        form.get_by_role("textbox").fill(token)
        form.get_by_role("button", name="Apply credentials").click()
    page.locator(".close-modal").click()


def try_out(page, section, name):
    block = page.locator(f"#operations-{section.replace(' ', '_')}-{name}")
    block.locator(".opblock-summary-control").click()
    block.locator("button", has_text="Try it out").click()
    return block


def execute(block):
    """Returns the answer, once the page shows it."""
    with block.page.expect_response(lambda each: each.request.resource_type == "fetch") as sent:
        block.locator("button", has_text="Execute").click()
    answer = sent.value
    expect(block.locator(".loading-container")).to_have_count(0)
    shown = block.locator(".live-responses-table tbody .response-col_status")
    expect(shown).to_have_text(str(answer.status))
    assert answer.ok, f"{answer.url}: {answer.text()}"
    return answer


def test_every_operation_succeeds_from_top_to_bottom_under_make_run(browser, tmp_path):
    with running(Dev(tmp_path, env=PATIENT)) as dev:
        url, identity = dev.settings()["PIN_PUBLIC_URL"], Identity(dev.folder)
        tab = Tab(browser, url)
        page, roles = tab.page, DOCUMENT["components"]["securitySchemes"]
        page.goto("/docs")
        authorize(page, **{role: identity.token(role) for role in roles})
        order = [(section, operation["operationId"]) for section, operation in steps()]

        shown = page.locator(".opblock").evaluate_all("all => all.map((each) => each.id)")
        assert shown == [f"operations-{tag.replace(' ', '_')}-{name}" for tag, name in order]
        for section, name in order:
            block = try_out(page, section, name)
            execute(block)
            block.locator(".opblock-summary-control").click()
        assert tab.misdeeds() == []


def test_a_phone_can_add_any_type_of_document_under_a_gateways_path(browser, new_stack):
    stack = new_stack(at=None)
    investor = stack.new_investor()
    with behind_gateway(stack) as url:
        tab = Tab(browser, url, viewport=PHONE, is_mobile=True)
        page = tab.page
        page.goto(f"{url}/docs")
        authorize(page, investor=investor.token)
        execute(try_out(page, "Profile", "getMyProfile"))

        block = try_out(page, "Documents", "addPersonDocument")
        expect(block.get_by_placeholder("personId")).to_have_value(investor.self_id)
        block.locator(".examples-select select").first.select_option("Snils")
        added = execute(block)

        assert added.json()["type"] == "Snils"
        assert urlsplit(added.url).path.startswith(urlsplit(url).path)
        block.locator(".opblock-section-request-body").get_by_role("tab", name="Schema").click()
        tab.sees("#0 NewPassportRu")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        assert tab.misdeeds() == []
