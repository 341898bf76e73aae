"""Generated text with the slips that people make."""

import re

from hypothesis import settings
from hypothesis import strategies as st

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=50)

AWKWARD = " \n\u00a0\u200b\u200c\u200d\u202a\u0306\u0654\ufe0f\ud800–№.1１иАاßİ"
PIECES = [
    *"оoOОcсëёіIlНнNnТ018-_/@+:,'’\x02\u00ad\u0300\u0301\u0308",
    *("нет", "n/a", "No", "Nr", "сер", "PASS", "PORT", "passport ", "AUG", "1984", "T00:00", "+8"),
]
PIECE = st.sampled_from([*AWKWARD, *PIECES])
ANY_TEXT = st.lists(PIECE | st.characters(), max_size=30).map("".join) | st.lists(
    PIECE, max_size=5
).map("".join)


@st.composite
def mistyped(draw, text):
    """The value with a few slips, so that much of it still reaches the last rule."""
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(PIECE) + text[at + draw(st.integers(0, 1)) :]
    return text


@st.composite
def retyped(draw, text):
    """The same value with invisible marks inside it and white space around it."""
    marks, spaces = st.text("\u200b\u202a\u00ad\ufeff", max_size=1), st.text(" \n\u00a0")
    marked = "".join(character + draw(marks) for character in text)
    # Between digits a soft hyphen is a true one.
    return draw(spaces) + re.sub("(?<=[0-9])\u00ad", "", marked) + draw(spaces)
