"""Nothing typed is lost or saved twice, whatever the network, the token or another tab does."""

import pytest
from playwright.sync_api import expect

from infra.countries import country_id
from tests.support import kyc
from tests.support.account_page import PASSPORT
from tests.support.clients import succeeded
from tests.support.scans import PNG

pytestmark = pytest.mark.live

WIFE = {"Relation to you": "Spouse", "Last name": "Образцова", "First name": "Проба"}
KEPT = "What you typed is still here"
RUSSIA = str(country_id("RU"))


def relatives(user):
    return succeeded(user.get("/persons"))["items"][1:]


def documents(user):
    everything = {"includeArchived": "true"}
    return succeeded(user.get(f"/persons/{user.self_id}/documents", params=everything))["items"]


def lose_answers(phone, pattern="**/api/**"):
    """The service does each write, and the page never hears of it."""

    def handle(route):
        if route.request.method == "GET":
            return route.continue_()
        route.fetch()
        return route.abort()

    phone.page.route(pattern, handle)


def save_unheard(phone):
    lose_answers(phone)
    phone.tap("Save")
    phone.sees(KEPT)
    phone.page.unroute_all()


def save_unsent(phone):
    def handle(route):
        return route.continue_() if route.request.method == "GET" else route.abort()

    phone.page.route("**/api/**", handle)
    phone.tap("Save")
    phone.sees(KEPT)
    phone.page.unroute_all()


def begin_wife(phone, investor):
    phone.open(investor).tap("Family", "Add a relative")
    phone.fill(WIFE)


def test_a_form_outlives_a_dead_network(phone, investor):
    begin_wife(phone, investor)
    phone.context.set_offline(True)
    phone.tap("Save")
    phone.sees(KEPT)

    phone.context.set_offline(False)
    phone.tap("Save")

    phone.is_at("Образцова Проба")
    assert len(relatives(investor)) == 1


@pytest.mark.parametrize("later", [{}, {"First name": "Анна", "Middle name": ""}])
def test_a_person_whose_answer_was_lost_is_made_once_with_the_last_values(phone, investor, later):
    begin_wife(phone, investor)
    phone.fill({"Middle name": "Лишняя"})
    save_unheard(phone)

    phone.fill(later)
    phone.tap("Save")
    if later:
        expect(phone.page.get_by_role("dialog")).to_contain_text("Образцова Проба Лишняя")
        phone.agree("Cancel")
        phone.tap("Save")
        phone.page.get_by_label("Change that record").check()
        phone.agree("Save")

    phone.is_at("Образцова Анна" if later else "Образцова Проба Лишняя")
    assert len(relatives(investor)) == 1


def test_but_the_form_can_be_used_for_somebody_else(phone, investor):
    begin_wife(phone, investor)
    save_unheard(phone)

    phone.fill({"Relation to you": "Child", "First name": "Анна"})
    phone.tap("Save")
    phone.page.get_by_label("Add another").check()
    phone.agree("Save")

    phone.is_at("Образцова Анна")
    assert [each["firstName"] for each in relatives(investor)] == ["Проба", "Анна"]


def test_a_document_that_replaces_another_is_made_once_too(phone, investor):
    investor.add_passport()
    phone.open(investor).tap("Russian passport", "Replace with", "Russian passport")
    phone.fill(PASSPORT)
    lose_answers(phone)
    phone.tap("Save")
    phone.agree("Save")
    phone.sees(KEPT)

    phone.page.unroute_all()
    phone.fill({"Number": "765 000"})
    phone.tap("Save")
    phone.page.get_by_label("Change that record").check()
    phone.agree("Save")

    phone.sees("•••• 5000")
    assert [each["status"] for each in documents(investor)] == ["Archived", "Active"]


