"""Phone numbers as people type them."""

import re
from collections.abc import Iterator
from contextlib import suppress

import phonenumbers

from contracts.errors import Reason
from contracts.fields.absence import NO_NUMBER
from contracts.fields.schema import refuse
from contracts.fields.text import ParsedText, plain

NOT_A_PHONE = Reason(
    "A phone number takes digits and a leading plus, with no letters or extension.",
    "В номере телефона допустимы цифры и плюс в начале, без букв и добавочного номера.",
    "InvalidCharacter",
)
NO_SUCH_PHONE = Reason(
    "No phone has such a number: check the country code and the count of digits.",
    "Такого номера не бывает: проверьте код страны и количество цифр.",
    "InvalidFormat",
)
MAYBE_SHORT = Reason(
    "The number may lack a digit. If it is whole, write +7 before it.",
    "Возможно, в номере не хватает цифры. Если он полный, добавьте в начале +7.",
    "AmbiguousPhone",
)
MAYBE_RUSSIAN = Reason(
    "With +8 it may be Russian or foreign: write +7, or put a space after the country code.",
    "С +8 номер может быть и зарубежным: напишите +7 или отделите код страны пробелом.",
    "AmbiguousPhone",
)

_EMPTY_MASK = re.compile(r"(?:\+? ?[78]|\+ ?([0-9]{1,3})?)?[-_ ().*xXхХ]*")
_GROUP = re.compile("[0-9]+")
# Anything shorter may be a Russian mobile number with a digit too many.
_FOREIGN_WITHOUT_PLUS = re.compile("37[34][0-9]{8}|[1-69][0-9]{11,}")


class Phone(ParsedText[str]):
    """A phone number, stored in E.164. One with no country code is read as dialled in Russia."""

    none = NO_NUMBER

    def describe(self) -> dict[str, object]:
        return {
            "description": "A phone number in any usual spelling; +7 is assumed. Kept in E.164.",
            "example": "+79001234567",
        }

    def is_absent(self, text: str) -> bool:
        if mask := _EMPTY_MASK.fullmatch(plain(text)):
            return not mask[1] or _is_country_code(mask[1])
        return super().is_absent(text)

    def parse(self, text: str) -> str:
        typed = plain(text)
        dialled = re.sub(r"[ ()./_-]", "", typed)
        # phonenumbers would read letters as the digits on their keys.
        if not re.fullmatch(r"\+?[0-9]+", dialled):
            raise refuse(NOT_A_PHONE)
        if dialled.startswith("+8"):
            return _after_plus_eight(dialled[1:], _GROUP.findall(typed)[0])
        for spelling, region in _readings(dialled):
            if number := _valid(spelling, region):
                if _may_lack_a_digit(typed, dialled):
                    raise refuse(MAYBE_SHORT)
                return number
        raise refuse(NO_SUCH_PHONE)


def _after_plus_eight(digits: str, first_group: str) -> str:
    """People put a plus before Russia's trunk prefix, but +84 is Vietnam. The grouping tells."""
    russian, foreign = _valid(f"+7{digits[1:]}", None), _valid(f"+{digits}", None)
    if first_group == "8" and russian:
        return russian
    if not foreign:
        # One that is grouped as a foreign number has a typo, and is no Russian one.
        if russian and not _is_country_code(first_group):
            return russian
        raise refuse(NO_SUCH_PHONE)
    if first_group == digits or _is_country_code(first_group):
        return foreign
    if russian or first_group == "8":
        raise refuse(MAYBE_RUSSIAN)
    return foreign


def _is_country_code(digits: str) -> bool:
    return len(digits) <= 3 and int(digits) in phonenumbers.COUNTRY_CODE_TO_REGION_CODE


def _valid(spelling: str, region: str | None) -> str | None:
    with suppress(phonenumbers.NumberParseException):
        number = phonenumbers.parse(spelling, region)
        if phonenumbers.is_valid_number(number):
            return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return None


def _may_lack_a_digit(typed: str, dialled: str) -> bool:
    """In ten digits, a first 7 or 8 is a prefix or begins the area code. A group of three tells."""
    is_unclear = re.fullmatch("[78][0-9]{9}", dialled) and not re.match(r"\(?[0-9]{3}\b", typed)
    return bool(is_unclear and _valid(f"+7{dialled[1:]}0", None))


def _readings(dialled: str) -> Iterator[tuple[str, str | None]]:
    yield dialled, "RU"
    if dialled.startswith("80"):
        yield dialled, "BY"
    if dialled.startswith("00"):
        yield f"+{dialled[2:]}", None
    if _FOREIGN_WITHOUT_PLUS.fullmatch(dialled):
        yield f"+{dialled}", None
