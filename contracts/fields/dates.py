"""Dates as people write them. What could mean two days is refused, never guessed."""

import re
from datetime import date

from contracts.errors import Reason
from contracts.fields.schema import refuse
from contracts.fields.text import ParsedText, plain, preferably
from contracts.kit.clock import today

EARLIEST = date(1900, 1, 1)
LATEST = date(2199, 12, 31)

NOT_A_DATE = Reason(
    "Write the date as DD.MM.YYYY or YYYY-MM-DD.",
    "Укажите дату в виде ДД.ММ.ГГГГ или ГГГГ-ММ-ДД.",
    "InvalidFormat",
)
SHORT_YEAR = Reason(
    "The date is ambiguous: write the year with four digits.",
    "Дата неоднозначна: укажите год четырьмя цифрами.",
    "AmbiguousDate",
)
MONTH_FIRST = Reason(
    "A date that starts with the month is ambiguous: write the day first.",
    "Дата, которая начинается с месяца, неоднозначна: сначала укажите день.",
    "AmbiguousDate",
)
NO_SUCH_DAY = Reason("The calendar has no such day.", "Такого дня нет в календаре.", "InvalidDate")
TOO_EARLY = Reason(
    f"The date is before {EARLIEST.year}.", f"Дата раньше {EARLIEST.year} года.", "TooEarly"
)
TOO_LATE = Reason(f"The date is after {LATEST.year}.", f"Дата позже {LATEST.year} года.", "TooLate")
IN_FUTURE = Reason("The date is in the future.", "Эта дата ещё не наступила.", "InFuture")

_MONTH_NAMES = (
    "january январь января",
    "february февраль февраля",
    "march март марта",
    "april апрель апреля",
    "may май мая",
    "june июнь июня",
    "july июль июля",
    "august август августа",
    "september сентябрь сентября",
    "october октябрь октября",
    "november ноябрь ноября",
    "december декабрь декабря",
)
_MONTHS = {
    name[:length]: str(month)
    for month, names in enumerate(_MONTH_NAMES, start=1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
_FILLERS = {"г", "год", "года", "р", "го", "е", "st", "nd", "rd", "th", "of"}
_WORD = re.compile(r"[0-9]+|[^\W0-9_]+")

_DAY, _YEAR = "(?P<day>[0-9]{1,2})", "(?P<year>[0-9]{4})"
_MONTH = "(?P<month>[0-9]{1,2}|[^0-9 ]+)"
_LAYOUTS = (
    re.compile(f"{_YEAR} {_MONTH} {_DAY}"),
    re.compile(f"{_DAY} {_MONTH} {_YEAR}"),
    re.compile(f"(?P<month>[^0-9 ]+) {_DAY} {_YEAR}"),
    # Eight digits in a row read only one way, since no month is 19, 20 or 21.
    re.compile("(?P<day>[0-9]{2})(?P<month>[0-9]{2})(?P<year>(19|20|21)[0-9]{2})"),
    re.compile(_YEAR + "(?P<month>[0-9]{2})(?P<day>[0-9]{2})"),
)
_WITH_SHORT_YEAR = re.compile(r"([0-9]{1,2} \w+|[^0-9 ]+ [0-9]{1,2}) [0-9]{2}|[0-9]{6}")


class AnyDate(ParsedText[date]):
    """A date from 1900 to 2199, which leaves room for any arithmetic on it."""

    span = f"from {EARLIEST.year} to {LATEST.year}"
    example = "2035-03-05"

    def describe(self) -> dict[str, object]:
        return {
            **preferably(format="date"),
            "description": f"A date {self.span}: ISO, day first, or with the month's name.",
            "example": self.example,
        }

    def parse(self, text: str) -> date:
        day = _read_date(text)
        if day < EARLIEST:
            raise refuse(TOO_EARLY)
        self._refuse_late(day)
        return day

    def _refuse_late(self, day: date) -> None:
        if day > LATEST:
            raise refuse(TOO_LATE)


class PastDate(AnyDate):
    """A date from 1900 to the platform's today."""

    span = f"from {EARLIEST.year} to today"
    example = "2015-03-05"

    def _refuse_late(self, day: date) -> None:
        if day > today():
            raise refuse(IN_FUTURE)


def _read_date(text: str) -> date:
    words = " ".join(word for word in _WORD.findall(plain(text).lower()) if word not in _FILLERS)
    for layout in _LAYOUTS:
        if found := layout.fullmatch(words):
            return _calendar_day(int(found["year"]), _month(found["month"]), int(found["day"]))
    raise refuse(SHORT_YEAR if _WITH_SHORT_YEAR.fullmatch(words) else NOT_A_DATE)


def _month(word: str) -> int:
    number = _MONTHS.get(word, word)
    if not number.isdecimal():
        raise refuse(NOT_A_DATE)
    return int(number)


def _calendar_day(year: int, month: int, day: int) -> date:
    try:
        return date(year, month, day)
    except ValueError:
        raise refuse(MONTH_FIRST if 1 <= day <= 12 < month <= 31 else NO_SUCH_DAY) from None
