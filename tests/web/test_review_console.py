"""A reviewer's work at /review, in Chromium, on a stack whose queue no other module fills."""

from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support import kyc
from tests.support.browser import Tab
from tests.support.clients import succeeded
from tests.support.scans import HEIC, upload_scan

FILES = "**/files/*"
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.fixture(scope="module")
def stack(factory):
    with factory.stack(["web", "worker", "identity", "clock"]) as stack:
        yield stack


@pytest.fixture
def apply(stack):
    """Submits a passport, and a licence with `scans`. The queue is emptied after the test."""
    made = []

    def apply(last_name="Образцов", scans=(), licence=None, **passport):
        user, others = stack.new_investor(LastName=last_name), []
        if scans or licence:
            fields = {"title": "Licence"} | (licence or {})
            others.append(user.add_document(user.self_id, "Custom", **fields)["id"])
        for scan in scans:
            upload_scan(user, user.self_id, others[0], **scan)
        made.append(kyc.submitted(user, *others, **passport))
        return made[-1]

    yield apply
    for each in made:
        each.user.post(f"{each.path}/revoke")


@pytest.fixture
def begin(tab, reviewer):
    """Signs in and takes the next request."""

    def begin(last_name="Образцов"):
        tab.page.goto(f"/review#token={reviewer.token}")
        tab.sees("Next request")
        tab.press("n")
        is_open(tab, last_name)

    return begin


@pytest.fixture
def far_tab(browser, stack):
    """The same server under another name, so that its scans are on another origin, as in S3."""
    tab = Tab(browser, stack.url.replace("127.0.0.1", "localhost"))
    yield tab
    tab.context.close()
    assert tab.errors + tab.violations == []


def is_open(tab, last_name):
    expect(tab.page.get_by_role("heading", name=last_name)).to_be_focused()


def group(tab, name):
    return tab.page.get_by_role("region", name=name).get_by_role("button")


def has_one_unseen_scan(tab):
    tab.press("a")
    expect(tab.page.get_by_role("dialog")).to_contain_text("Scans not seen: 1")
    tab.press("Escape")


def commands(tab):
    return [each.url.rpartition("/")[2] for each in tab.requests if each.method == "POST"]


def picture(width, height):
    file = BytesIO()
    Image.new("L", (width, height)).save(file, "PNG")
    return {"content": file.getvalue()}


def test_one_request_is_approved_and_the_next_rejected_from_the_keyboard(apply, tab, begin):
    first, second = apply("Первый"), apply("Второй")
    begin("Первый")

    tab.press("a", "Space", "Enter")
    is_open(tab, "Второй")
    tab.press("j", "x", *"j" * 8, "Space", "r", "3")
    tab.page.keyboard.type("Number and name differ")
    tab.press("Control+Enter")

    tab.sees("The queue is empty")
    assert first.statuses() == ("Verified", "Approved")
    rejected = second.current()
    assert rejected["rejectionCode"] == "DataMismatch"
    assert rejected["comment"] == "Number and name differ"
    assert rejected["problems"] == [
        {"documentId": None, "field": "lastName"},
        {"documentId": second.passport_id, "field": "number"},
    ]


def test_no_slip_approves_and_a_release_returns_the_request(apply, tab, begin):
    application = apply()
    begin()

    tab.press("a", "a", "Enter", "Enter", "Control+Enter")
    expect(tab.page.get_by_role("dialog")).to_be_visible()
    tab.page.get_by_role("button", name="Cancel").click()
    tab.press("f", "x", "a")
    tab.sees("Some fields are ticked as faulty")
    tab.press("u")

    tab.sees("Back in the queue")
    assert application.statuses() == ("Pending", "Submitted")


def test_markup_stays_text_and_personal_data_stays_in_the_page(apply, tab, begin, reviewer):
    licence = {"title": f"T{MARKUP}", "extra": {f"K{MARKUP}": f"V{MARKUP}"}}
    application = apply(f"N{MARKUP}", [{"name": f"F{MARKUP}.png"}], licence)
    begin(f"N{MARKUP}")

    tab.press("ArrowRight")
    tab.page.get_by_role("checkbox", name=f"V{MARKUP}").check()
    tab.press("r", "6")
    tab.page.keyboard.type(MARKUP)

    for shown in "TKVF":
        tab.sees(shown + MARKUP)
    expect(tab.page.locator("b, img[src=x]")).to_have_count(0)
    assert (tab.page.url, tab.page.title()) == (f"{tab.origin}/review", "KYC review · pin-profile")
    assert tab.stored() == {"session": {"pin-profile.token.review": reviewer.token}, "local": {}}
    tab.press("Control+Enter")
    tab.sees("The queue is empty")
    assert application.current()["comment"] == MARKUP


