import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from marshmallow import ValidationError
from stdnum.ru.inn import calc_personal_check_digits

from contracts import fields
from contracts.document_types import DOCUMENT_TYPES
from contracts.errors import Reason
from contracts.fields.text import tidy
from tests.contracts import support

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=50)

FIELDS = [
    *(fields.Text(40), fields.Name(), fields.PastDate(), fields.AnyDate(), fields.Phone()),
    *(fields.Email(), fields.Id(), fields.Locale(), fields.TimeZone()),
]
AWKWARD = " \n\u00a0\u200b\u200c\u200d\u202a\u0306\u0654\ufe0f\ud800–№.1１иАاßİ"
ANY_TEXT = st.text(st.sampled_from(AWKWARD) | st.characters(), max_size=30)


@st.composite
def retyped(draw, text):
    """The same value with invisible marks inside it and white space around it."""
    marks, spaces = st.text("\u200b\u202a\u00ad\ufeff", max_size=1), st.text(" \n\u00a0")
    return draw(spaces) + "".join(character + draw(marks) for character in text) + draw(spaces)


@settings(seeded, max_examples=500)
@given(ANY_TEXT)
@example("и\u200b\u0306 ا\u200c\u200dا\u200c\u0654")
def test_tidying_twice_changes_nothing(text):
    assert tidy(tidy(text)) == tidy(text)


@pytest.mark.parametrize("field", FIELDS, ids=lambda field: type(field).__name__)
@seeded
@given(data=st.data())
def test_any_text_is_refused_with_a_reason_or_read_to_a_fixed_point(field, data):
    text = data.draw(ANY_TEXT | retyped(field.metadata["example"]))
    try:
        once = field.deserialize(text)
    except ValidationError as error:
        reasons = error.messages
    else:
        assert field.deserialize(str(once)) == once
        return
    assert [type(reason) for reason in reasons] == [Reason]


@pytest.mark.parametrize("kind", DOCUMENT_TYPES)
@settings(seeded, max_examples=15)
@given(data=st.data())
def test_cleaning_a_document_twice_changes_nothing(kind, data):
    texts = {name: text for name, text in support.example(kind).items() if name != "extra"}
    once = support.clean(kind, **{name: data.draw(retyped(text)) for name, text in texts.items()})
    assert once == support.clean(kind)
    assert DOCUMENT_TYPES[kind].clean(once) == DOCUMENT_TYPES[kind].merge(once, {}) == once


@seeded
@given(st.integers(1, 10**10 - 1).map("{:010}".format))
def test_any_one_wrong_digit_in_an_inn_is_caught(body):
    read = DOCUMENT_TYPES["Inn"].clean
    inn = body + calc_personal_check_digits(body)
    assert read({"number": inn}) == {"number": inn}
    typos = {f"{inn[:at]}{digit}{inn[at + 1 :]}" for at in range(12) for digit in range(10)}
    for typo in typos - {inn}:
        assert list(support.refusals(read, {"number": typo})) == ["fields.number"]
