"""Who may act for a template's person."""

from uuid import UUID

from msgspec import UNSET, UnsetType

from contracts.ages import ADULT, is_under
from contracts.errors import FieldError, Reason, ValidationFailed
from contracts.fields.schema import REQUIRED
from contracts.template import Representative, RepresentativeChanges
from models.household import Household

Changes = RepresentativeChanges | UnsetType | None

PERSON, DOCUMENTS, BASIS = (
    f"representative.{name}" for name in ("personId", "documentIds", "basis")
)
SAME_PERSON = Reason(
    "A representative must be another person.",
    "Представителем должен быть другой человек.",
    "SamePerson",
)
NOT_ADULT = Reason(
    "A representative must be 18 or older.", "Представителю должно быть 18 лет.", "NotAdult"
)


def choose_representative(
    persons: Household, represented_id: UUID, old: Representative | None, changes: Changes
) -> Representative | None:
    new = old if changes is UNSET else _merged(persons, old, changes) if changes else None
    if new and new.person_id == represented_id:
        raise ValidationFailed(FieldError(PERSON, SAME_PERSON))
    return new


def _merged(
    persons: Household, old: Representative | None, changes: RepresentativeChanges
) -> Representative:
    person_id = changes.person_id or (old and old.person_id)
    basis = changes.basis or (old and old.basis)
    if not (person_id and basis):
        lacking = [PERSON] * (not person_id) + [BASIS] * (not basis)
        raise ValidationFailed(*(FieldError(each, REQUIRED) for each in lacking))
    person = persons.choose(person_id, PERSON)
    is_same = old is not None and old.person_id == person_id
    if not is_same and is_under(ADULT, person.decrypted.birth_date):
        raise ValidationFailed(FieldError(PERSON, NOT_ADULT))
    kept = old.document_ids if old and is_same else []
    wanted = kept if changes.document_ids is UNSET else changes.document_ids or []
    return Representative(person_id, person.choose_documents(wanted, DOCUMENTS), basis)
