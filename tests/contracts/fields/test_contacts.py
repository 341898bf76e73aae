"""Phones, addresses, pasted text and locales. Escapes stand for Cyrillic twins."""

import pytest

from contracts.fields import Email, Locale, Phone
from contracts.fields.text import address
from tests.contracts.support import read, refusals

PHONE, EMAIL, TEXT = Phone(allow_none=True), Email(allow_none=True), address()
LOCALE = Locale()


@pytest.mark.parametrize(
    ("field", "typed", "stored"),
    [
        (PHONE, "+8 499 123-45-67", "+74991234567"),
        (PHONE, "+8(912)3456789", "+79123456789"),
        (PHONE, "+89001234567", "+79001234567"),
        (PHONE, "+84 99 123 45 67", "+84991234567"),
        (PHONE, "+84991234567", "+84991234567"),
        (PHONE, "+86 138 0013 8000", "+8613800138000"),
        *((PHONE, mask, None) for mask in ("+7", "8 (___) ___ __ __", "+375 (  )   -  -", "нет")),
        (EMAIL, "t\u0435st@ex\u0430mple.org", "test@example.org"),
        (EMAIL, "anna.\u0441@example.\u043erg", "anna.c@example.org"),
        (EMAIL, "anna@пpимер.рф", "anna@пример.рф"),
        *((EMAIL, each, each) for each in ("анна@пример.рф", "anna@пример.com", "n@a.example")),
        (EMAIL, "-", None),
        (TEXT, "г. Усть\x02Илимск", "г. Усть-Илимск"),
        (TEXT, "г. Усть\ufffe\r\nИлимск, 1\x02я линия", "г. Усть-Илимск, 1-я линия"),
        (TEXT, "г. Усть\u00adИлимск, ули\u00adца", "г. Усть-Илимск, улица"),
        (TEXT, "Ростов\u00adна\u00adДону, д. 5\u00ad7", "Ростов-на-Дону, д. 5-7"),
        (TEXT, "г. Усть-\nИлимск", "г. Усть-Илимск"),
        (EMAIL, "anna@it\u2011пример.рф", "anna@it-пример.рф"),
        (TEXT, "—", None),
        (LOCALE, "SR_cyrl_rs", "sr-Cyrl-RS"),
        (LOCALE, "zh-hant", "zh-Hant"),
    ],
)
def test_a_value_is_read_as_it_was_meant(field, typed, stored):
    assert read(field, typed) == stored


@pytest.mark.parametrize(
    ("field", "typed", "code"),
    [
        (PHONE, "+8499 123-45-67", "AmbiguousPhone"),
        (PHONE, "+84 01 221 23 45", "InvalidFormat"),
        (PHONE, "+7 (900) 123-__-__", "InvalidFormat"),
        (PHONE, "+79", "InvalidFormat"),
        *((EMAIL, each, "MixedAlphabets") for each in ("anna@mail.ру", "анна@example.org")),
        (EMAIL, "anna@\u0435\u0445\u0430.example", "MixedAlphabets"),
        (EMAIL, "ivanoв@example.org", "MixedAlphabets"),
        (TEXT, "г. Екатерин\x02бург", "AmbiguousHyphen"),
        (LOCALE, "uz-Abcd-UZ", "InvalidFormat"),
    ],
)
def test_a_doubtful_value_is_refused_with_the_cause(field, typed, code):
    assert refusals(read, field, typed) == {"value": code}
