"""The words that get copied with a document's number."""

import re


def _words(*listed: str) -> str:
    return "|".join(word.strip() for line in listed for word in line.split(","))


_START, _END = r"(?<![^\W\d_])", r"(?![^\W\d_])"

# No series is spelled so.
_CYRILLIC = _words(
    "паспорта?( гражданина)?( рф)?, загранпаспорта?, пашпарта?, документа?, удостоверения?",
    "удостоверение, личности, свидетельств[оа], о рождении, вид на жительство, внж",
    "сер, серии, серія, серыя, ном, нумар, личный, персональный, идентификационный",
    "инн, иин, жсн, снилс, пин, пинфл, код, подр, подразделения, к ?/ ?п",
    "актовая, запись, записи, акта",
)
# A Latin word needs a gap after it, since its letters may as well be the number's.
_LATIN = _words(
    "passport, passeport, reisepass, pasaporte, passaporto, pasport, pass, document",
    "series, serie, seria, serial, number, numero, nummer, personal, pinfl, idnp, pesel",
)
_SHORT = _words("no, nr, num, ser, doc, pin, iin, inn, tin")

_CAPTIONS = re.compile(
    rf"{_START}(({_CYRILLIC}){_END}|серия|номер"
    rf"|({_LATIN})([ -]*(no|nr))?(?=[ .:#№/-])|({_SHORT}) ?[.:]|n[°º])"
    # Between a series and its digits.
    rf"|(?<=\w\w) +[nн](?=[ .]*\d)|(?<=[^\W\d_]{{2}}) +(no|nr)(?= *\d)",
    re.IGNORECASE,
)
# Where no letter belongs to the number, any of these is a caption too.
_AMONG_DIGITS = re.compile(rf"{_START}({_LATIN}|{_SHORT}|к\.? ?п|[nнсc]){_END}", re.IGNORECASE)


def without_captions(text: str) -> str:
    return _CAPTIONS.sub(" ", text).strip()


def without_any_caption(text: str) -> str:
    return _AMONG_DIGITS.sub(" ", _CAPTIONS.sub(" ", text))
