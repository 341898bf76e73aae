"""Showing scans, and counting as seen only those that were."""

from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.browser import Tab
from tests.support.scans import HEIC

pytestmark = pytest.mark.live

FILES = "**/files/*"


@pytest.fixture
def far_tab(browser, stack):
    """The same server under another name, so that its scans are on another origin, as in S3."""
    tab = Tab(browser, stack.url.replace("127.0.0.1", "localhost"))
    yield tab
    tab.context.close()
    assert tab.errors + tab.violations == []


def has_one_unseen_scan(tab):
    tab.press("a")
    expect(tab.page.get_by_role("dialog")).to_contain_text("Scans not seen: 1")
    tab.press("Escape")


def picture(width, height):
    file = BytesIO()
    Image.new("L", (width, height)).save(file, "PNG")
    return {"content": file.getvalue()}


def test_a_picture_zooms_and_turns_a_pdf_is_framed_and_heic_downloads(apply, tab, begin):
    pdf, heic = {"content_type": "application/pdf"}, {"content_type": "image/heic"}
    apply(scans=[picture(400, 200), pdf, heic])
    begin()

    tab.press("ArrowRight")
    image = tab.page.get_by_role("img", name="Licence · 1")
    expect(image).to_be_visible()
    tab.press("0")
    fitted = image.bounding_box()
    tab.press("+")
    assert image.bounding_box()["width"] > fitted["width"] > fitted["height"]
    tab.press("t")
    assert image.bounding_box()["width"] < image.bounding_box()["height"]

    with tab.page.expect_response(lambda each: each.request.resource_type == "document") as framed:
        tab.press("ArrowRight")
    assert framed.value.headers["content-type"] == "application/pdf"

    tab.press("ArrowRight")
    tab.sees("This browser cannot show HEIC")
    with tab.page.expect_download() as download:
        tab.press("s", "Enter")
    assert Path(download.value.path()).read_bytes() == HEIC


@pytest.mark.parametrize("claimed_end", ["2020-01-01T00:00:00Z", "2200-01-01T00:00:00Z"])
def test_a_dead_link_is_renewed(apply, tab, begin, claimed_end):
    def spoil(route):
        snapshot = route.fetch().json()
        scan = snapshot["documents"][0]["scans"][0]
        scan |= {"url": scan["url"][:-20], "expiresAt": claimed_end}
        route.fulfill(json=snapshot)

    apply()
    tab.page.route("**/snapshot", spoil, times=1)

    begin()

    expect(tab.page.get_by_role("img", name="Russian passport")).to_be_visible()


@pytest.mark.parametrize("status", [403, 503])
def test_a_pdf_that_did_not_load_is_unseen_until_a_retry_shows_it(apply, tab, begin, status):
    apply(scans=[{"content_type": "application/pdf"}])
    begin()
    expect(tab.page.get_by_role("img", name="Russian passport")).to_be_visible()
    tab.page.route(FILES, lambda route: route.fulfill(status=status, json={}), times=1)

    tab.press("ArrowRight")

    tab.sees("The scan did not load")
    has_one_unseen_scan(tab)
    with tab.page.expect_request("**/snapshot"):
        tab.press("s", "Enter")
    expect(tab.page.locator(".tab.seen")).to_have_count(2)


def test_a_pdf_from_another_origin_is_seen_only_on_the_reviewers_word(apply, far_tab, reviewer):
    tab = far_tab
    apply(scans=[{"content_type": "application/pdf"}])
    tab.page.goto(f"/review#token={reviewer.token}")
    tab.page.get_by_role("button", name="Next request").click()
    expect(tab.page.get_by_role("img", name="Russian passport")).to_be_visible()
    tab.page.route(FILES, lambda route: route.fulfill(status=503, json={}), times=1)

    tab.press("ArrowRight")

    tab.sees("cannot tell whether the PDF loaded")
    has_one_unseen_scan(tab)
    with tab.page.expect_response(FILES) as framed:
        tab.page.get_by_role("button", name="Try again").click()
    assert framed.value.headers["content-type"] == "application/pdf"
    tab.sees("cannot tell whether the PDF loaded")
    tab.press("s", "Enter")
    expect(tab.page.locator(".tab.seen")).to_have_count(2)


def test_a_download_is_seen_only_on_the_reviewers_word(apply, tab, begin):
    apply(scans=[{"content_type": "image/heic"}])
    begin()
    expect(tab.page.get_by_role("img", name="Russian passport")).to_be_visible()
    tab.press("ArrowRight")

    with tab.page.expect_download():
        tab.page.get_by_role("button", name="Download").click()

    has_one_unseen_scan(tab)
    tab.page.get_by_role("button", name="I have seen it").click()
    expect(tab.page.locator(".tab.seen")).to_have_count(2)