def test_russian_words_and_a_russian_layout_keep_the_work(apply, tab, begin):
    application = apply()
    begin()
    tab.press_russian("о", "KeyJ")
    tab.press_russian("ч", "KeyX")

    tab.page.get_by_role("button", name="Русский").click()

    expect(tab.page.get_by_role("checkbox", name="Фамилия")).to_be_checked()
    expect(tab.page.locator("html")).to_have_attribute("lang", "ru")
    tab.press_russian("к", "KeyR")
    tab.press("1", "Control+Enter")
    tab.sees("Очередь пуста")
    assert application.current()["problems"] == [{"documentId": None, "field": "lastName"}]


def test_the_queue_marks_the_overdue_and_offers_only_idle_claims(apply, tab, stack, reviewer):
    old, fresh, idle, busy = apply(), apply(), apply("Забытый"), apply()
    older = "UPDATE verification SET submitted_at = now() - %s * interval '1 hour' WHERE id = %s"
    stack.sql(older, 49.5, old.id)
    stack.sql(older, 47.5, fresh.id)
    for each in idle, busy:
        kyc.taken(each, stack.staff("reviewer"))
    kyc.idle_for(stack, idle, 61)

    tab.page.goto(f"/review#token={reviewer.token}")

    expect(group(tab, "Waiting")).to_contain_text(["2 d 1 h over 48 h", "1 d 23 h"])
    expect(tab.page.get_by_text("over 48 h")).to_have_count(1)
    expect(group(tab, "Idle")).to_have_count(1)
    tab.press("q", "Enter")
    is_open(tab, "Забытый")
    expect(group(tab, "My claims")).to_contain_text([idle.id[-8:]])


def test_warnings_are_shown_and_repeated_before_an_approval(apply, tab, begin, stack):
    stack.new_investor().add_passport(number="654321")
    apply(scans=[{}], licence={"expiresAt": "2020-06-30"}, number="654321")
    begin()
    warnings = ["Expired: last valid on 30.06.2020", "1 other account holds this document"]
    for warning in warnings:
        tab.sees(warning)
    expect(tab.page.get_by_role("img", name="Russian passport")).to_be_visible()

    tab.press("a")

    for warning in [*warnings, "Scans not seen: 1"]:
        expect(tab.page.get_by_role("dialog")).to_contain_text(warning)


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


def test_a_request_revoked_meanwhile_says_so_and_leaves_the_page(apply, tab, begin):
    application = apply()
    begin()
    expect(group(tab, "My claims")).to_have_count(1)
    tab.press("a", "Space")
    succeeded(application.user.post(f"{application.path}/revoke"))

    tab.press("Enter")

    tab.sees("The applicant withdrew it")
    assert "Образцов" not in tab.page.content()


def test_a_take_over_is_noticed_and_next_passes_what_others_took(apply, tab, begin, stack):
    lost, snatched, _ = apply(), apply(), apply("Третий")
    colleague = stack.staff("reviewer")
    tab.page.clock.install()
    begin()
    kyc.idle_for(stack, lost, 61)
    kyc.taken(lost, colleague)

    tab.page.clock.fast_forward("00:30")
    tab.sees("Another reviewer has taken it")

    def snatch(route):
        kyc.taken(snatched, colleague)
        route.continue_()

    tab.page.route(f"**{snatched.path}/take", snatch)
    tab.press("Escape", "n")
    is_open(tab, "Третий")


def test_a_lost_answer_is_asked_for_again_under_the_same_key(apply, tab, begin):
    def lose(route):
        route.fetch()
        route.abort()

    application = apply()
    begin()
    tab.page.route("**/approve", lose, times=1)

    tab.press("a", "Space", "Enter")

    tab.sees(f"Approved: {application.id[-8:]}")
    first, second = (each.headers for each in tab.requests if each.url.endswith("/approve"))
    assert first["idempotency-key"] == second["idempotency-key"]


def test_a_decision_answered_202_is_followed_to_its_outcome(apply, tab, begin):
    application = apply()
    begin()
    tab.context.set_extra_http_headers({"Prefer": "respond-async"})

    tab.press("a", "Space", "Enter")

    tab.sees("The queue is empty")
    assert any("/commands/" in each.url for each in tab.requests)
    assert application.statuses() == ("Verified", "Approved")


