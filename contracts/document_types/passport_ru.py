"""The Russian internal passport, whose expiry follows from its holder's age."""

import re
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

from marshmallow import post_load, validates_schema

from contracts.ages import YOUTH, years_after
from contracts.document_types.base import DocumentType, Fields, date_of, issuer
from contracts.document_types.numbers import Digits, digits_of
from contracts.document_types.wording import Wording, issued_by
from contracts.errors import Reason
from contracts.fields import PastDate
from contracts.fields.schema import REQUIRED, refuse
from contracts.fields.text import address, birth_place, tidy
from contracts.kit.values import Words

FIRST_ISSUED = date(1997, 9, 30)
REPLACEMENT_AGES = (20, 45)
GRACE = timedelta(days=90)
SERIES_LENGTH, FULL_LENGTH = 4, 10

BEFORE_FIRST_ISSUE = Reason(
    "Russian passports were not issued before 30 September 1997.",
    "Паспорта РФ не выдавались до 30 сентября 1997 года.",
    "TooEarly",
)
TOO_YOUNG = Reason(
    "A Russian passport's issue date must be at least 14 years after its holder's birth date.",
    "Между датой рождения и датой выдачи паспорта РФ должно пройти не меньше 14 лет.",
    "IssuedTooYoung",
)
OTHER_SERIES = Reason(
    "The number has ten digits, and its first four differ from the series.",
    "В номере десять цифр, и первые четыре не совпадают с серией.",
    "SeriesMismatch",
)


class PassportNumber(Digits):
    placeholder = re.compile("([0-9]{4})?0{6}")


class DivisionCode(Digits):
    def parse(self, text: str) -> str:
        digits = super().parse(text)
        return f"{digits[:3]}-{digits[3:]}"


def _since_first_issue(issued: date) -> None:
    if issued < FIRST_ISSUED:
        raise refuse(BEFORE_FIRST_ISSUE)


class PassportRu(DocumentType):
    """A Russian internal passport. `series` is required unless `number` has all ten digits."""

    label = Words("Russian passport", "Паспорт гражданина РФ")
    implied_country = "RU"
    is_passport = proves_identity = True
    expires_by_age = True
    unreviewed = frozenset({"birthPlace", "registrationAddress"})
    required_in_forms = frozenset({"series"})
    wording = (
        issued_by(Words("Moscow police department", "ГУ МВД России по г. Москве")),
        Wording("divisionCode", Words("Division code", "Код подразделения")),
    )

    series = Digits("[0-9]{4}", Words("4 digits", "4 цифры"), "4509", allow_none=True)
    number = PassportNumber(
        "[0-9]{6}|[0-9]{10}",
        Words("6 digits, or 10 with the series", "6 цифр или 10 вместе с серией"),
        "123456",
        required=True,
    )
    issued_at = PastDate(required=True, validate=_since_first_issue)
    issued_by = issuer(required=True)
    division_code = DivisionCode("[0-9]{6}", Words("6 digits", "6 цифр"), "770-001", required=True)
    birth_place = birth_place()
    registration_address = address()

    @classmethod
    def merge(cls, stored: Fields, changes: Mapping[str, object]) -> Fields:
        if _holds_series(changes.get("number")):
            changes = {"series": None, **changes}
        return super().merge(stored, changes)

    @classmethod
    def expiry(cls, values: Fields, birth_date: date | None) -> date | None:
        issued = date_of(values, "issuedAt")
        if not issued or not birth_date:
            return None
        birthdays = (years_after(birth_date, age) for age in REPLACEMENT_AGES)
        # One issued on the birthday itself is already the replacement.
        return next((birthday + GRACE for birthday in birthdays if issued < birthday), None)

    @classmethod
    def conflict_with_birth(cls, values: Fields, birth_date: date) -> Reason | None:
        issued = date_of(values, "issuedAt")
        if issued and birth_date <= issued < years_after(birth_date, YOUTH):
            return TOO_YOUNG
        return super().conflict_with_birth(values, birth_date)

    @validates_schema(pass_original=True, skip_on_field_errors=False)
    def _has_one_series(self, clean: dict[str, Any], typed: object, **_: Any) -> None:
        if not isinstance(typed, Mapping) or ("series" in typed and "series" not in clean):
            return  # already refused, for a reason of its own
        series, number = clean.get("series"), clean.get("number", "")
        if len(number) != FULL_LENGTH and not series:
            raise refuse(REQUIRED, "series")
        if len(number) == FULL_LENGTH and series and not number.startswith(series):
            raise refuse(OTHER_SERIES, "number")

    @post_load
    def _split_number(self, clean: dict[str, Any], **_: Any) -> dict[str, Any]:
        number = clean["number"]
        if len(number) != FULL_LENGTH:
            return clean
        return {**clean, "series": number[:SERIES_LENGTH], "number": number[SERIES_LENGTH:]}


def _holds_series(number: object) -> bool:
    return isinstance(number, str) and len(digits_of(tidy(number))) == FULL_LENGTH
