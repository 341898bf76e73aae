"""The words that get copied with a document's number."""

import re


def _words(*listed: str) -> str:
    words = (word.strip() for line in listed for word in line.split(","))
    return "|".join(sorted(words, key=len, reverse=True))


# No series is spelled so.
_CYRILLIC = _words(
    "паспорта?( гражданина)?( рф)?, загранпаспорта?, пашпарта?, документа?, удостоверени[ея]",
    "личности, свидетельств[оа], о рождении, вид на жительство, внж",
    "серия и номер, сер, серии, серія, серыя, ном, нумар",
    "личный, персональный, идентификационный, страховой, инн, иин, жсн, снилс, пин, пинфл",
    r"код, подр, подразд, подразделения, к ?[/\\] ?п, актовая, запись, записи, акта, а/з",
)
# A Latin word needs a gap after it, since its letters may as well be the number's.
_DOCUMENT = _words(
    "passport, passeport, reisepass, pasaporte, pasaport, passaporto, pasport, pass, document, doc"
)
_PART = _words(
    "series, serie, serial, seria, ser, number, numero, nummer, num, nro",
    "personal, code, pinfl, pin, iin, inn, tin, fin, ssn, cnp, idnp, idno, pesel",
)
LATIN_CAPTIONS = f"{_DOCUMENT}|{_PART}"

_START, _END, _LETTER = r"(?<![^\W\d_])", r"(?![^\W\d_])", r"[^\W\d_]"
_CAPTIONS = re.compile(
    # ID before seven digits is a Kyrgyz series.
    # After another word, as in "US passport", the document's name stays and is refused.
    rf"(^({_DOCUMENT})([ .-]+id(?! *\d{{7}}$))?|{_START}({_PART}))([ .-]*(no|nr))?(?=[ .:#№/-])"
    rf"|{_START}(({_CYRILLIC}){_END}|серия|номер|n[oоr] ?[.:]|n[°º])"
    rf"|^(с\.|n[or] ) *(?={_LETTER})",
    re.IGNORECASE,
)
_AFTER_SERIES = re.compile(
    rf"^[ .:№#]*(?:(\w\w) +[nн]|({_LETTER}{{2}}),? +n[or])(?=[ .]*\d[\d ]{{4,}}$)", re.IGNORECASE
)
# Where no letter belongs to the number, any of these is a caption too.
_AMONG_DIGITS = re.compile(rf"{_START}({LATIN_CAPTIONS}|n[or]?|к\.? ?п|[нсc]){_END}", re.IGNORECASE)


def without_captions(text: str) -> str:
    return _AFTER_SERIES.sub(r"\1\2 ", _CAPTIONS.sub(" ", text)).strip(" .:")


def without_any_caption(text: str) -> str:
    return _AMONG_DIGITS.sub(" ", _CAPTIONS.sub(" ", text))