@pytest.mark.parametrize("before", [["r", "3"], ["a"], []], ids=["reject", "approve", "no dialog"])
def test_typing_through_a_loss_claims_and_decides_nothing(apply, tab, begin, before):
    lost, following = apply(), apply("Второй")
    tab.page.clock.install()
    begin()
    # The lists are read apart, and a revocation between two of them would look like a take-over.
    expect(group(tab, "My claims")).to_have_count(1)
    tab.press(*before)
    succeeded(lost.user.post(f"{lost.path}/revoke"))
    tab.page.clock.fast_forward("00:30")
    tab.sees("The applicant withdrew it")

    tab.page.keyboard.type("no data \n\t \nname a ", delay=50)
    tab.press("Control+Enter", "n")

    assert commands(tab) == ["take"]
    assert following.statuses() == ("Pending", "Submitted")
    expect(tab.page.get_by_role("dialog", name="no longer yours")).to_be_visible()
    assert "Образцов" not in tab.page.content()
    tab.press("Escape", "n")
    is_open(tab, "Второй")


def test_a_comment_typed_before_a_reason_is_chosen_rejects_nothing(apply, tab, begin):
    apply()
    begin()

    tab.page.keyboard.type("rthe scan is blurred\n")

    expect(tab.page.get_by_label("Comment")).to_be_focused()
    assert commands(tab) == ["take"]


def test_no_dialog_opens_on_a_request_that_is_about_to_leave(apply, tab, begin):
    apply(), apply("Второй")
    begin()
    held = []
    tab.page.route("**/reject", lambda route: held.append(route))
    tab.page.get_by_role("button", name="Reject").click()

    with tab.page.expect_request("**/reject"):
        tab.press("1", "Control+Enter")
    expect(tab.page.get_by_role("button", name="Reject")).to_be_focused()
    tab.press("Enter")

    assert tab.page.get_by_role("dialog").count() == 0
    held[0].continue_()
    is_open(tab, "Второй")


def test_next_takes_idle_claims_in_their_turn(apply, tab, begin, stack):
    busy, _, idle, _ = apply(), apply("Первый"), apply("Забытый"), apply("Последний")
    for each in busy, idle:
        kyc.taken(each, stack.staff("reviewer"))
    kyc.idle_for(stack, idle, 61)
    begin("Первый")

    for following in "Забытый", "Последний":
        tab.press("a", "Space", "Enter")
        is_open(tab, following)


def test_the_queue_is_no_longer_empty_once_a_claim_falls_idle(apply, tab, stack, reviewer):
    idle = kyc.taken(apply(), stack.staff("reviewer"))
    tab.page.clock.install()
    tab.page.goto(f"/review#token={reviewer.token}")
    tab.sees("The queue is empty")

    kyc.idle_for(stack, idle, 61)
    tab.page.clock.fast_forward("00:30")

    tab.sees("Next request")


def test_an_unreadable_request_is_reported_passed_and_released(apply, tab, begin, stack):
    damaged, _, _ = apply(), apply("Второй"), apply("Третий")
    stack.sql("UPDATE verification SET snapshot = snapshot || 'x' WHERE id = %s", damaged.id)

    begin("Второй")

    tab.sees(f"{damaged.id[-8:]}: A stored record cannot be decrypted")
    group(tab, "My claims").get_by_text("Release").click()
    tab.sees(f"Back in the queue: {damaged.id[-8:]}")
    expect(group(tab, "Waiting")).to_contain_text(["did not open", "1 document"])
    tab.press("a", "Space", "Enter")
    is_open(tab, "Третий")
    assert damaged.statuses() == ("Pending", "Submitted")


def test_a_request_that_cannot_be_taken_is_passed(apply, tab, begin):
    damaged, _ = apply(), apply("Второй")
    tab.page.route(f"**{damaged.path}/take", lambda route: route.fulfill(status=500))

    begin("Второй")

    expect(group(tab, "Waiting")).to_contain_text(["did not open"])


def test_an_outage_of_snapshots_leaves_the_queue_unclaimed(apply, tab, reviewer):
    apply("Первый"), apply(), apply(), apply()
    tab.page.route("**/snapshot", lambda route: route.fulfill(status=503))
    tab.page.goto(f"/review#token={reviewer.token}")
    tab.sees("Next request")

    for _ in range(3):
        tab.press("n")
        expect(tab.page.locator(".desk")).to_have_attribute("aria-busy", "false")

    tab.sees("Some of your claims did not open")
    assert commands(tab) == ["take", "take"]
    tab.page.unroute("**/snapshot")
    tab.press("n")
    is_open(tab, "Первый")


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