@pytest.mark.parametrize("later", [{}, {"Place of birth": "Тверь"}])
def test_an_edit_whose_answer_was_lost_is_no_conflict_with_itself(phone, investor, later):
    phone.open(investor).tap("Fill in your details")
    phone.fill({"Date of birth": "1.1.1990", "Place of birth": "Твер "})
    save_unheard(phone)

    phone.fill(later)
    phone.tap("Save")

    phone.sees("Add your passport")
    stored = succeeded(investor.get(f"/persons/{investor.self_id}"))["birthPlace"]
    assert stored == later.get("Place of birth", "Твер")


def test_a_hidden_value_is_in_conflict_with_another_tabs_edit_but_not_its_own(phone, investor):
    paper = investor.add_document(investor.self_id, "Custom", title="Licence")
    phone.open(investor).tap("Licence", "Edit")
    phone.fill({"Title": "Permit"})
    save_unheard(phone)
    phone.tap("Save")
    phone.sees("Filled in")

    phone.tap("Edit")
    phone.fill({"Title": "Mine"})
    save_unsent(phone)
    path = f"/persons/{investor.self_id}/documents/{paper['id']}"
    succeeded(investor.patch(path, {"fields": {"title": "Theirs"}}))
    phone.tap("Save")

    phone.sees("have changed since you began")
    assert documents(investor)[0]["title"] == "Theirs"


def test_another_try_asks_about_a_cost_that_has_arisen_meanwhile(phone, investor, reviewer):
    draft = kyc.drafted(investor)
    phone.open(investor).tap("Образцов", "Edit")
    phone.fill({"Date of birth": "02.01.1990"})
    save_unsent(phone)
    succeeded(investor.post(f"{draft.path}/submit"))
    kyc.approved(draft, reviewer)

    phone.tap("Save")

    expect(phone.page.get_by_role("dialog")).to_contain_text("verification will end")


def test_another_try_does_not_go_to_whom_a_proxy_has_signed_in_since(phone, investor, stack):
    other = stack.new_investor(FirstName="Другой")
    phone.context.set_extra_http_headers({"Authorization": f"Bearer {investor.token}"})
    phone.page.goto("/account")
    phone.tap("Family", "Add a relative")
    phone.fill(WIFE)
    save_unsent(phone)

    phone.context.set_extra_http_headers({"Authorization": f"Bearer {other.token}"})
    phone.tap("Save")

    phone.is_at("Hello, Другой")
    assert relatives(other) == []


def test_a_save_is_shown_even_if_nothing_can_be_read_after_it(phone, investor):
    def last_answer(route):
        answer = route.fetch()
        phone.page.route("**/me", lambda route: route.abort())
        route.fulfill(response=answer)

    begin_wife(phone, investor)
    phone.page.route("**/persons", last_answer)
    phone.tap("Save")

    phone.sees("may be out of date")
    phone.is_at("Образцова Проба")


def test_a_slow_question_does_not_open_over_another_record_and_others_wait(phone, investor):
    investor.add_passport()
    investor.add_document(investor.self_id, "Custom", title="Licence")
    phone.open(investor).tap("Russian passport")
    held = []
    phone.page.route("**/me", lambda route: held.append(route), times=1)
    phone.tap("Move to the archive", "Back", "Licence", "Move to the archive")
    phone.sees("the last change is still being saved")

    held.pop().continue_()
    expect(phone.page.locator("[aria-busy=true]")).to_have_count(0)

    expect(phone.page.get_by_role("dialog")).to_have_count(0)
    phone.tap("Move to the archive")
    expect(phone.page.get_by_role("dialog")).to_contain_text("Licence")


def test_a_write_that_waits_for_a_worker_is_made_once_however_often_save_is_pressed(
    phone, investor, stack
):
    begin_wife(phone, investor)
    phone.context.set_extra_http_headers({"Prefer": "respond-async"})
    phone.button("Save").dblclick()
    phone.tap("Received")
    phone.field("First name").press_sequentially("x")
    expect(phone.field("First name")).to_have_value("Проба")

    stack.until(lambda: relatives(investor))

    phone.is_at("Образцова Проба")
    assert len(relatives(investor)) == 1


