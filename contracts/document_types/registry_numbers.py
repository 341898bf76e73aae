"""The numbers under which Russia registers a taxpayer and an insured person."""

from stdnum.ru import inn

from contracts.document_types.base import DocumentType
from contracts.document_types.numbers import Digits, require_checksum, weighted_sum
from contracts.errors import Reason
from contracts.fields.schema import refuse
from contracts.kit.values import Words

LAST_UNCHECKED_SNILS = 1_001_998

COMPANY_INN = Reason(
    "An INN of 10 digits belongs to a company; a person's has 12.",
    "ИНН из 10 цифр принадлежит организации; у физического лица в нём 12 цифр.",
    "CompanyInn",
)


class PersonalInn(Digits):
    def matched(self, number: str) -> str:
        if len(number) == 10 and number.isdecimal():
            raise refuse(COMPANY_INN)
        require_checksum(holds=inn.is_valid(super().matched(number)))
        return number


class Inn(DocumentType):
    """A person's Russian taxpayer number."""

    label = Words("Taxpayer number (INN)", "ИНН")
    implied_country = "RU"

    number = PersonalInn("[0-9]{12}", Words("12 digits", "12 цифр"), "770098765448", required=True)


def _check_snils(snils: str) -> None:
    body, check = snils[:9], int(snils[9:])
    expected = weighted_sum(body, range(9, 0, -1)) % 101 % 100
    require_checksum(holds=int(body) <= LAST_UNCHECKED_SNILS or check == expected)


class Snils(DocumentType):
    """A Russian social insurance number."""

    label = Words("Insurance number (SNILS)", "СНИЛС")
    implied_country = "RU"

    number = Digits(
        "[0-9]{11}",
        Words("11 digits", "11 цифр"),
        "11223344595",
        required=True,
        validate=_check_snils,
    )
