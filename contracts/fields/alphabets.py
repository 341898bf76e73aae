"""Letters that the Latin and Cyrillic alphabets draw alike, and words that mix them."""

import re
import unicodedata
from functools import cache

from confusable_homoglyphs.utils import load

LATIN = re.compile("[A-Za-zÀ-ÖØ-öø-\u02af\u1e00-\u1eff]")
CYRILLIC = re.compile("[\u0400-\u0481\u048a-\u052f]")

# What a stray letter may become, likeliest first. Serbian ј for a stray j would be no mending,
# and r and г are alike in few typefaces.
_LATIN_TARGETS = "abcdefghijklmnopqstuvwxyzə"
_CYRILLIC_TARGETS = "абвдежзиклмнопрстуфхцчшщъыьэюяієәғқңөұүһ"
# Unicode's list lacks these, or pairs them only through a third letter.
_MORE_LATIN, _MORE_CYRILLIC = "IkəɵƟæÆ", "ІкәөӨӕӔ"


def is_mixed(text: str) -> bool:
    return bool(LATIN.search(text) and CYRILLIC.search(text))


def looks_latin(word: str) -> bool:
    return not CYRILLIC.search(word.translate(_twins()[0]))


def in_one_alphabet(word: str) -> str:
    """Swap a word's stray letters for their twins. It stays mixed where the way is not clear."""
    if not is_mixed(word):
        return word
    # Taken apart, ë is ё's twin as e is е's.
    letters = unicodedata.normalize("NFD", word)
    to_latin, to_cyrillic = _twins()
    as_latin, as_cyrillic = letters.translate(to_latin), letters.translate(to_cyrillic)
    lead = len(LATIN.findall(letters)) - len(CYRILLIC.findall(letters))
    may_be_latin, may_be_cyrillic = not CYRILLIC.search(as_latin), not LATIN.search(as_cyrillic)
    # Many Russian words have twins for all their letters, so a count must not turn Вера into Bepa.
    if may_be_latin and not may_be_cyrillic and lead >= 0:
        return unicodedata.normalize("NFC", as_latin)
    if may_be_cyrillic and (lead < 0 or not may_be_latin):
        return unicodedata.normalize("NFC", as_cyrillic)
    return word


@cache
def _twins() -> tuple[dict[int, str], dict[int, str]]:
    """Tables to Latin and to Cyrillic. The library's own module would keep all of its 18 MB."""
    listed = load("confusables.json")

    def into(targets: str, strays: re.Pattern[str]) -> dict[int, str]:
        return {
            ord(twin): target
            for target in reversed(targets + targets.upper())
            for twin in (each["c"] for each in listed.get(target, ()))
            if strays.fullmatch(twin) and twin.isupper() == target.isupper()
        }

    more_to_latin = dict(zip(map(ord, _MORE_CYRILLIC), _MORE_LATIN, strict=True))
    more_to_cyrillic = dict(zip(map(ord, _MORE_LATIN), _MORE_CYRILLIC, strict=True))
    return (
        into(_LATIN_TARGETS, CYRILLIC) | more_to_latin,
        into(_CYRILLIC_TARGETS, LATIN) | more_to_cyrillic,
    )
