"""Dates as programs, passports and input masks give them."""

from datetime import date

import pytest

from contracts.fields import AnyDate
from tests.contracts.support import read, refusals

DATE = AnyDate(allow_none=True)


@pytest.mark.parametrize(
    "typed",
    [
        *(
            f"1984-08-07{time}"
            for time in ("T00:00", "T00:00:00.0000000", " 00:00:00", "T00:00:00Z")
        ),
        *(f"1984-08-07T00:00:00{zone}" for zone in ("+12:00", "-0800", "+05", ".000 UTC")),
        *("07.08.1984 0:00:00", "7 Aug 1984, 12:00:00 AM"),
        *("07 AUG/AOÛT 1984", "07 AUG / AOUT 1984", "07 СЕР/AUG 1984", "07AUG/AGO1984"),
        *("07 LÚN/AUG 1984", "07 8月/AUG 1984", "07 AUG/AUG/AOÛT 1984", "07 ТАМ/AUG 1984"),
        *("7 жніўня 1984 г.", "7 жнiўня 1984", "7 серпня 1984 року", "1984 жылғы 7 тамыз"),
        *("1984/08/07", "07_08_1984", "O7.О8.1984", "1984-yil 7-avgust"),
    ],
)
def test_a_date_is_read_as_it_is_written(typed):
    assert read(DATE, typed) == date(1984, 8, 7)


@pytest.mark.parametrize(
    "names",
    [
        "студзеня лютага сакавіка красавіка мая чэрвеня ліпеня жніўня верасня кастрычніка "
        "лістапада снежня",
        "қаңтар ақпан наурыз сәуір мамыр маусым шілде тамыз қыркүйек қазан қараша желтоқсан",
        "СІЧ ЛЮТ БЕР КВІ ТРА ЧЕР ЛИП СЕР ВЕР ЖОВ ЛИС ГРУ",
        "JAN/JAN FEB/FÉV MAR/MARS APR/AVR MAY/MAI JUN/JUIN JUL/JUIL AUG/AOÛT SEP/SEPT OCT/OCT "
        "NOV/NOV DEC/DÉC",
    ],
    ids=["Belarusian", "Kazakh", "Ukrainian", "English and French"],
)
def test_every_month_is_known(names):
    assert [read(DATE, f"2 {name} 2001").month for name in names.split()] == [*range(1, 13)]


def test_slashes_pass_where_the_order_is_clear_or_does_not_matter():
    assert read(DATE, "13/08/1984") == date(1984, 8, 13)
    assert read(DATE, "8/08/1984") == date(1984, 8, 8)


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        *(
            (each, "AmbiguousDate")
            for each in ("07/08/1984", "1 / 12 / 2001", "8/7/1984 12:00:00 AM")
        ),
        *((f"1984-08-06T{time}", "AmbiguousDate") for time in ("21:00:00Z", "00:00:01", "12:00")),
        *(
            (each, "AmbiguousDate")
            for each in ("07 AUG/AOÛT 84", "07 AUG/SEP 1984", "7 9/AUG 1984")
        ),
        *(
            (each, "PartialDate")
            for each in ("00.08.1984", "1984-00-00", "хх.хх.1984", "??.08.1984")
        ),
        *((each, "PartialDate") for each in ("1984", "08.1984", "1984-08", "август 1984 г.")),
        *(
            (each, "PartialDate")
            for each in ("XX XXX 1984", "1_.08.1984", "07.08.19__", "--.--.1984")
        ),
        *(
            (each, "InvalidFormat")
            for each in ("07 JUI 1984", "7 8 около 1984", "вчера", "7-8 августа 1984", "7 МАУ 1984")
        ),
    ],
)
def test_what_is_not_one_certain_day_is_refused_with_the_cause(typed, code):
    assert refusals(read, DATE, typed) == {"value": code}


@pytest.mark.parametrize("typed", ["__/__/____", "  .  .    ", "ДД.ММ.ГГГГ", "—", "бессрочно"])
def test_an_untouched_mask_is_no_date(typed):
    assert read(DATE, typed) is None
    assert refusals(read, AnyDate(), typed) == {"value": "Required"}
