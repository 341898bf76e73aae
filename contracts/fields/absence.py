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
    "нет данных, нет сведений, неизвестно",
    "без фамилии, нет фамилии, без имени, нет имени, без отчества, нет отчества, отчества нет",
    "не имеет, отчество отсутствует, отсутств, отсутсвует, не применимо",
    "адсутнічае, відсутнє, відсутній",
    "not applicable, not available, not specified, no middle name, no patronymic, undefined",
)
# Any of these may be somebody's surname.
NONE = NEVER_A_NAME | _phrases(
    "неизвестен, неизвестна, прочерк",
    "нет, нету, няма, немає, нема, пусто, жоқ, жок, йўқ, yo'q, none, null, unknown, nmn, xxx",
)
NO_NUMBER = NONE | _phrases("без номера, no, na, nil")
NO_DATE = NO_NUMBER | _phrases(
    "бессрочно, бессрочный, бессрочная",
    "дд.мм.гггг, дд.мм.гг, гггг-мм-дд, dd.mm.yyyy, dd.mm.yy, mm/dd/yyyy, yyyy-mm-dd",
    "xx.xx.xxxx, хх.хх.хххх, __.__.____ г.",
)

# Only the slash tells these from a short name, initials or a series.
_SHORTHAND = re.compile(r"n ?/ ?a\.?|[бн] ?/ ?[аднои]\.?", re.IGNORECASE)
# A dash, or an input mask that nobody filled.
_MARKS = re.compile(r"[-_.,/\\()…\"«» ]+")


def says_none(text: str, phrases: Phrases) -> bool:
    """`text` must have plain dashes."""
    return bool(_MARKS.fullmatch(text) or _SHORTHAND.fullmatch(text)) or _letters(text) in phrases
