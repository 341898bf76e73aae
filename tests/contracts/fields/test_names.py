"""Names as people type them. All values are synthetic."""

import unicodedata

import pytest

from contracts.fields.names import PARTS, spelling_of
from contracts.person import PersonChangesSchema
from tests.contracts.support import clean, refusals


def stored(typed, part="lastName"):
    [value] = PersonChangesSchema().read({part: typed}).values()
    return value


def scripts(name):
    return {unicodedata.name(letter).split()[0] for letter in name if letter.isalpha()}


def latin_for(name, **twins):
    """Written out, since the eye cannot tell the result from the name."""
    return name.translate(str.maketrans(twins))


@pytest.mark.parametrize(
    ("name", "twins"),
    [
        ("Пробников", {"о": "o"}),
        ("Семён", {"С": "C", "ё": "ë"}),
        ("Тестенко", {"Т": "T", "к": "k"}),
        ("Ірына", {"І": "I"}),
        ("Зразківська", {"і": "i"}),
        ("Україна", {"ї": "ï"}),
        ("Сәуле", {"ә": "ə"}),
        ("Әсем", {"Ә": "Ə"}),
        ("Гауһар", {"һ": "h"}),
        ("Хӕтӕг", {"ӕ": "æ"}),
        ("Вера", {"В": "B"}),  # every letter has a twin, so the greater part decides
        ("Мар’яна", {"М": "M", "а": "a", "р": "p"}),
        ("Егор", {"Е": "E", "о": "o", "р": "p"}),
        ("Specimen", {"e": "е", "c": "с"}),
        ("Noël", {"ë": "ё"}),
        ("Məmmədli", {"ə": "ә"}),
    ],
)
def test_a_twin_from_the_other_alphabet_is_swapped_back(name, twins):
    typed = latin_for(name, **twins)

    assert (len(scripts(typed)), len(scripts(name))) == (2, 1)
    assert stored(typed) == name
    assert spelling_of(typed) == spelling_of(name)


@pytest.mark.parametrize(
    "typed", ["Пробниkоv", "Тестоff", "Сергеj", latin_for("Вера", е="e", р="p", а="a")]
)
def test_a_mix_that_no_twin_mends_is_refused(typed):
    assert refusals(stored, typed) == {"lastName": "MixedAlphabets"}


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Про\u0301бников", "Пробников"),
        ("И\u0301горь", "Игорь"),
        ("Алё\u0301на", "Алёна"),
        ("Ел\u0450на", "Елена"),
        ("Мар\u00eda", "Маріа"),
        ("Тест\u00f3ва", "Тестова"),
    ],
)
def test_stress_marks_are_dropped(typed, name):
    assert stored(typed) == name
    assert spelling_of(typed) == spelling_of(name)


@pytest.mark.parametrize(
    "name",
    [
        *(
            "Нет",
            "нет",
            "Null",
            "None",
            "Ли",
            "Na",
            "No",
            "О",
            "Ю",
            "Nil",
            "Б.Н.",
            "N.A.",
            "Неизвестна",
        ),
        *("Тестова-Smith", "Cox-Орехова", "Анна Maria", "Ѓорѓиевски", "Ќосев", "Nguyễn", "Bézier"),
        *("Їжак", "Ўладзь", "Gʻulomov", "O‛Test"),
    ],
)
def test_a_real_name_that_looks_like_a_mistake_is_kept(name):
    assert stored(name) == stored(name, "firstName") == name


@pytest.mark.parametrize("part", ["lastName", "firstName", "middleName"])
@pytest.mark.parametrize(
    "typed", ["–", "--", "_", ".", " — — ", "N/A", "Не имеется", "(отсутствует)"]
)
def test_a_dash_or_a_phrase_for_none_is_no_name(part, typed):
    assert stored(typed, part) is None


@pytest.mark.parametrize("typed", ["Нет", "НЕТ.", "нету", "none", "б/о", "Без отчества", "нeт"])
def test_a_middle_name_or_a_parent_may_be_none_in_more_words(typed):
    assert stored(typed, "middleName") is None
    assert spelling_of(typed, PARTS["middle_name"]) == spelling_of(None)
    assert "father" not in clean("BirthCertificateRu", father=typed)


@pytest.mark.parametrize(
    ("one", "other"), [("Алёна", "Алена"), ("Bézier", "Bezier"), ("Вера", "Bepa"), ("Нет", None)]
)
def test_other_letters_make_another_name(one, other):
    assert spelling_of(one, PARTS["last_name"]) != spelling_of(other, PARTS["last_name"])
