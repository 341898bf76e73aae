"""Text as people type and paste it, and the base of every field that reads such text."""

import re
import unicodedata
from abc import ABC, abstractmethod
from itertools import groupby
from typing import Any, TypeVar

from marshmallow import fields

from contracts.errors import Reason
from contracts.fields.schema import REQUIRED, refuse

T = TypeVar("T")

NOT_TEXT = Reason("Send this value as text.", "Передайте значение строкой.", "WrongType")
UNPRINTABLE = Reason(
    "The text holds a control character or a broken one.",
    "В тексте есть управляющий или повреждённый символ.",
    "InvalidCharacter",
)
NO_LETTER = Reason(
    "A name needs at least one letter.", "В имени нужна хотя бы одна буква.", "InvalidFormat"
)
NOT_A_NAME = Reason(
    "A name takes letters, spaces, hyphens and apostrophes, but no digits or symbols.",
    "В имени допустимы буквы, пробелы, дефисы и апострофы, но не цифры и другие знаки.",
    "InvalidCharacter",
)

# Fillers and variation selectors show nothing, though Unicode does not class them as formatting.
_BLANKS = re.compile("[\u034f\u115f\u1160\u2800\u3164\ufe00-\ufe0f\uffa0]")
# Between Arabic or Indic letters a joiner is part of the spelling.
_JOINERS = "\u200c\u200d"
_STRAY_JOINER = re.compile(f"(?<![\u0620-\u0dff])[{_JOINERS}]|[{_JOINERS}](?![\u0620-\u0dff])")
_MAX_MARKS = 30  # on one letter; Unicode's own bound for stream-safe text
_MINUS_SIGNS = "\u02d7\u2043\u2212\u2500\u2796"
_APOSTROPHES = re.compile("[`´‘’‛′ʹʻʼʽ＇]")
_NAME_PUNCTUATION = " -.,()/'`´‘’′·・་׳״"


def tidy(text: str) -> str:
    """NFC without invisible marks, with single spaces inside and none outside."""
    seen = "".join(c for c in text if c in _JOINERS or unicodedata.category(c) != "Cf")
    seen = _STRAY_JOINER.sub("", _BLANKS.sub("", seen))
    if _piles_up_marks(seen):
        return "\0"  # which every field refuses; sorting the marks takes quadratic time
    return " ".join(unicodedata.normalize("NFC", seen).split())


def _piles_up_marks(text: str) -> bool:
    runs = groupby(text, lambda character: unicodedata.category(character)[0])
    return any(kind == "M" and len(list(run)) > _MAX_MARKS for kind, run in runs)


def plain(text: str) -> str:
    """Respell every dash, decimal digit, full-width character and Roman numeral in ASCII."""
    return text if text.isascii() else "".join(map(_plain_character, text))


def _plain_character(character: str) -> str:
    if _is_dash(character):
        return "-"
    if character.isdecimal():
        return str(int(character))
    # NFKC on the whole text would also turn № into letters and ² into a digit.
    if "\uff01" <= character <= "\uff5e" or "\u2160" <= character <= "\u217f":
        return unicodedata.normalize("NFKC", character)
    return character


def tidy_name(text: str) -> str:
    return "".join("-" if _is_dash(c) else c for c in tidy(text))


def spelling_of(name: str | None) -> str:
    """Equal for two ways to write one name: other apostrophes, dashes, spaces or Unicode forms."""
    tidied = tidy_name(name or "")
    if name and tidied == "\0":  # it stands for any text that cannot be tidied
        return name
    return _APOSTROPHES.sub("'", tidied).replace(" -", "-").replace("- ", "-")


def _is_dash(character: str) -> bool:
    return character in _MINUS_SIGNS or unicodedata.category(character) == "Pd"


def _tidy_or_none(value: object) -> object:
    return (tidy(value) or None) if isinstance(value, str) else value


def preferably(**canonical: object) -> dict[str, object]:
    """Show a format or an enum in OpenAPI without ruling out the other spellings we take."""
    return {"anyOf": [canonical, {"description": "Another spelling of the same value."}]}


class ParsedText(fields.Field[T], ABC):
    """A string, tidied before it is parsed. A blank one counts as null."""

    not_text = NOT_TEXT

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.pre_load = [_tidy_or_none, *self.pre_load]
        self.metadata = {"type": "string", **self.describe(), **self.metadata}

    @abstractmethod
    def describe(self) -> dict[str, object]:
        """OpenAPI keywords, never stricter than `parse`. The caller's `metadata` wins."""

    @abstractmethod
    def parse(self, text: str) -> T:
        """Turn tidy, non-empty text into the value, or raise `refuse(...)`."""

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> T:
        if value is None:
            raise refuse(REQUIRED)
        if not isinstance(value, str):
            raise refuse(self.not_text)
        if any(unicodedata.category(character) in ("Cc", "Cs") for character in value):
            raise refuse(UNPRINTABLE)
        return self.parse(value)


class Text(ParsedText[str]):
    """One line of free text. Markup stays text: escaping is for whoever displays it."""

    def __init__(self, max_length: int, **kwargs: Any) -> None:
        self.max_length = max_length
        super().__init__(**kwargs)

    def describe(self) -> dict[str, object]:
        # Not `maxLength`, which would count the spaces and marks that are dropped.
        return {"description": f"Text of up to {self.max_length} characters.", "example": "Текст"}

    def parse(self, text: str) -> str:
        if len(text) > self.max_length:
            raise refuse(
                Reason(
                    f"The text is longer than {self.max_length} characters.",
                    f"Текст длиннее {self.max_length} символов.",
                    "TooLong",
                )
            )
        return text


def birth_place() -> Text:
    return Text(300, allow_none=True, metadata={"example": "г. Москва"})


def address() -> Text:
    return Text(500, allow_none=True, metadata={"example": "г. Москва, ул. Примерная, д. 1"})


class Name(Text):
    """A person's name or a part of it, in any script. Its case and apostrophes are kept."""

    def __init__(self, max_length: int = 100, **kwargs: Any) -> None:
        super().__init__(max_length, **kwargs)

    def describe(self) -> dict[str, object]:
        return {
            "description": f"A name in any script, of up to {self.max_length} characters.",
            "example": "Анна",
        }

    def parse(self, text: str) -> str:
        name = tidy_name(super().parse(text))
        # Modifier letters, such as the Ukrainian apostrophe, make no name by themselves.
        if not any(c.isalpha() and unicodedata.category(c) != "Lm" for c in name):
            raise refuse(NO_LETTER)
        if not all(map(_fits_a_name, name)):
            raise refuse(NOT_A_NAME)
        return name


def _fits_a_name(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM" or character in _NAME_PUNCTUATION + _JOINERS