def test_a_scan_whose_answer_was_lost_is_attached_once(phone, investor):
    investor.add_passport()
    phone.open(investor).tap("Russian passport")
    lose_answers(phone, "**/scans")
    phone.choose_file("page.png", PNG)
    phone.sees("The service does not answer")

    phone.page.unroute_all()
    phone.tap("Try again")

    phone.sees("The scan is added")
    assert len(documents(investor)[0]["scans"]) == 1


def test_another_tabs_edit_is_kept_and_a_clash_is_shown_before_it_is_overwritten(phone, investor):
    path = f"/persons/{investor.add_person()['id']}"
    phone.open(investor).tap("Family", "Образцова", "Edit")
    phone.fill({"Place of birth": "Тверь", "Middle name": "Пробовна"})
    succeeded(investor.patch(path, {"birthPlace": "Псков", "firstName": "Анна"}))

    phone.tap("Save")
    phone.shows_error("Place of birth", "Saved in another window: Псков")
    expect(phone.field("Place of birth")).to_have_value("Тверь")
    assert succeeded(investor.get(path))["birthPlace"] == "Псков"
    phone.tap("Save")

    phone.is_at("Образцова Анна Пробовна")
    assert succeeded(investor.get(path))["birthPlace"] == "Тверь"


def expire_and_save(phone):
    phone.page.route("**/api/**", lambda route: route.fulfill(status=401, json={}))
    phone.tap("Save")
    phone.sees("What you typed is kept while this page stays open")
    assert "Образц" not in phone.page.content()
    phone.page.unroute_all()


def test_a_form_outlives_its_token(phone, investor):
    begin_wife(phone, investor)
    expire_and_save(phone)

    phone.open(investor).tap("Save")

    phone.is_at("Образцова Проба")


def test_but_does_not_pass_to_the_next_user(phone, investor, stack):
    begin_wife(phone, investor)
    expire_and_save(phone)

    phone.open(stack.new_investor(FirstName="Другой")).is_at("Hello, Другой")

    phone.tap("Family", "Add a relative")
    expect(phone.field("Last name")).to_have_value("")


@pytest.mark.parametrize("claims", [{"name": "Образец"}, {"idp": "specimen@example.com"}])
def test_a_token_that_may_hold_personal_data_is_not_stored(phone, investor, stack, claims):
    phone.open(investor).page.reload()
    phone.is_at("Hello, Образец")

    phone.open(stack.user(investor.id, **claims))

    assert phone.stored() == {"session": {}, "local": {}}


def test_a_form_outlives_going_elsewhere_and_a_change_of_language(phone, investor):
    begin_wife(phone, investor)
    phone.page.go_back()
    phone.tap("Home", "Not saved yet")
    phone.page.get_by_role("button", name="Русский").click()

    expect(phone.field("Фамилия")).to_have_value("Образцова")
    expect(phone.field("Кем вам приходится")).to_have_value("Spouse")
    assert "Образц" not in str(phone.stored()) + str(phone.page.evaluate("history.state"))


def test_leaving_the_page_or_the_form_asks_first(phone, investor):
    begin_wife(phone, investor)
    with phone.page.expect_event("dialog") as asked:
        phone.page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()

    phone.tap("Cancel")
    phone.agree("Discard")

    phone.tap("Add a relative")
    expect(phone.field("Last name")).to_have_value("")


def test_a_form_works_while_the_list_of_countries_is_away(phone, investor):
    succeeded(investor.patch(f"/persons/{investor.self_id}", {"citizenshipCountryId": RUSSIA}))
    phone.page.route("**/countries", lambda route: route.abort())
    phone.open(investor).tap("Fill in your details")
    phone.sees("The list of countries is unavailable")
    phone.fill({"Date of birth": "01.01.1990"})
    phone.tap("Save", "Образцов")

    phone.sees("Russia")
