from datetime import date

import pytest

from contracts.document_types import DOCUMENT_TYPES, mask
from contracts.errors import ValidationFailed
from tests.contracts.support import clean, example, refusals

Custom, Foreign = DOCUMENT_TYPES["Custom"], DOCUMENT_TYPES["PassportForeign"]


@pytest.mark.parametrize(
    ("kind", "field", "typed", "stored"),
    [
        *(("PassportRu", "divisionCode", f"770{dash}001", "770-001") for dash in "‐‑‒—―−－ ."),
        *(("PassportRu", "series", f"45{gap}09", "4509") for gap in "\t\u2009\u202f\u200b\u2060"),
        ("PassportRu", "number", "№ １２３４５６", "123456"),
        ("PassportRu", "number", "серия 45 09 номер 123456", "123456"),
        ("PassportRu", "number", "4509 No. 123456", "123456"),
        ("PassportBy", "number", "ｋｈ－1234567", "KH1234567"),
        ("PassportKz", "number", "N 1234567", "N1234567"),
        ("PassportForeign", "number", "авекмнорстухі 1", "ABEKMHOPCTYXI1"),
        ("PassportForeign", "number", "NO1234567", "NO1234567"),
        ("PassportForeign", "number", "12 no 34567", "12NO34567"),
        ("PassportForeign", "number", "No. 012345678", "012345678"),
        ("PassportCis", "number", "AA No 1234567", "AA1234567"),
        ("PassportBy", "number", "Серия МР номер 1234567", "MP1234567"),
        ("PassportCis", "personalNumber", "٠١٢-345", "012345"),
        ("Inn", "number", "ИНН: 770098765448", "770098765448"),
        ("Snils", "number", "112-233-445 95", "11223344595"),
        ("Snils", "number", "001-001-998 77", "00100199877"),
        ("Snils", "number", "920-000-003 00", "92000000300"),  # the sum is 100
        ("Snils", "number", "920-000-004 00", "92000000400"),  # the sum is 101
        ("BirthCertificateRu", "series", "iv мю", "IV-МЮ"),
        ("BirthCertificateRu", "series", "IIМЮ №", "II-МЮ"),
        ("BirthCertificateRu", "series", "ХІ — AK", "XI-АК"),
        ("BirthCertificateRu", "series", "XXAK", "XX-АК"),
        ("BirthCertificateRu", "series", "Ⅻ-ЕР", "XII-ЕР"),
        ("BirthCertificateRu", "series", "УШ-МЮ", "VIII-МЮ"),
        ("BirthCertificateRu", "series", "ll-МЮ", "II-МЮ"),
        ("Custom", "number", " ab-12/3 ", "ab-12/3"),
    ],
)
def test_a_number_is_read_however_it_is_typed(kind, field, typed, stored):
    assert clean(kind, **{field: typed})[field] == stored


@pytest.mark.parametrize(
    ("kind", "field", "typed", "code"),
    [
        ("PassportRu", "number", "12345Ж", "InvalidFormat"),
        ("PassportRu", "number", "12345²", "InvalidFormat"),
        ("PassportRu", "issuedAt", "29.09.1997", "TooEarly"),
        ("PassportRu", "issuedBy", " ", "Required"),
        ("PassportBy", "expiresAt", "04.03.2015", "ExpiresBeforeIssue"),
        ("PassportKz", "iin", "901231398762", "InvalidChecksum"),
        ("PassportKz", "iin", "0" * 12, "Placeholder"),
        ("PassportForeign", "number", "1" * 26, "InvalidFormat"),
        ("PassportForeign", "number", "ЖД123", "InvalidCharacter"),
        ("PassportForeign", "number", "No 1234567", "AmbiguousNumber"),
        ("Inn", "number", "0000987651", "CompanyInn"),
        ("Snils", "number", "112-233-445 96", "InvalidChecksum"),
        ("Snils", "number", "001-001-999 77", "InvalidChecksum"),
        ("Snils", "number", "000-000-000 00", "Placeholder"),
        *(
            ("BirthCertificateRu", "series", typed, "InvalidFormat")
            for typed in ("МЮ", "XX-М", "VV-МЮ", "II-QZ", "II-МЮЯ")
        ),
        ("Custom", "extra", ["text"], "WrongType"),
        ("Custom", "extra", {"a": {"b": "c"}}, "WrongType"),
        ("Custom", "extra", {" ": "text"}, "InvalidName"),
        ("Custom", "extra", {"a": "1", "a ": "2"}, "DuplicateName"),
        ("Custom", "extra", dict.fromkeys(map(str, range(21)), "text"), "TooMany"),
    ],
)
def test_a_wrong_field_is_refused_with_its_cause(kind, field, typed, code):
    assert refusals(clean, kind, **{field: typed}) == {f"fields.{field}": code}


def errors_of(kind, typed):
    with pytest.raises(ValidationFailed) as refused:
        DOCUMENT_TYPES[kind].clean(typed)
    return refused.value.errors


@pytest.mark.parametrize("kind", DOCUMENT_TYPES)
def test_a_number_sent_as_a_json_number_is_asked_for_as_text(kind):
    [error] = errors_of(kind, {**example(kind), "number": 123456})
    assert error.field == "fields.number"
    assert "leading zeros" in error.reason.en


