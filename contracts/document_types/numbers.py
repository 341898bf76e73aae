"""Document numbers: how they are read from typing, and how they are masked."""

import re
from collections.abc import Iterable
from typing import Any

from contracts.document_types.captions import without_any_caption, without_captions
from contracts.errors import Reason
from contracts.fields.absence import NO_NUMBER
from contracts.fields.schema import refuse
from contracts.fields.text import ParsedText, Text, plain
from contracts.kit.values import Words

SEND_AS_TEXT = Reason(
    "Send this as text: a JSON number loses its leading zeros.",
    "Передайте значение строкой: в числе JSON теряются начальные нули.",
    "WrongType",
)
NOT_LATIN = Reason(
    "Write the letters of this number in the Latin alphabet.",
    "Буквы в этом номере должны быть латинскими.",
    "InvalidCharacter",
)
UNCLEAR_NO = Reason(
    "Leave out “No”, “N” and other words. Write the number's own letters in capitals, unspaced.",
    "Уберите «No», «N» и другие слова. Буквы самого номера напишите заглавными, без пробела.",
    "AmbiguousNumber",
)
WRONG_CHECK_DIGIT = Reason(
    "The check digits do not match: look for a typo.",
    "Контрольные цифры не сходятся: проверьте, нет ли опечатки.",
    "InvalidChecksum",
)
PLACEHOLDER = Reason(
    "Such a number is never issued: copy the one in the document.",
    "Такие номера не выдаются: перепишите номер из документа.",
    "Placeholder",
)

# Twins by shape, not by sound: people copy what they see.
_CYRILLIC, _LATIN = "АВЕКМНОРСТУХ", "ABEKMHOPCTYX"
TO_LATIN = str.maketrans(_CYRILLIC + "ІЈЅҮԚԜ", _LATIN + "IJSYQW")
TO_CYRILLIC = str.maketrans(_LATIN, _CYRILLIC)
TO_DIGITS = str.maketrans("OI", "01")

_SEPARATORS = re.compile("[ №#.,:/_-]")
# These may be a series too.
_BARE_NO = re.compile(r"\bN[oоr]\b|^n[or]\b")
_MAYBE_CAPTION = re.compile(
    "^[NnНн][ .]+([A-Za-zА-я]{2}|([0-9] ?){9})"  # a series N has at most 8 digits after it
    "|(?<![A-Za-z0-9])[A-Za-z]{4,}[ .:#№]|[A-Za-z]{3}:| [A-Za-z]{4,}$|[0-9],? от "
)
# Only these cannot begin a number even with no gap after them.
_JOINED_CAPTION = re.compile("^(PASSPORT(NO)?|PINFL)+")
_MOST_TYPED = 200


def mask(number: str) -> str:
    """Show the last four characters at most, and never more than half."""
    hidden = len(number) - min(4, len(number) // 2)
    return "*" * hidden + number[hidden:]


def compact(text: str) -> str:
    """Upper case, with nothing that only separates."""
    return _SEPARATORS.sub("", plain(text)).upper()


def bare(text: str) -> str:
    """The same for a `FreeNumber`. Dots and slashes stay: 1/23 and 12/3 are different contracts."""
    return re.sub("[ №-]", "", plain(text)).upper()


def weighted_sum(digits: str, weights: Iterable[int]) -> int:
    return sum(int(digit) * weight for digit, weight in zip(digits, weights, strict=True))


class FreeNumber(Text):
    """A number of no known form, which is kept as it was typed."""

    not_text = SEND_AS_TEXT

    def __init__(self, max_length: int, **kwargs: Any) -> None:
        super().__init__(max_length, NO_NUMBER, **kwargs)


class Number(ParsedText[str]):
    """Latin letters and digits that match `pattern`, which `shape` puts into words."""

    not_text = SEND_AS_TEXT
    none = NO_NUMBER
    # What people type to get past a form.
    placeholder = re.compile(r"[A-Z0]+|(.)\1{8,}")

    def __init__(self, pattern: str, shape: Words, example: str, **kwargs: Any) -> None:
        self.pattern, self.shape, self.example = re.compile(pattern), shape, example
        super().__init__(**kwargs)

    def describe(self) -> dict[str, object]:
        return {
            "description": f"{self.shape.en}. Case, spaces and dashes do not matter.",
            "example": self.example,
        }

    def parse(self, text: str) -> str:
        number = self.matched(self.spelled(plain(text)) if len(text) <= _MOST_TYPED else "")
        if self.placeholder.fullmatch(number):
            raise refuse(PLACEHOLDER)
        return number

    def spelled(self, typed: str) -> str:
        """The number alone, in its stored letters. It may still not match."""
        uncaptioned, dropped = _BARE_NO.subn("", without_captions(typed))
        number = _JOINED_CAPTION.sub("", compact(uncaptioned).translate(TO_LATIN))
        if (dropped and number.isdigit()) or _MAYBE_CAPTION.search(uncaptioned):
            raise refuse(UNCLEAR_NO)
        if any(character.isalpha() and not character.isascii() for character in number):
            raise refuse(NOT_LATIN)
        return number

    def matched(self, number: str) -> str:
        if not self.pattern.fullmatch(number):
            raise refuse(
                Reason(f"Expected {self.shape.en}.", f"Формат: {self.shape.ru}.", "InvalidFormat")
            )
        return number


class FixedNumber(Number):
    """One whose digits always stand where the example's do. An O or an I there is a 0 or a 1."""

    def spelled(self, typed: str) -> str:
        number = super().spelled(typed)
        if len(number) != len(self.example):
            return number
        places = zip(number, self.example, strict=True)
        return "".join(c.translate(TO_DIGITS) if like.isdigit() else c for c, like in places)


class Digits(Number):
    """A number with no letters in it."""

    placeholder = re.compile("0{6,}")  # shorter ones are series

    def spelled(self, typed: str) -> str:
        return digits_of(typed)


def digits_of(text: str) -> str:
    """What is left of a typed number without separators and captions. It may hold anything."""
    return compact(without_any_caption(plain(text))).translate(TO_LATIN).translate(TO_DIGITS)


def require_checksum(*, holds: bool) -> None:
    if not holds:
        raise refuse(WRONG_CHECK_DIGIT)
