"""People's names: how they are mended, and when two spellings are one name."""

import re
import unicodedata
from typing import Any

from contracts.errors import Reason
from contracts.fields.absence import NEVER_A_NAME, NONE, Phrases, says_none
from contracts.fields.alphabets import in_one_alphabet, is_mixed
from contracts.fields.schema import refuse
from contracts.fields.text import JOINERS, Text, plain, scrubbed, tidy

NO_LETTER = Reason(
    "A name needs at least one letter.", "В имени нужна хотя бы одна буква.", "InvalidFormat"
)
NOT_A_NAME = Reason(
    "A name takes letters, spaces, hyphens and apostrophes, but no digits or symbols.",
    "В имени допустимы буквы, пробелы, дефисы и апострофы, но не цифры и другие знаки.",
    "InvalidCharacter",
)
MIXED_NAME = Reason(
    "A word mixes Latin and Cyrillic letters: type it again in one alphabet.",
    "В одном слове есть и латинские, и русские буквы: наберите его заново в одной раскладке.",
    "MixedAlphabets",
)

# The words for "none" in each part of a name.
PARTS = {"last_name": NEVER_A_NAME, "first_name": NEVER_A_NAME, "middle_name": NONE}

_APOSTROPHES = "`´‘’‛′ʹʻʼʽʾʿꞌ＇"
# Chechen and Avar names have a stroke, for which keyboards offer only І.
_ONE_WAY = str.maketrans(dict.fromkeys(_APOSTROPHES, "'") | {"Ӏ": "І", "ӏ": "І"})
_PUNCTUATION = f" -.,()/'{_APOSTROPHES}·・་׳״{JOINERS}"
_WORD = re.compile(r"[^ .,()/-]+")
# Only on vowels: on г and к the same accent makes Macedonian letters.
_STRESS = re.compile("(?<=[аеиіоуыэюяєәөұү])(\u0308?)[\u0300\u0301]+", re.IGNORECASE)
_NEEDS_NOTHING = re.compile("[А-яЁё]+|[A-Za-z]+")


def mended(text: str) -> str:
    """Tidy and plain, with one alphabet in each word, and no stress marks."""
    if _NEEDS_NOTHING.fullmatch(text):
        return text
    name = plain(tidy(text))
    name = _WORD.sub(lambda word: in_one_alphabet(word[0]), name)
    return unicodedata.normalize("NFC", _STRESS.sub(r"\1", unicodedata.normalize("NFD", name)))


def taken_as_name(text: str | None, none: Phrases) -> str | None:
    """A name that cannot be refused, since identity sent it or it is already stored."""
    name = mended(scrubbed(text or ""))
    if name == "\0":  # it stands for any text that cannot be tidied
        return text
    return name if name and not says_none(name, none) else None


def tidy_parts(named: object) -> dict[str, Any]:
    """The same for a last, a first and a middle name."""
    return {part: taken_as_name(getattr(named, part), none) for part, none in PARTS.items()}


def spelling_of(text: str | None, none: Phrases = frozenset()) -> str:
    """Equal for two ways to write one name. Which apostrophe is used makes no difference."""
    name = taken_as_name(text, none) or ""
    return name.translate(_ONE_WAY).replace(" -", "-").replace("- ", "-")


class Name(Text):
    """A person's name or a part of it, in any script. Its case and apostrophes are kept."""

    def __init__(self, max_length: int = 100, none: Phrases = NEVER_A_NAME, **kwargs: Any) -> None:
        super().__init__(max_length, none, **kwargs)

    def describe(self) -> dict[str, object]:
        return super().describe() | {"description": "A name in any script.", "example": "Анна"}

    def is_absent(self, text: str) -> bool:
        return len(text) <= self.max_length and super().is_absent(mended(text))

    def parse(self, text: str) -> str:
        name = mended(super().parse(text))
        # Modifier letters, such as the Ukrainian apostrophe, make no name by themselves.
        if not any(c.isalpha() and unicodedata.category(c) != "Lm" for c in name):
            raise refuse(NO_LETTER)
        if not all(unicodedata.category(c)[0] in "LM" or c in _PUNCTUATION for c in name):
            raise refuse(NOT_A_NAME)
        if any(map(is_mixed, _WORD.findall(name))):
            raise refuse(MIXED_NAME)
        return name
