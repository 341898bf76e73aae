"""Captions, stray letters and placeholders in documents' numbers."""

import pytest

from contracts.document_types import DOCUMENT_TYPES
from tests.contracts.support import clean, example, refusals

CYRILLIC_O = "\u041e"


def given(where, typed):
    kind, field = where.split(".")
    return clean(kind, **{field: typed}).get(field)


@pytest.mark.parametrize(
    ("where", "typed", "stored"),
    [
        *(
            ("PassportCis.number", typed, "KA4820571")
            for typed in (
                *("KA N 4820571", "КА Н 4820571", "KA N4820571", "KA NO 4820571"),
                *("Сер. KA ном. 4820571", "паспорт серии KA № 4820571", "Series KA, Nr 4820571"),
                *("PASSPORT NO KA4820571", "Passport number: KA4820571", "passportKA4820571"),
                *("Pass-Nr. KA4820571", "N° KA4820571", "#KA4820571", f"KA 482{CYRILLIC_O}571"),
            )
        ),
        *(
            ("PassportCis.number", f"{caption}KA 4820571", "KA4820571")
            for caption in (
                "Doc No. ",
                "Passport ID ",
                "NO ",
                "nr ",
                "Nro. ",
                "ser ",
                "с. ",
                "N\u043e. ",
            )
        ),
        ("PassportCis.number", "KA O48257I", "KA0482571"),
        ("PassportForeign.number", "48257O13O", "482570130"),
        *(
            ("PassportCis.personalNumber", f"{caption}3O708840123456", "30708840123456")
            for caption in ("INN ", "Personal ID ", "Personal code ", "PINFL")
        ),
        *(
            (f"{kind}.number", f"{caption} N04820571", "N04820571")
            for kind in ("PassportKz", "PassportForeign")
            for caption in ("номер", "паспорт", "Passport", "Passport No")
        ),
        ("PassportBy.personalNumber", "4070884 Н 001 РВ 1", "4070884H001PB1"),
        ("PassportRu.number", "серия и номер 4509 482571", "482571"),
        ("PassportCis.personalNumber", "ПИНФЛ: 30708840123456", "30708840123456"),
        ("PassportCis.personalNumber", "Personal No. 30708840123456", "30708840123456"),
        ("PassportBy.personalNumber", "идентификационный № 4070884K0O1PBI", "4070884K001PB1"),
        ("PassportBy.number", f"KH{CYRILLIC_O}48257o", "KH0482570"),
        *(("PassportKz.number", f"{n}04820571", "N04820571") for n in ("Н ", "н", "Т", "№ Н-")),
        ("PassportKz.number", "O48205713", "048205713"),
        ("PassportKz.iin", "ЖСН 9О1231398761", "901231398761"),
        ("PassportRu.series", "с. 45 О9", "4509"),
        ("PassportRu.number", "Паспорт РФ 4509 N 48257I", "482571"),
        *(
            ("PassportRu.divisionCode", f"{caption} 5ОО-123", "500-123")
            for caption in ("код подразделения:", "К/П", "к.п.", "код подр.")
        ),
        ("BirthCertificateRu.recordNumber", "запись акта о рождении № 482", "482"),
        *(
            ("BirthCertificateRu.series", typed, "VI-КП")
            for typed in ("V1-КП", "сер. VI КП", "Серия: У1-кп №", "VI-КП N")
        ),
        ("MarriageCertificateRu.series", "111-РФ", "III-РФ"),
        # These only look like captions or slips.
        *(
            ("PassportForeign.number", typed, typed.replace(" ", ""))
            for typed in ("N 4820571", "NR 4820571", "ID 4820571", "12OA48205", "C4O7K", "PIN482")
        ),
        *(
            ("PassportForeign.personalNumber", typed, None)
            for typed in ("—", "Нет", "N/A", "none", "отсутствует", "______")
        ),
        ("PowerOfAttorney.number", "б/н", None),
        ("PassportBy.issuedBy", "-", None),
    ],
)
def test_a_number_is_read_without_what_came_with_it(where, typed, stored):
    assert given(where, typed) == stored


@pytest.mark.parametrize(
    ("where", "typed", "code"),
    [
        *(
            ("PassportForeign.number", typed, "AmbiguousNumber")
            for typed in ("Nr 4820571", "N 482057130", "N KA4820571", "Paszport KA4820571")
        ),
        *(("BirthCertificateRu.series", each, "AmbiguousNumber") for each in ("11-МЮ", "4-МЮ")),
        *(
            ("PassportForeign.number", typed, "Placeholder")
            for typed in ("0", "AA 0000000", "XXXXXXX", "999999999", "test")
        ),
        *(
            ("PassportForeign.number", typed, "AmbiguousNumber")
            for typed in ("US passport 482057130", "no 482057130", "KA 4820571 от 12.03.2015")
        ),
        ("PassportBy.personalNumber", "0000000A000AA0", "Placeholder"),
        ("PassportKz.number", "111111111", "Placeholder"),
        ("PassportForeign.personalNumber", "00000000000000", "Placeholder"),
        *(("PassportRu.number", each, "Placeholder") for each in ("000000", "4509 000000")),
        ("PassportRu.divisionCode", "000-000", "Placeholder"),
        ("PassportBy.number", "MP0000000", "Placeholder"),
        ("PassportKz.number", "N00000000", "Placeholder"),
        ("BirthCertificateRu.number", "000000", "Placeholder"),
        ("PassportForeign.number", "нет", "Required"),
        ("PassportBy.number", "ЬЗ4820571", "InvalidCharacter"),
    ],
)
def test_a_doubtful_number_is_refused_with_the_cause(where, typed, code):
    assert refusals(given, where, typed) == {f"fields.{where.split('.')[1]}": code}


@pytest.mark.parametrize(
    ("kind", "typed", "misread"),
    [
        ("PassportForeign", "Passport No. 482057130", "PASSPORT482057130"),
        ("PassportForeign", "Nr. C4820571", "NRC4820571"),
        ("PassportCis", "сер. KA № 4820571", "CEPKA4820571"),
        ("PassportCis", "KA N 4820571", "KAN4820571"),
        ("PassportCis", "KA482O571", "KA482O571"),
        ("PassportCis", "KA Н 4820571", "KAH4820571"),
        ("PassportForeign", "Pasaporte No. G4820571", "PASAPORTEG4820571"),
        ("PassportForeign", "Seria KA nr 4820571", "SERIAKANR4820571"),
        ("PassportKz", "Н04820571", "H04820571"),
    ],
)
def test_a_number_that_was_stored_misread_stays_and_is_the_same_document(kind, typed, misread):
    reader, today = DOCUMENT_TYPES[kind], clean(kind, number=typed)
    stored = today | {"number": misread, "issuedBy": "-"}

    assert today["number"] != misread
    assert reader.duplicate_key(stored) == reader.duplicate_key(today)
    assert reader.duplicate_key(stored) != reader.duplicate_key(example(kind))
    for changes in {}, stored, {"number": typed}:
        assert reader.merge(stored, changes) == stored
    assert reader.merge(stored, {"number": today["number"]})["number"] == today["number"]
