"""The certificates of a Russian registry office, whose series mixes two alphabets."""

import re

from contracts.document_types.base import DocumentType, issuer
from contracts.document_types.captions import without_captions
from contracts.document_types.numbers import TO_CYRILLIC, TO_LATIN, Digits, Number
from contracts.document_types.wording import Wording, issued_by
from contracts.errors import Reason
from contracts.fields import Name, PastDate
from contracts.fields.absence import NONE
from contracts.fields.schema import refuse
from contracts.kit.values import Words

_ROMAN = "(?=[IVXLC])C{0,3}(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})"
_PARTS = re.compile(r"[ .:]*(\w{1,15}?)[ ./-]*(\w\w)(?: No?|[ №.,])*")
# A Russian keyboard has no I or V, and a printed I passes for a small L or a 1.
_STAND_INS = str.maketrans(
    {"П": "II", "п": "II", "Ш": "III", "ш": "III", "У": "V", "у": "V", "l": "I", "1": "I"}
)
_REGISTRY = issued_by(Words("Moscow registry office", "Отдел ЗАГС г. Москвы"))

IN_DIGITS = Reason(
    "Write the series' number in Roman numerals, with Latin letters, as in II or XI.",
    "Число в серии напишите римскими цифрами, латинскими буквами, например II или XI.",
    "AmbiguousNumber",
)


class CertificateSeries(Number):
    def spelled(self, typed: str) -> str:
        parts = _PARTS.fullmatch(without_captions(typed))
        numeral, letters = parts.groups() if parts else ("", "")
        if numeral.isdecimal() and numeral not in ("1", "111"):  # 11 may be II or XI
            raise refuse(IN_DIGITS)
        numeral = numeral.translate(_STAND_INS).upper().translate(TO_LATIN)
        return f"{numeral}-{letters.upper().replace('0', 'O').translate(TO_CYRILLIC)}"


class _Certificate(DocumentType):
    implied_country = "RU"
    names_others = True

    series = CertificateSeries(
        _ROMAN + "-[А-ЯЁ]{2}",
        Words(
            "a Roman numeral, a hyphen and 2 Cyrillic letters",
            "римское число, дефис и 2 русские буквы",
        ),
        "IV-МЮ",
        required=True,
    )
    number = Digits("[0-9]{6}", Words("6 digits", "6 цифр"), "123456", required=True)
    issued_at = PastDate(required=True)
    issued_by = issuer()
    record_number = Digits(
        "[0-9]{1,21}", Words("up to 21 digits", "не больше 21 цифры"), "1234", allow_none=True
    )


class BirthCertificateRu(_Certificate):
    """A Russian birth certificate."""

    label = Words("Russian birth certificate", "Свидетельство о рождении")
    proves_identity = True
    wording = (
        _REGISTRY,
        Wording("mother", Words("Mother", "Мать"), Words("Anna Sample", "Образцова Анна Ивановна")),
        Wording("father", Words("Father", "Отец"), Words("Ivan Sample", "Образцов Иван Петрович")),
    )

    mother = Name(200, NONE, allow_none=True, metadata={"example": "Образцова Проба Образцовна"})
    father = Name(200, NONE, allow_none=True, metadata={"example": "Образцов Образец Образцович"})


class MarriageCertificateRu(_Certificate):
    """A Russian marriage certificate."""

    label = Words("Russian marriage certificate", "Свидетельство о заключении брака")
    is_shared = is_joint = True
    wording = (
        _REGISTRY,
        Wording("marriedAt", Words("Date of marriage", "Дата заключения брака")),
    )

    married_at = PastDate(allow_none=True)
