"""The document by which a foreigner or a stateless person lives in Russia."""

from contracts.document_types.base import DocumentType, issuer
from contracts.document_types.numbers import Digits
from contracts.fields import AnyDate, PastDate
from contracts.kit.values import Words


class ResidencePermitRu(DocumentType):
    """A Russian residence permit. Most have no `expiresAt`."""

    label = Words("Russian residence permit", "Вид на жительство в РФ")
    implied_country = "RU"
    proves_identity = True

    series = Digits("[0-9]{2}", Words("2 digits", "2 цифры"), "82", required=True)
    number = Digits("[0-9]{7}", Words("7 digits", "7 цифр"), "1234567", required=True)
    issued_at = PastDate(required=True)
    expires_at = AnyDate(allow_none=True)
    issued_by = issuer()
