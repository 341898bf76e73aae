"""The document by which one person lets another sign for them."""

from datetime import date

from contracts.ages import years_after
from contracts.document_types.base import DocumentType, Fields, date_of, issuer, text_of
from contracts.document_types.numbers import TO_LATIN, FreeNumber, bare
from contracts.document_types.wording import NUMBER, Wording, issued_by
from contracts.fields import AnyDate, PastDate
from contracts.kit.values import Words

_NUMBER = "77/123-н/77-2015-1-456"


class PowerOfAttorney(DocumentType):
    """A power of attorney. With no `expiresAt` it lasts a year (Civil Code, article 186)."""

    label = Words("Power of attorney", "Доверенность")
    is_shared = is_joint = names_others = True
    wording = (
        Wording("number", NUMBER.label, Words(_NUMBER, _NUMBER)),
        issued_by(Words("A. Sample, notary in Moscow", "Нотариус г. Москвы Образцова А. А.")),
    )

    number = FreeNumber(100, allow_none=True, metadata={"example": _NUMBER})
    issued_at = PastDate(required=True)
    expires_at = AnyDate(allow_none=True)
    issued_by = issuer()

    @classmethod
    def full_number(cls, values: Fields) -> str | None:
        return bare(text_of(values, "number")) or None

    @classmethod
    def duplicate_key(cls, values: Fields) -> str | None:
        number = cls.full_number(values)
        return number and number.translate(TO_LATIN)

    @classmethod
    def expiry(cls, values: Fields, birth_date: date | None) -> date | None:
        issued = date_of(values, "issuedAt")
        return super().expiry(values, birth_date) or (issued and years_after(issued, 1))
