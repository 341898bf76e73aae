"""What we publish. No event holds personal data."""

from datetime import datetime
from enum import StrEnum
from typing import ClassVar
from uuid import UUID, uuid4

import msgspec

from contracts.kit.clock import now
from contracts.kit.values import Status, Value
from contracts.person import Relation
from contracts.verification import RejectionCode, RequestStatus

CONTRACT_VERSION = 1
PARTITIONS = 3


class Event(Value, rename="pascal"):
    TYPE: ClassVar[str]
    TOPIC: ClassVar[str]
    AGGREGATE: ClassVar[str]

    id: UUID
    owner_user_id: UUID

    @property
    def key(self) -> UUID:
        """Events with one key reach consumers in order."""
        return self.owner_user_id

    def enveloped(self) -> str:
        envelope = {
            "MessageId": uuid4(),
            "Type": self.TYPE,
            "CreatedAt": _timestamp(now()),
            "Version": CONTRACT_VERSION,
            "AggregateId": self.id,
            "AggregateType": self.AGGREGATE,
            "Payload": self,
        }
        return msgspec.json.encode(envelope).decode()


class PersonUpserted(Event):
    TYPE = "pin.profile.person-upserted"
    TOPIC = "pin.profile.persons.v1"
    AGGREGATE = "Person"

    relation: Relation
    status: Status
    documents_count: int
    version: int

    @property
    def key(self) -> UUID:
        return self.id


class VerificationSubmitted(Event):
    TYPE = "pin.profile.verification-request-submitted"
    TOPIC = "pin.profile.verification-requests.v1"
    AGGREGATE = "VerificationRequest"

    submitted_at: datetime
    version: int


class VerificationCompleted(Event):
    TYPE = "pin.profile.verification-completed"
    TOPIC = VerificationSubmitted.TOPIC
    AGGREGATE = VerificationSubmitted.AGGREGATE

    status: RequestStatus
    rejection_code: RejectionCode | None
    completed_at: datetime
    version: int


class Stage(StrEnum):
    UPCOMING = "Upcoming"
    SOON = "Soon"
    EXPIRED = "Expired"


class DocumentExpiring(Event):
    TYPE = "pin.profile.document-expiring"
    TOPIC = "pin.profile.documents.v1"
    AGGREGATE = "PersonDocument"

    person_id: UUID
    stage: Stage


class SubjectErased(Event):
    TYPE = "pin.profile.subject-erased"
    TOPIC = "pin.profile.erasures.v1"
    AGGREGATE = "Erasure"

    person_id: UUID | None
    erased_at: datetime


def topics() -> list[str]:
    return sorted({event.TOPIC for event in Event.__subclasses__()})


def _timestamp(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
