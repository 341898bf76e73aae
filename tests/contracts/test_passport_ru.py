from datetime import date

import pytest

from contracts.document_types import DOCUMENT_TYPES
from tests.contracts.support import clean, refusals

PassportRu = DOCUMENT_TYPES["PassportRu"]


def test_an_empty_passport_lists_every_required_field():
    required = ("series", "number", "issuedAt", "issuedBy", "divisionCode")
    assert refusals(PassportRu.clean, {}) == {f"fields.{name}": "Required" for name in required}


@pytest.mark.parametrize("series", [None, " "])
def test_six_digits_need_a_series(series):
    assert refusals(clean, "PassportRu", series=series) == {"fields.series": "Required"}


def test_ten_digits_may_repeat_the_series_but_not_contradict_it():
    assert clean("PassportRu", series="4509", number="4509 123456") == clean("PassportRu")
    assert refusals(clean, "PassportRu", series="4510", number="4509 123456") == {
        "fields.number": "SeriesMismatch"
    }


def test_patching_ten_digits_replaces_the_series_and_six_keep_it():
    def patched(**changes):
        return PassportRu.full_number(PassportRu.merge(clean("PassportRu"), changes))

    assert patched(number="03\u00a004 №654321") == "0304654321"
    assert patched(number="654321") == "4509654321"
    assert refusals(patched, series="4509", number="0304654321") == {
        "fields.number": "SeriesMismatch"
    }


@pytest.mark.parametrize(
    ("born", "issued", "last_day"),
    [
        ("1990-06-01", "2004-06-01", date(2010, 8, 30)),
        ("1990-06-01", "2010-05-31", date(2010, 8, 30)),
        ("1990-06-01", "2010-06-01", date(2035, 8, 30)),
        ("1970-06-01", "2015-05-31", date(2015, 8, 30)),
        ("1970-06-01", "2015-06-01", None),
        ("1940-06-01", "1997-09-30", None),
        ("2000-02-29", "2020-02-28", date(2020, 5, 29)),
        ("2000-02-29", "2020-02-29", date(2045, 5, 29)),
        ("1972-02-29", "2017-02-28", None),
    ],
)
def test_it_lasts_90_days_past_the_next_20th_or_45th_birthday(born, issued, last_day):
    values = clean("PassportRu", issuedAt=issued)
    assert PassportRu.expiry(values, date.fromisoformat(born)) == last_day


def test_its_expiry_is_unknown_without_a_birth_date():
    assert PassportRu.expiry(clean("PassportRu"), None) is None


@pytest.mark.parametrize(
    ("issued", "code"),
    [
        ("2000-02-28", "IssuedBeforeBirth"),
        ("2000-02-29", "IssuedTooYoung"),
        ("2014-02-27", "IssuedTooYoung"),
        ("2014-02-28", None),
    ],
)
def test_it_is_issued_from_the_14th_birthday(issued, code):
    reason = PassportRu.conflict_with_birth(clean("PassportRu", issuedAt=issued), date(2000, 2, 29))
    assert (reason and reason.code) == code
