from datetime import date, timedelta
from uuid import UUID

import msgspec
import pytest
from marshmallow import validate

from contracts import fields
from contracts.fields.schema import Input
from contracts.kit.clock import today
from contracts.kit.values import Status
from tests.contracts.support import read, refusals
from tests.support.described import validator
from web.site.openapi.inputs import Inputs

TEXT, NAME, PHONE, EMAIL = fields.Text(12), fields.Name(), fields.Phone(), fields.Email()
PAST, ANY_DATE, ID = fields.PastDate(), fields.AnyDate(), fields.Id()
CHOICE, COUNT = fields.Choice(Status), fields.Count(1, 5)
LOCALE, ZONE = fields.Locale(), fields.TimeZone()
TEXT_LIKE = [TEXT, NAME, PHONE, EMAIL, PAST, ANY_DATE, ID, CHOICE, LOCALE, ZONE]
SOME_ID = UUID("3f2b8c1e-5d4a-4e6f-9a7b-0c1d2e3f4a5b")

DATES = [
    *("5.3.1990", "05-03-1990", "05 03 1990", "05,03,1990", "05–03–1990", "05. 03. 1990"),
    *("05031990", "19900305", "1990/3/5", "０５．０３．１９９０", "\u200e05.03.1990г."),
    *("5 марта 1990 г.", "«05» МАРТА 1990 года", "5-го мар. 1990", "5 March 1990", "05MAR1990"),
    *("March 5th, 1990", "5th of March 1990"),
]
ACCEPTED = [
    (TEXT, " a\r\n\tb\u2028c\u3000 ", "a b c"),
    (TEXT, "\ufeffи\u200b\u0306\u00adод\u200d\u3164", "йод"),
    (TEXT, "<b>№ 1</b>", "<b>№ 1</b>"),
    (TEXT, " " * 50 + "x" * 12, "x" * 12),
    (NAME, "Тест–Примерова", "Тест-Примерова"),
    *((NAME, name, name) for name in ("李", "Թեստյան", "अनुष्का", "علی\u200cرضا", "O`Test, Jr.")),
    *((PAST, text, date(1990, 3, 5)) for text in DATES),
    (PAST, "01.01.1900", date(1900, 1, 1)),
    (PAST, "20122012", date(2012, 12, 20)),
    (ANY_DATE, "31.12.2199", date(2199, 12, 31)),
    (PHONE, "(900) 123.45.67", "+79001234567"),
    (PHONE, "＋７ ９００ 123−45−67", "+79001234567"),
    (PHONE, "777 123 45 67", "+77771234567"),
    (PHONE, "(834) 367-78-95", "+78343677895"),
    (PHONE, "7011234567", "+77011234567"),
    (PHONE, "375 29 123-45-67", "+375291234567"),
    (PHONE, "8 (029) 123-45-67", "+375291234567"),
    (PHONE, "8 10 375 29 123 45 67", "+375291234567"),
    (PHONE, "00 49 30 123456", "+4930123456"),
    (PHONE, "998 90 123 45 67", "+998901234567"),
    (PHONE, "374 77 123456", "+37477123456"),
    (EMAIL, " Anna+pin@Example.COM\n", "Anna+pin@example.com"),
    (EMAIL, "anna@Пример.рф", "anna@пример.рф"),
    (ID, f" {str(SOME_ID).upper()} ", SOME_ID),
    (ID, SOME_ID.hex, SOME_ID),
    (CHOICE, " aRCHIVED ", Status.ARCHIVED),
    *((CHOICE, text, Status.ACTIVE) for text in ("Ａｃｔｉｖｅ", "Active.")),
    (NAME, "Ｔｅｓｔ", "Test"),
    (COUNT, 1, 1),
    (COUNT, 5, 5),
    (LOCALE, "RU_ru", "ru-RU"),
    (LOCALE, "KK", "kk"),
    (LOCALE, "sq-xk", "sq-XK"),
    (LOCALE, "es-419", "es-419"),
    (ZONE, " asia/almaty", "Asia/Almaty"),
    (ZONE, "america/new york", "America/New_York"),
    (ZONE, "utc", "UTC"),
]
REFUSED = [
    *((TEXT, text, "InvalidCharacter") for text in ("a\0", "a\x1b", "a\ud800")),
    (TEXT, "x" * 13, "TooLong"),
    (NAME, "я" * 101, "TooLong"),
    (NAME, "ʼ", "InvalidFormat"),
    *((NAME, text, "InvalidCharacter") for text in ("Анна2", "<b>Анна</b>", "Анна🙂")),
    *((PAST, text, "AmbiguousDate") for text in ("05.03.90", "5 мая 90", "050390", "12/31/1990")),
    *((PAST, text, "InvalidDate") for text in ("29.02.1900", "31.04.1990", "01.01.0000")),
    *((PAST, text, "InvalidFormat") for text in ("2020-W01-1", "5 ма 1990", "9" * 5000)),
    (PAST, "31.12.1899", "TooEarly"),
    (ANY_DATE, "9999-12-31", "TooLate"),
    *((PHONE, text, "InvalidCharacter") for text in ("+7 900 CALL NOW", "89001234567 доб. 1")),
    *((PHONE, text, "InvalidFormat") for text in ("926 123 45 678", "123-45-67", "9" * 300)),
    *((PHONE, text, "AmbiguousPhone") for text in ("8 777 123 45 6", "7777123456", "8343 677895")),
    *((EMAIL, text, "InvalidFormat") for text in ("a.ru", "a@localhost", "a b@c.ru", "a@b@c.ru")),
    (EMAIL, "a" * 250 + "@b.ru", "TooLong"),
    (ID, str(SOME_ID)[:-1], "InvalidFormat"),
    (CHOICE, "Deleted", "InvalidChoice"),
    *((COUNT, value, "WrongType") for value in (True, 1.9, 2.0, "2")),
    *((COUNT, value, "OutOfRange") for value in (0, 6, 10**30)),
    *((LOCALE, text, "InvalidFormat") for text in ("russian", "xx", "ru-ZZ", "ру")),
    *((ZONE, text, "InvalidFormat") for text in ("Moscow", "+03:00", "localtime", "../UTC")),
]


