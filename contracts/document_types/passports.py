"""Passports that print their own expiry date."""

import re
from typing import Any

from contracts.document_types.base import DocumentType, Fields, issuer, text_of
from contracts.document_types.misread import meant_by
from contracts.document_types.numbers import (
    TO_DIGITS,
    Digits,
    FixedNumber,
    Number,
    require_checksum,
    weighted_sum,
)
from contracts.document_types.passport_ru import FULL_LENGTH, PassportRu
from contracts.document_types.wording import Wording
from contracts.errors import Reason
from contracts.fields import AnyDate, PastDate
from contracts.kit.values import Words

_IIN_WEIGHTS = (range(1, 12), (*range(3, 12), 1, 2))
_RUSSIAN_INTERNATIONAL = Words("Russian international passport", "Загранпаспорт гражданина РФ")

IS_INTERNAL = Reason(
    "A Russian passport with ten digits is the internal one: choose “Russian passport”.",
    "Российский паспорт с десятью цифрами — внутренний: выберите тип «Паспорт гражданина РФ».",
    "WrongType",
)


class _Passport(DocumentType):
    is_passport = proves_identity = True

    @classmethod
    def duplicate_key(cls, values: Fields) -> str | None:
        return meant_by(text_of(values, "number"))


class PassportBy(_Passport):
    """A Belarusian passport."""

    label = Words("Belarusian passport", "Паспорт гражданина Беларуси")
    implied_country = "BY"

    number = FixedNumber(
        "[A-Z]{2}[0-9]{7}",
        Words("2 letters and 7 digits", "2 буквы и 7 цифр"),
        "MP1234567",
        required=True,
    )
    # The check digit and the birth date inside it are unreliable, so neither is checked.
    personal_number = FixedNumber(
        "[0-9]{7}[A-Z][0-9]{3}[A-Z]{2}[0-9]",
        Words(
            "7 digits, a letter, 3 digits, 2 letters and a digit",
            "7 цифр, буква, 3 цифры, 2 буквы и цифра",
        ),
        "7654321A987PB6",
        required=True,
    )
    issued_at = PastDate(required=True)
    expires_at = AnyDate(required=True)
    issued_by = issuer()


def _check_iin(iin: str) -> None:
    first, second = (weighted_sum(iin[:11], weights) % 11 for weights in _IIN_WEIGHTS)
    require_checksum(holds=int(iin[11]) == (second if first == 10 else first))


class KazakhNumber(Number):
    def spelled(self, typed: str) -> str:
        # A passport's N, as it sounds and as its key types in the Russian layout.
        latin = re.sub(r"(?<![^\W_])[НнТт](?=[ -]*[0-9OО])", "N", typed)
        return super().spelled(latin).translate(TO_DIGITS)


class PassportKz(_Passport):
    """A Kazakh passport or identity card."""

    label = Words("Kazakh passport or ID card", "Паспорт или удостоверение личности Казахстана")
    implied_country = "KZ"
    wording = (Wording("iin", Words("IIN", "ИИН")),)

    number = KazakhNumber(
        "[A-Z][0-9]{7,8}|[0-9]{9}",
        Words(
            "a letter and 7 or 8 digits, or an ID card's 9 digits",
            "буква и 7 или 8 цифр либо 9 цифр удостоверения личности",
        ),
        "N12345678",
        required=True,
    )
    iin = Digits(
        "[0-9]{12}",
        Words("12 digits", "12 цифр"),
        "901231398761",
        required=True,
        validate=_check_iin,
    )
    issued_at = PastDate(required=True)
    expires_at = AnyDate(required=True)
    issued_by = issuer()

    @classmethod
    def duplicate_key(cls, values: Fields) -> str | None:
        # Release 0.1.0 stored a Cyrillic Н or Т as its twin.
        return re.sub("^[HT]", "N", meant_by(text_of(values, "number")))


class AnyCountryNumber(Number):
    placeholder = re.compile(r"[A-Z0]+|(.)\1{5,}")
    # The part in which a letter can only be a mistyped digit.
    digits = re.compile("^[0-9][0-9O]{5,}$")

    def __init__(self, example: str, **kwargs: Any) -> None:
        shape = Words("1 to 25 Latin letters and digits", "от 1 до 25 латинских букв и цифр")
        super().__init__("[A-Z0-9]{1,25}", shape, example, **kwargs)

    def spelled(self, typed: str) -> str:
        return self.digits.sub(lambda part: part[0].translate(TO_DIGITS), super().spelled(typed))


class CisNumber(AnyCountryNumber):
    """Up to two letters, and then digits."""

    digits = re.compile("([0-9]|(?<=^[A-Z]{2})[OI])[0-9OI]*$")


class PersonalNumber(AnyCountryNumber):
    def spelled(self, typed: str) -> str:
        # In a document's own number, ID may be the series.
        return super().spelled(re.sub("(?i)^(personal )?id[ .:]+", "", typed))


class _AnyCountryPassport(_Passport):
    needs_country = True

    number = AnyCountryNumber("AA1234567", required=True)
    issued_at = PastDate(required=True)
    expires_at = AnyDate(allow_none=True)
    issued_by = issuer()
    personal_number = PersonalNumber("31234567890123", allow_none=True)

    @classmethod
    def label_for(cls, values: Fields, iso_code2: str | None) -> Words:
        if iso_code2 != PassportRu.implied_country:
            return cls.label
        return PassportRu.label if _is_internal(values) else _RUSSIAN_INTERNATIONAL

    @classmethod
    def conflict_with_country(cls, values: Fields, iso_code2: str | None) -> Reason | None:
        is_russian = iso_code2 == PassportRu.implied_country
        return IS_INTERNAL if is_russian and _is_internal(values) else None


def _is_internal(values: Fields) -> bool:
    number = text_of(values, "number")
    return len(number) == FULL_LENGTH and number.isdecimal()


class PassportCis(_AnyCountryPassport):
    """A passport of a CIS country that has no type of its own."""

    label = Words("Passport of a CIS country", "Паспорт страны СНГ")

    number = CisNumber("AA1234567", required=True)


class PassportForeign(_AnyCountryPassport):
    """A passport of any country."""

    label = Words("Foreign passport", "Иностранный паспорт")
