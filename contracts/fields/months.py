"""The names of the months, from Unicode's locale data."""

import unicodedata
from collections import defaultdict
from functools import cache
from itertools import product

from babel.dates import get_month_names
from babel.localedata import clear_caches

from contracts.fields.alphabets import in_one_alphabet

# A passport in any other language prints the English or French name beside its own.
LANGUAGES = ("ru", "be", "kk", "uk", "uz", "az", "hy", "ka", "en", "fr", "de", "es")
SHORTEST = 3
# Kazakh June, or MAY in Cyrillic twins.
UNCLEAR = "мау"


def month_named(word: str) -> int | None:
    """The month whose name is or begins with this word, if there is just one."""
    return _months().get(_folded(in_one_alphabet(word)))


@cache
def _months() -> dict[str, int]:
    meanings = defaultdict(set)
    for language in LANGUAGES:
        for width, context in product(("wide", "abbreviated"), ("format", "stand-alone")):
            for month, name in get_month_names(width, context, language).items():  # type: ignore[arg-type]
                word = _folded(name)
                for length in range(SHORTEST, len(word) + 1):
                    meanings[word[:length]].add(month)
        clear_caches()  # Babel would keep over a megabyte for each language
    return {
        word: months.pop()
        for word, months in meanings.items()
        if len(months) == 1 and word != UNCLEAR
    }


def _folded(word: str) -> str:
    """Passports print AOÛT as AOUT."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFD", word.casefold())))
