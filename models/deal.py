"""The people whom a template puts into a contract, and what they lack for it today."""

from collections.abc import Iterator, Mapping
from uuid import UUID

from msgspec.structs import asdict

from contracts.ages import ADULT, YOUTH, is_under
from contracts.consent import ConsentStatus
from contracts.deal import Basis, DealWarning, Gap, SigningRole
from contracts.document_types.base import DocumentType, text_of
from contracts.document_types.certificates import BirthCertificateRu
from contracts.document_types.passport_ru import PassportRu
from contracts.document_types.power_of_attorney import PowerOfAttorney
from contracts.document_types.registry_numbers import Snils
from contracts.document_types.residence_permit import ResidencePermitRu
from contracts.snapshot import SnapshotDocument, SnapshotPerson, SnapshotRepresentative
from models.document import Document, DocumentDetails
from models.household import Household
from models.person import Person
from models.template import Template


class Party:
    """A person with the documents that were chosen. No other document of theirs counts."""

    def __init__(self, person: Person, document_ids: list[UUID]) -> None:
        self.person, self.details = person, person.decrypted
        self.documents = [person.document(each) for each in document_ids]
        self.birth_place = self.details.birth_place or self._in_passport("birthPlace")
        self.address = self.details.registration_address or self._in_passport("registrationAddress")

    def is_under(self, age: int) -> bool:
        return is_under(age, self.details.birth_date)

    def held(self, kind: type[DocumentType]) -> list[DocumentDetails]:
        return [each.decrypted for each in self.documents if each.decrypted.kind is kind]

    def disclosed(self) -> tuple[SnapshotPerson, list[SnapshotDocument]]:
        """With nothing called verified yet."""
        person = SnapshotPerson(
            **asdict(self.person.disclosed()),
            is_verified=False,
            sex=self.details.sex,
            birth_place=self.birth_place,
            registration_address=self.address,
        )
        clear = [each.disclosed(self.details.birth_date) for each in self.documents]
        return person, [SnapshotDocument(**asdict(each), is_verified=False) for each in clear]

    def warn(
        self, gaps: Mapping[Gap, object], document: Document | None = None
    ) -> list[DealWarning]:
        ids = self.person.id, document.id if document else None
        return [DealWarning(gap, *ids) for gap, applies in gaps.items() if applies]

    def warnings(self) -> Iterator[DealWarning]:
        yield from self.warn(self._own_gaps())
        for document in self.documents:
            is_expired = document.decrypted.is_expired(self.details.birth_date)
            gaps = {
                Gap.DOCUMENT_EXPIRED: is_expired,
                Gap.EXPIRY_UNKNOWN: is_expired is None,
                Gap.NAME_CHANGED: self.person.is_renamed_since(document),
            }
            yield from self.warn(gaps, document)

    def _own_gaps(self) -> dict[Gap, object]:
        details, is_identified = self.details, self._is_identified()
        is_russian = details.citizenship and details.citizenship.iso_code2 == "RU"
        is_passport_due = is_russian and not is_identified and self.held(BirthCertificateRu)
        is_agreed = details.consent.status is ConsentStatus.GIVEN
        return {
            Gap.NO_IDENTITY_DOCUMENT: not (is_identified or is_passport_due),
            Gap.PASSPORT_DUE: is_passport_due,
            Gap.SNILS_MISSING: is_russian and not self.held(Snils),
            Gap.BIRTH_DATE_MISSING: not details.birth_date,
            Gap.BIRTH_PLACE_MISSING: not self.birth_place,
            Gap.ADDRESS_MISSING: not self.address,
            Gap.CITIZENSHIP_MISSING: not details.citizenship,
            Gap.CONSENT_MISSING: details.has_withdrawn or not (is_agreed or self.person.is_self),
        }

    def _is_identified(self) -> bool:
        """A residence permit identifies only the stateless (Federal Law 115-FZ, article 10)."""
        may_be_child = self.is_under(YOUTH) or not self.details.birth_date
        return bool(
            any(each.decrypted.kind.is_passport for each in self.documents)
            or (may_be_child and self.held(BirthCertificateRu))
            or (not self.details.citizenship and self.held(ResidencePermitRu))
        )

    def _in_passport(self, field: str) -> str | None:
        filled = [each.values for each in self.held(PassportRu) if field in each.values]
        newest = max(filled, key=lambda values: text_of(values, "issuedAt"), default={})
        return text_of(newest, field) or None


class Deal:
    def __init__(self, template: Template, persons: Household) -> None:
        self.party = Party(persons.get(template.person_id), template.document_ids)
        named = self._named = template.representative
        self.agent = Party(persons.get(named.person_id), named.document_ids) if named else None

    @property
    def parties(self) -> list[Party]:
        return [self.party, self.agent] if self.agent else [self.party]

    def representative(self) -> SnapshotRepresentative | None:
        if not (self.agent and self._named):
            return None
        # Civil Code, articles 26 and 28.
        is_youth = self.party.is_under(ADULT) and not self.party.is_under(YOUTH)
        role = SigningRole.CONSENTS if is_youth else SigningRole.SIGNS
        return SnapshotRepresentative(*self.agent.disclosed(), self._named.basis, role)

    def warnings(self) -> list[DealWarning]:
        if self.agent and self._named:
            found = self._of_representative(self.agent, self._named.basis)
        else:
            found = self.party.warn({Gap.REPRESENTATIVE_MISSING: self.party.is_under(ADULT)})
        return found + [each for party in self.parties for each in party.warnings()]

    def _of_representative(self, agent: Party, basis: Basis) -> list[DealWarning]:
        powers = [each for party in self.parties for each in party.held(PowerOfAttorney)]
        is_powerless = all(each.is_expired(None) for each in powers)
        is_grown = self.party.details.birth_date and not self.party.is_under(ADULT)
        authority = {
            Gap.AUTHORITY_MISSING: basis is Basis.ATTORNEY and is_powerless,
            Gap.AUTHORITY_ENDED: basis in (Basis.PARENT, Basis.ADOPTER) and is_grown,
        }
        # Their birth date may have been corrected since they were chosen.
        is_minor = agent.is_under(ADULT)
        return self.party.warn({Gap.REPRESENTATIVE_MISSING: is_minor}) + agent.warn(authority)
