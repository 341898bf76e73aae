"""An investor whose account has no room for another scan."""

import pytest

from tests.support.clients import succeeded
from tests.support.scans import PNG, Slot

pytestmark = pytest.mark.live

WORDS = {
    "en-GB": ("Russian passport", "Choose files", "no room for more scans. Remove those"),
    "ru-RU": ("Паспорт", "Выбрать файлы", "Место для сканов закончилось. Удалите ненужные"),
}


@pytest.fixture(scope="module")
def stack(factory):
    with factory.stepped(env={"PIN_SCAN_QUOTA_MIB": 5}) as shared:
        yield shared


@pytest.mark.parametrize("locale", WORDS)
def test_the_refusal_says_what_frees_room(new_phone, investor, locale):
    passport, picker, refusal = WORDS[locale]
    succeeded(Slot(investor).announce())
    phone = new_phone(locale=locale).open(investor)

    phone.tap(passport)
    phone.choose_file("page.png", PNG, picker)

    phone.sees(refusal)
