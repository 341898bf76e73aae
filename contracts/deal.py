"""What a template and its snapshot both say of a deal."""

from enum import StrEnum
from uuid import UUID

from contracts.kit.values import Value


class Basis(StrEnum):
    """Why a representative may act."""

    PARENT = "Parent"
    ADOPTER = "Adopter"
    GUARDIAN = "Guardian"
    ATTORNEY = "Attorney"


class SigningRole(StrEnum):
    SIGNS = "Signs"
    CONSENTS = "Consents"


class Gap(StrEnum):
    NO_IDENTITY_DOCUMENT = "NoIdentityDocument"
    DOCUMENT_EXPIRED = "DocumentExpired"
    EXPIRY_UNKNOWN = "ExpiryUnknown"
    PASSPORT_DUE = "PassportDue"
    REPRESENTATIVE_MISSING = "RepresentativeMissing"
    AUTHORITY_MISSING = "AuthorityMissing"
    AUTHORITY_ENDED = "AuthorityEnded"
    NAME_CHANGED = "NameChangedSinceDocument"
    SNILS_MISSING = "SnilsMissing"
    BIRTH_DATE_MISSING = "BirthDateMissing"
    BIRTH_PLACE_MISSING = "BirthPlaceMissing"
    ADDRESS_MISSING = "AddressMissing"
    CITIZENSHIP_MISSING = "CitizenshipMissing"
    CONSENT_MISSING = "ConsentMissing"
    UNREADABLE = "Unreadable"


class DealWarning(Value):
    """Something that a contract may need, and lacks today. It blocks nothing."""

    code: Gap
    person_id: UUID
    document_id: UUID | None
