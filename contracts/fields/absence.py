"""What people put in a field for which they have no value."""

import re

Phrases = frozenset[str]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _phrases(*listed: str) -> Phrases:
    return frozenset(_letters(phrase) for line in listed for phrase in line.split(","))


# No surname or first name is spelled so.
NEVER_A_NAME = _phrases(
    "отсутствует, отсутствуют, не имеется, не имею, не указано, не указан, не указана",
    "нет данных, нет сведений, неизвестно, неизвестен, неизвестна, прочерк",
    "без фамилии, нет фамилии, без имени, нет имени, без отчества, нет отчества, отчества нет",
    "адсутнічае, відсутнє, відсутній, not applicable, not available, no middle name, undefined",
)
# Any of these may be somebody's surname.
NONE = NEVER_A_NAME | _phrases("нет, нету, няма, немає, жоқ, none, null, unknown")
NO_NUMBER = NONE | _phrases("без номера, no, na, nil")
NO_DATE = NO_NUMBER | _phrases(
    "бессрочно, бессрочный, бессрочная",
    "дд.мм.гггг, гггг-мм-дд, dd.mm.yyyy, mm/dd/yyyy, yyyy-mm-dd",
)

# Only the slash or the dot tells these from a short name or a series.
_SHORTHAND = re.compile(r"n ?/ ?a\.?|n\.a\.|[бн] ?/ ?[днои]\.?", re.IGNORECASE)
# A dash, or an input mask that nobody filled.
_MARKS = re.compile(r"[-_.,/\\() ]+")


def says_none(text: str, phrases: Phrases) -> bool:
    """`text` must have plain dashes."""
    return bool(_MARKS.fullmatch(text) or _SHORTHAND.fullmatch(text)) or _letters(text) in phrases