def short(value):
    return ascii(value)[:40] if isinstance(value, str) else type(value).__name__


@pytest.mark.parametrize(("field", "text", "value"), ACCEPTED, ids=short)
def test_a_usual_spelling_is_read_and_openapi_allows_its_canonical_form(field, text, value):
    assert read(field, text) == value
    described = Inputs().unnamed(Input.from_dict({"value": field})())
    assert validator(described, {}).is_valid({"value": msgspec.to_builtins(value)})


@pytest.mark.parametrize(("field", "text", "code"), REFUSED, ids=short)
def test_a_refusal_names_its_cause(field, text, code):
    assert refusals(read, field, text) == {"value": code}


@pytest.mark.parametrize("field", TEXT_LIKE, ids=short)
def test_text_fields_refuse_blanks_and_other_json_types(field):
    assert refusals(read, field, " \u200b\n") == {"value": "Required"}
    for value in (1, False, [], {}):
        assert refusals(read, field, value) == {"value": "WrongType"}


def test_a_blank_is_null_where_null_is_allowed_and_skips_validators():
    assert read(fields.Text(5, allow_none=True, validate=validate.Length(min=2)), " ") is None
    assert read(fields.PastDate(load_default=None), "") is None


@pytest.mark.parametrize("field", [*TEXT_LIKE, COUNT], ids=short)
def test_a_field_takes_its_own_example(field):
    assert str(read(field, field.metadata["example"])) == str(field.metadata["example"])


def test_a_past_date_may_be_today_but_not_tomorrow():
    assert read(PAST, today().isoformat()) == today()
    assert refusals(read, PAST, str(today() + timedelta(days=1))) == {"value": "InFuture"}


def test_every_month_is_known_by_name():
    russian = "января февраля марта апреля мая июня июля августа сентября октября ноября декабря"
    english = "Jan Feb Mar Apr May June July Aug Sept Oct Nov Dec"
    for names in (russian, english):
        assert [read(PAST, f"1 {name} 2000").month for name in names.split()] == [*range(1, 13)]
