from enum import StrEnum
from uuid import UUID

from msgspec import UNSET, UnsetType

from contracts.access import Guard
from contracts.fields import Locale, TimeZone
from contracts.fields.schema import Input
from contracts.kit.command import Command, Payload, Returned
from contracts.kit.values import Stamped, Value


class VerificationStatus(StrEnum):
    NOT_VERIFIED = "NotVerified"
    PENDING = "Pending"
    VERIFIED = "Verified"
    REJECTED = "Rejected"
    OUTDATED = "Outdated"


class Capabilities(Value):
    """What a client should offer this user."""

    edit_contacts: bool
    edit_self_name: bool
    manage_persons: bool
    manage_requisites: bool
    submit_verification: bool


class ProfileView(Stamped):
    user_type: str
    status: str
    contacts_managed_by: str
    last_name: str | None
    first_name: str | None
    middle_name: str | None
    email: str | None
    phone: str | None
    locale: str | None
    timezone: str | None
    verification_status: VerificationStatus
    self_person_id: UUID | None
    capabilities: Capabilities


class CountryView(Value):
    id: UUID
    iso_code2: str
    name: str


class SettingsChanges(Payload):
    locale: str | UnsetType | None = UNSET
    timezone: str | UnsetType | None = UNSET
    returned: Returned = UNSET


class SettingsChangesSchema(Input):
    locale = Locale(allow_none=True)
    timezone = TimeZone(allow_none=True)


UPDATE_SETTINGS = Command(
    "updateMySettings",
    "Change my locale or time zone.",
    takes=SettingsChanges,
    gives=ProfileView,
    body=SettingsChangesSchema(),
    guard=Guard.ACTIVE,
    fixed=frozenset({"lastName", "firstName", "middleName", "email", "phone"}),
)