@pytest.mark.parametrize("kind", DOCUMENT_TYPES)
@pytest.mark.parametrize("typed", [None, [], "text", 1])
def test_fields_must_be_an_object(kind, typed):
    assert refusals(DOCUMENT_TYPES[kind].clean, typed) == {"fields": "WrongType"}


@pytest.mark.parametrize("kind", DOCUMENT_TYPES)
@pytest.mark.parametrize(
    "secret", ["Secret@7\0", "Secret@7" * 200, ["Secret"], {"Secret": 7}, {"Secret\0": "x"}]
)
def test_errors_hold_no_typed_value_or_key(kind, secret):
    errors = errors_of(kind, dict.fromkeys([*example(kind), "Secret"], secret))
    assert len(errors) == len(example(kind)) + 1
    for error in errors:
        assert "secret" not in f"{error.field} {error.reason.en} {error.reason.ru}".lower()


def test_an_extra_key_stays_out_of_errors_even_when_it_spells_a_field():
    assert refusals(clean, "Custom", extra={"number": 1}) == {"fields.extra": "WrongType"}


def test_absent_null_and_blank_fields_are_not_stored():
    typed = {"title": "Полис", "number": " ", "issuedAt": None, "extra": {"Заметка": ""}}
    assert Custom.clean(typed) == {"title": "Полис"}


def test_a_patch_changes_what_it_names_and_null_clears():
    stored = clean("PassportForeign", issuedBy=None)
    merged = Foreign.merge(stored, {"expiresAt": None, "number": "b 1", "personalNumber": ""})
    assert merged == {"number": "B1", "issuedAt": "2015-03-05"}
    assert stored == clean("PassportForeign", issuedBy=None)


@pytest.mark.parametrize(
    ("changes", "errors"),
    [
        ({"number": None}, {"fields.number": "Required"}),
        ({"colour": None}, {"fields": "Unknown"}),
        ({"issuedAt": "2021-01-01"}, {"fields.expiresAt": "ExpiresBeforeIssue"}),
    ],
)
def test_a_patch_is_checked_as_a_whole(changes, errors):
    stored = clean("PassportForeign", expiresAt="2020-01-01")
    assert refusals(Foreign.merge, stored, changes) == errors


def test_extra_merges_by_key():
    stored = clean("Custom", extra={"a": "1", "b": "2", "c": "3"})
    merged = Custom.merge(stored, {"extra": {" a": None, "b ": "two", "d": "4"}})
    assert merged["extra"] == {"b": "two", "c": "3", "d": "4"}
    assert "extra" not in Custom.merge(stored, {"extra": None})


def test_a_full_extra_takes_a_new_key_only_in_place_of_an_old_one():
    stored = clean("Custom", extra=dict.fromkeys(map(str, range(20)), "text"))
    assert len(Custom.merge(stored, {"extra": {"0": None, "new": "text"}})["extra"]) == 20
    assert refusals(Custom.merge, stored, {"extra": {"new": "text"}}) == {"fields.extra": "TooMany"}


def test_custom_documents_are_the_same_by_title_and_number():
    def key(title, number):
        return Custom.duplicate_key(clean("Custom", title=title, number=number))

    assert key("Полис", "AB 12–34") == key("ПОЛИС ", "№ ав1234")
    assert key("Полис", "1234") != key("Права", "1234")
    assert key("Полис", "1/23") != key("Полис", "12/3")
    assert key("Полис", None) is key("Полис", "--") is None


@pytest.mark.parametrize(
    ("kind", "number", "title"),
    [
        ("PassportRu", "4509123456", None),
        ("BirthCertificateRu", "IV-МЮ123456", None),
        ("PassportKz", "N12345678", None),
        ("Custom", "77АВ123456", "Водительское удостоверение"),
    ],
)
def test_a_document_tells_its_whole_number_and_own_title(kind, number, title):
    assert DOCUMENT_TYPES[kind].full_number(clean(kind)) == number
    assert DOCUMENT_TYPES[kind].own_title(clean(kind)) == title


def test_a_printed_expiry_date_is_the_last_valid_day():
    assert Foreign.expiry(clean("PassportForeign"), None) == date(2035, 3, 5)
    assert Foreign.expiry(clean("PassportForeign", expiresAt=None), date(1990, 1, 1)) is None


def test_a_document_may_be_issued_on_the_day_of_birth_but_not_before():
    values = clean("PassportForeign", issuedAt="2015-03-05")
    assert Foreign.conflict_with_birth(values, date(2015, 3, 5)) is None
    assert Foreign.conflict_with_birth(values, date(2015, 3, 6)).code == "IssuedBeforeBirth"
    assert DOCUMENT_TYPES["Inn"].conflict_with_birth(clean("Inn"), date(2015, 3, 6)) is None


@pytest.mark.parametrize(
    ("number", "masked"),
    [("4509123456", "******3456"), ("1234567", "****567"), ("12", "*2"), ("1", "*")],
)
def test_a_mask_shows_four_characters_at_most_and_never_over_half(number, masked):
    assert mask(number) == masked
