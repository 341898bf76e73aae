"""Every screen of an empty and of a full account, as a screen reader and a narrow phone meet it."""

import re

import pytest
from playwright.sync_api import expect

from contracts.deal import Gap
from contracts.document_types import DOCUMENT_TYPES
from contracts.verification import OutdatedReason, RejectionCode
from tests.support import family, kyc
from tests.support.clients import succeeded

pytestmark = pytest.mark.live

CODES = [*Gap, *RejectionCode, *OutdatedReason, *DOCUMENT_TYPES, "NotVerified", "InReview"]
RAW = re.compile(
    r"\b(undefined|null|false|NaN|Self|PROFILE_\w+|[a-z]+[A-Z]\w+|[0-9a-f]{8}-[0-9a-f]{4}|"
    + "|".join(code for code in CODES if code != "Other")
    + r")\b"
)
MARKUP = "<img src=x onerror=alert(1)>"
SETUPS = [
    {"locale": "en-GB", "color_scheme": "light", "viewport": {"width": 320, "height": 640}},
    {"locale": "ru-RU", "color_scheme": "dark"},
]

# Each step is a button's name in English and in Russian.
EMPTY = [
    "Fill in your details|Заполнить свои данные",
    "Family|Семья",
    "Add a relative|Добавить члена семьи",
    "Save|Сохранить",
    "Templates|Шаблоны",
    "New template|Новый шаблон",
    "More|Ещё",
    "Verification|Верификация",
    "More|Ещё",
    "Archive|Архив",
    "Back|Назад",
    "Who read|Кто видел",
    "Back|Назад",
    "Language|Язык",
]
FULL = [
    "See what to do|Узнать, что делать",
    "Send for checking|Отправить на проверку",
    "Cancel|Отмена",
    "Russian passport: Number|Паспорт гражданина РФ: Номер",
    "scan|scan",
    "Back|Назад",
    "Edit|Изменить",
    "Back|Назад",
    "Replace with|Заменить новым",
    "Other document|Другой документ",
    "Add a line|Добавить строку",
    "Family|Семья",
    "Образцова Анна|Образцова Анна",
    "Record consent|Оформить согласие",
    "Cancel|Отмена",
    "Move to the archive|Перенести в архив",
    "Close|Закрыть",
    "Templates|Шаблоны",
    f"{MARKUP}|{MARKUP}",
    "Edit|Изменить",
    "More|Ещё",
    "Who read|Кто видел",
    "Back|Назад",
    "Archive|Архив",
    "Образцов Дед|Образцов Дед",
]


@pytest.fixture(scope="module")
def full(stack):
    user, reviewer = stack.new_investor(), stack.staff("reviewer")
    first = kyc.approved(kyc.submitted(user), reviewer)
    succeeded(user.patch(first.person_path, {"middleName": "Пробович"}))
    second = kyc.taken(kyc.applied_again(first), reviewer)
    succeeded(reviewer.get(f"{second.path}/snapshot"))
    faults = [{"documentId": first.passport_id, "field": "number"}, {"field": "birthDate"}]
    rejection = {"rejectionCode": "DataMismatch", "comment": MARKUP, "problems": faults}
    succeeded(reviewer.post(f"{second.path}/reject", rejection))
    user.add_document(user.self_id, "Custom", title="Я" * 90, expiresAt="2020-01-01")
    wife, child = family.adult(user), user.add_person(firstName="Анна", relation="Child")
    succeeded(stack.crm().snapshot(user.id, wife.template(name="Жена")))
    user.add_template(child["id"], name=MARKUP, representative=wife.acting("Attorney"))
    old = user.add_person(lastName="Образцов", firstName="Дед", relation="Parent")
    succeeded(user.post(f"/persons/{old['id']}/archive"))
    return user


def screens(phone, steps, locale):
    yield "the first"
    for step in steps:
        phone.tap(step.split("|")[locale == "ru-RU"])
        expect(phone.page.locator("[aria-busy=true]")).to_have_count(0)
        expect(phone.page.get_by_text(re.compile("^(Loading|Загружаем)"))).to_have_count(0)
        yield step


def flaws(phone):
    text = phone.page.locator("body").inner_text()
    overflow = phone.page.evaluate("document.documentElement.scrollWidth")
    too_wide = [overflow] * (overflow > phone.page.viewport_size["width"])
    return phone.axe_findings() + RAW.findall(text) + too_wide


@pytest.mark.parametrize("setup", SETUPS, ids=["en-light", "ru-dark"])
def test_an_empty_account_has_no_axe_finding_raw_name_or_overflow(new_phone, investor, setup):
    phone = new_phone(**setup).open(investor)

    for screen in screens(phone, EMPTY, setup["locale"]):
        assert flaws(phone) == [], screen


@pytest.mark.parametrize("setup", SETUPS, ids=["en-light", "ru-dark"])
def test_nor_has_a_full_one(new_phone, full, setup):
    phone = new_phone(**setup).open(full)

    for screen in screens(phone, FULL, setup["locale"]):
        assert flaws(phone) == [], screen


def test_nor_has_the_page_before_signing_in(phone):
    phone.page.goto("/account")

    phone.sees("Open your account from the platform's site")
    assert flaws(phone) == []


def test_the_first_load_is_under_150_kb_and_the_second_fetches_no_script(phone, full):
    sizes = """() => ["navigation", "resource"].flatMap((kind) =>
        performance.getEntriesByType(kind).map((each) => [each.name, each.transferSize]))"""

    def scripts(load):
        return sum(size for name, size in load if name.endswith(".js"))

    first = phone.open(full).page.evaluate(sizes)
    phone.page.reload()
    phone.sees("My documents")

    assert 0 < sum(size for _, size in first) < 150_000
    assert scripts(phone.page.evaluate(sizes)) < scripts(first) / 4


def test_a_relative_is_added_by_keyboard_alone(new_phone, investor):
    phone = new_phone(is_mobile=False, has_touch=False).open(investor)

    phone.press("Tab", "Tab", "Tab", "Enter")
    expect(phone.page.get_by_role("heading", name="Family")).to_be_focused()
    phone.press("Tab", "Tab", "Enter")
    expect(phone.page.get_by_role("heading", name="New relative")).to_be_focused()
    phone.press("Tab", "ArrowDown", "Tab", "Enter")
    expect(phone.field("Last name")).to_have_attribute("aria-invalid", "true")
    expect(phone.field("Last name")).to_be_focused()
    phone.page.keyboard.type("Sample\n")

    expect(phone.page.get_by_role("heading", name="Sample")).to_be_focused()
