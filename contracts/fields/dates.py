"""Dates as people write them. What could mean two days is refused, never guessed."""

import re
from datetime import date

from contracts.errors import Reason
from contracts.fields.absence import NO_DATE
from contracts.fields.months import month_named
from contracts.fields.schema import refuse
from contracts.fields.text import ParsedText, plain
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
EITHER_ORDER = Reason(
    "With slashes, the day or the month may come first: write DD.MM.YYYY or YYYY-MM-DD.",
    "Через косую черту первым пишут и день, и месяц: укажите дату в виде ДД.ММ.ГГГГ.",
    "AmbiguousDate",
)
TWO_MONTHS = Reason(
    "The date names two different months: write it as DD.MM.YYYY.",
    "В дате названы два разных месяца: укажите её в виде ДД.ММ.ГГГГ.",
    "AmbiguousDate",
)
HAS_TIME = Reason(
    "With a time of day, the date depends on the time zone: send the date alone, as YYYY-MM-DD.",
    "Дата со временем зависит от часового пояса: укажите только дату, в виде ГГГГ-ММ-ДД.",
    "AmbiguousDate",
)
PARTIAL = Reason(
    "A part of the date is missing: give the day, month and year as DD.MM.YYYY. "
    "If the document has no whole date, contact support.",
    "Дата неполная: укажите день, месяц и год в виде ДД.ММ.ГГГГ. "
    "Если полной даты нет в документе, обратитесь в поддержку.",
    "PartialDate",
)
NO_SUCH_DAY = Reason("The calendar has no such day.", "Такого дня нет в календаре.", "InvalidDate")
TOO_EARLY = Reason(
    f"The date is before {EARLIEST.year}.", f"Дата раньше {EARLIEST.year} года.", "TooEarly"
)
TOO_LATE = Reason(f"The date is after {LATEST.year}.", f"Дата позже {LATEST.year} года.", "TooLate")
IN_FUTURE = Reason("The date is in the future.", "Эта дата ещё не наступила.", "InFuture")

_FILLERS = {
    *("г", "гг", "год", "года", "го", "е", "р", "року", "ж", "жыл", "жылы", "жылғы", "yil"),
    *("st", "nd", "rd", "th", "of", "月", "월"),
}
_WORD = re.compile(r"[0-9]+|[^\W0-9_]+")
_TIME = re.compile(
    r"(?:t|,? )(?P<clock>[0-9]{1,2}:[0-9:.,]+(?: ?[ap]m)?) ?"
    r"(?:z|utc|gmt|[-+][0-9]{2}:?(?:[0-9]{2})?)?$"
)
_MIDNIGHT = re.compile("[0:.,]+(?: ?am)?|12:[0:.,]+ ?am")
_SLASHED = re.compile(r"(?<![0-9])([0-9]{1,2}) ?/ ?([0-9]{1,2})[ /.,]+[0-9]{4}")
# What stands for a digit that nobody knows, or that a mask still waits for.
_UNKNOWN = re.compile(r"[?*]|(?<![^\W_])_|_(?![^\W_])|(?<![^\W0-9])[xх]+(?![^\W0-9])")

_DAY, _YEAR, _NAME = "(?P<day>[0-9]{1,2})", "(?P<year>[0-9]{4})", "[^0-9 ]+"
_MONTH = f"(?P<month>[0-9]{{1,2}}|{_NAME})"
# A passport prints the month in two or three languages, of which one may be a number.
_MONTHS = f"(?P<month>(?:[0-9]{{1,2}}|{_NAME})(?: {_NAME}){{0,2}})"
_LAYOUTS = (
    re.compile(f"{_YEAR} {_MONTH} {_DAY}"),
    re.compile(f"{_DAY} {_MONTHS} {_YEAR}"),
    re.compile(f"(?P<month>{_NAME}) {_DAY} {_YEAR}"),
    re.compile(f"{_YEAR} {_DAY} (?P<month>{_NAME})"),  # as in Kazakh
    # Eight digits in a row read only one way, since no month is 19, 20 or 21.
    re.compile("(?P<day>[0-9]{2})(?P<month>[0-9]{2})(?P<year>(19|20|21)[0-9]{2})"),
    re.compile(_YEAR + "(?P<month>[0-9]{2})(?P<day>[0-9]{2})"),
)
_WITH_SHORT_YEAR = re.compile(
    f"([0-9]{{1,2}} {_MONTHS}|{_NAME} [0-9]{{1,2}}) [0-9]{{2}}|[0-9]{{6}}"
)
_WITHOUT_DAY = re.compile(f"(({_NAME} ){{0,3}}|[0-9]{{1,2}} )(19|20)[0-9]{{2}}( [0-9]{{1,2}})?")
_O_FOR_ZERO = re.compile(r"(?<=[0-9])[oо](?![^\W0-9])|(?<![^\W0-9])[oо](?=[0-9])")
_LONGEST = 100


class AnyDate(ParsedText[date]):
    """A date from 1900 to 2199, which leaves room for any arithmetic on it."""

    none = NO_DATE
    span = f"from {EARLIEST.year} to {LATEST.year}"
    example = "2035-03-05"

    def describe(self) -> dict[str, object]:
        return {
            "format": "date",
            "description": f"A date {self.span}. It may also come day first, as people write it.",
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
    if len(text) > _LONGEST:
        raise refuse(NOT_A_DATE)
    typed = _without_midnight(_O_FOR_ZERO.sub("0", plain(text).lower()))
    words = " ".join(word for word in _WORD.findall(typed) if word not in _FILLERS)
    if _UNKNOWN.search(typed) and re.search("[0-9]", typed):
        raise refuse(PARTIAL)
    for layout in _LAYOUTS:
        if found := layout.fullmatch(words):
            if " " in found["month"] and found["month"][0].isdecimal() and "/" not in typed:
                break  # a span of days
            day = _calendar_day(int(found["year"]), _month(found["month"]), int(found["day"]))
            if _SLASHED.search(typed) and day.month != day.day <= 12:
                raise refuse(EITHER_ORDER)
            return day
    if _WITH_SHORT_YEAR.fullmatch(words):
        raise refuse(SHORT_YEAR)
    raise refuse(PARTIAL if _WITHOUT_DAY.fullmatch(words) else NOT_A_DATE)


def _without_midnight(typed: str) -> str:
    """Any other time may be a midnight that was moved to another zone, and to another day."""
    time = _TIME.search(typed)
    if time and not _MIDNIGHT.fullmatch(time["clock"]):
        raise refuse(HAS_TIME)
    return typed[: time.start()] if time else typed


def _month(words: str) -> int:
    """Those of the words that we know must agree, and a number alone cannot vouch for a word."""
    if words.isdecimal():
        return int(words)
    named = {month for word in words.split() if (month := month_named(word))}
    numbered = {int(word) for word in words.split() if word.isdecimal()}
    if not named:
        raise refuse(NOT_A_DATE)
    if len(named | numbered) > 1:
        raise refuse(TWO_MONTHS)
    return named.pop()


def _calendar_day(year: int, month: int, day: int) -> date:
    if not (month and day):
        raise refuse(PARTIAL)
    try:
        return date(year, month, day)
    except ValueError:
        raise refuse(MONTH_FIRST if 1 <= day <= 12 < month <= 31 else NO_SUCH_DAY) from None
