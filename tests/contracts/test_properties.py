from uuid import UUID

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from marshmallow import ValidationError
from stdnum.ru.inn import calc_personal_check_digits

from contracts import fields
from contracts.document_types import DOCUMENT_TYPES
from contracts.document_types.numbers import Number
from contracts.errors import Reason
from contracts.fields.absence import NONE
from contracts.fields.names import spelling_of, taken_as_name
from contracts.fields.text import tidy
from contracts.identity import UserUpserted
from tests.contracts import support
from tests.support.typing_slips import ANY_TEXT, mistyped, retyped, seeded

FIELDS = [
    *(fields.Text(40), fields.Name(), fields.PastDate(), fields.AnyDate(), fields.Phone()),
    *(fields.Email(), fields.Id(), fields.Locale(), fields.TimeZone()),
    *(
        field
        for kind in DOCUMENT_TYPES.values()
        for field in kind().fields.values()
        if isinstance(field, Number)
    ),
]


@settings(seeded, max_examples=500)
@given(ANY_TEXT)
@example("и\u200b\u0306 ا\u200c\u200dا\u200c\u0654")
def test_tidying_twice_changes_nothing(text):
    assert tidy(tidy(text)) == tidy(text)
    once = taken_as_name(text, NONE)
    assert taken_as_name(once, NONE) == once


@settings(seeded, max_examples=300)
@given(ANY_TEXT | mistyped("Пробников") | mistyped("8 900 123-45-67") | mistyped("a@b.example"))
def test_an_event_is_tidied_once_and_for_all_and_names_the_same_person(text):
    once = UserUpserted(UUID(int=1), 1, "", "", "", text, text, text, text, text).tidied()

    assert once.tidied() == once
    assert once.last_name is None or spelling_of(once.last_name) == spelling_of(text)


@pytest.mark.parametrize("field", FIELDS, ids=lambda field: type(field).__name__)
@seeded
@given(data=st.data())
def test_any_text_is_refused_with_a_reason_or_read_to_a_fixed_point(field, data):
    usual = field.metadata["example"]
    text = data.draw(ANY_TEXT | retyped(usual) | mistyped(usual))
    try:
        once = field.deserialize(text)
    except ValidationError as error:
        reasons = error.messages
    else:
        assert once is None or field.deserialize(str(once)) == once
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
