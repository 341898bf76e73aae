"""Release 0.1.0 took captions and stray letters into numbers. Those stay stored as they are."""

import re

from contracts.document_types.captions import LATIN_CAPTIONS
from contracts.document_types.numbers import TO_DIGITS, TO_LATIN, compact
from contracts.fields.text import plain, tidy

_DROPPED = re.compile(r"\b((?i:серия|номер|no[.:]|n[°º])|No\b)")
# CEP, HOM and H are сер., ном. and н in Latin twins.
_JOINED = re.compile(
    f"^({LATIN_CAPTIONS.upper()}|CEP|HOM|N[OR])+(?=.{{6}})"
    "|(?<=[A-Z0-9]{2})((N[OR]|HOM|NUMBER)(?=[0-9]{6,}$)|[NH](?=[0-9]{7,}$))"
)


def was_read_as(typed: str, stored: str) -> bool:
    """Whether that release stored this typing so."""
    return compact(_DROPPED.sub("", plain(tidy(typed)))).translate(TO_LATIN) == stored


def meant_by(number: str) -> str:
    """Equal for a number and its misreadings. It is for finding duplicates, and is never shown."""
    return _JOINED.sub("", number).translate(TO_DIGITS)
