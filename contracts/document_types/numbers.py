"""Document numbers: how they are read from typing, and how they are masked."""

import re
from collections.abc import Iterable
from typing import Any

from contracts.errors import Reason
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
    "Leave out “No”, or write NO if those letters are part of the number.",
    "Уберите «No» или напишите NO, если эти буквы входят в номер.",
    "AmbiguousNumber",
)
WRONG_CHECK_DIGIT = Reason(
    "The check digits do not match: look for a typo.",
    "Контрольные цифры не сходятся: проверьте, нет ли опечатки.",
    "InvalidChecksum",
)
ONLY_ZEROS = Reason(
    "A number of zeros only is never issued.", "Номер из одних нулей не выдаётся.", "Placeholder"
)

# Twins by shape, not by sound: people copy what they see.
_CYRILLIC, _LATIN = "АВЕКМНОРСТУХ", "ABEKMHOPCTYX"
TO_LATIN = str.maketrans(_CYRILLIC + "ІЈЅҮԚԜ", _LATIN + "IJSYQW")
TO_CYRILLIC = str.maketrans(_LATIN, _CYRILLIC)

_SEPARATORS = re.compile("[ №#.,:/_-]")
# Captions that get copied with digits: before them, or between a series and a number.
_CAPTION = re.compile("^(?:СЕРИЯ|ИНН|ИИН|СНИЛС)?(?:([0-9]{4})?(?:НОМЕР|NO|N[°º]?))?")
# Among letters, only what cannot be a series counts as a caption.
_PLAIN_CAPTION = re.compile(r"\b(?:серия|номер|no[.:]|n[°º])", re.IGNORECASE)
_BARE_NO = re.compile(r"\bNo\b")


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


class Number(ParsedText[str]):
    """Latin letters and digits that match `pattern`, which `shape` puts into words."""

    not_text = SEND_AS_TEXT

    def __init__(self, pattern: str, shape: Words, example: str, **kwargs: Any) -> None:
        self.pattern, self.shape, self.example = re.compile(pattern), shape, example
        super().__init__(**kwargs)

    def describe(self) -> dict[str, object]:
        return {
            "description": f"{self.shape.en}. Case, spaces and dashes do not matter.",
            "example": self.example,
        }

    def parse(self, text: str) -> str:
        uncaptioned, bare = _BARE_NO.subn("", _PLAIN_CAPTION.sub("", plain(text)))
        number = compact(uncaptioned).translate(TO_LATIN)
        if bare and number.isdigit():
            raise refuse(UNCLEAR_NO)
        if any(character.isalpha() and not character.isascii() for character in number):
            raise refuse(NOT_LATIN)
        return self.matched(number)

    def matched(self, number: str) -> str:
        if not self.pattern.fullmatch(number):
            raise refuse(
                Reason(f"Expected {self.shape.en}.", f"Формат: {self.shape.ru}.", "InvalidFormat")
            )
        return number


class Digits(Number):
    """A number with no letters in it."""

    def parse(self, text: str) -> str:
        return self.matched(digits_of(text))


def digits_of(text: str) -> str:
    """What is left of a typed number without separators and captions. It may hold anything."""
    return _CAPTION.sub(r"\1", compact(text), count=1)


def require_checksum(number: str, *, holds: bool) -> None:
    # Zeros satisfy every weighted sum, so they are what people type to get past a form.
    if not number.strip("0"):
        raise refuse(ONLY_ZEROS)
    if not holds:
        raise refuse(WRONG_CHECK_DIGIT)
