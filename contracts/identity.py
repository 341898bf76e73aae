"""The format that we assume for identity's user events."""

import json
import re
from contextlib import suppress
from enum import StrEnum
from typing import Annotated, Any, Self
from uuid import UUID

import msgspec
from marshmallow import ValidationError
from msgspec.structs import asdict, fields, replace

from contracts.fields import Choice, Email, Phone
from contracts.fields.names import tidy_parts
from contracts.fields.text import ParsedText, scrubbed, tidy
from contracts.kit.values import Value

TOPIC = "pin.identity.users.v1"
ENVELOPE_VERSION = 1
UNKNOWN = "Unknown"
# Far above any true name, address or number, since identity's limits are not ours.
LONGEST_FIELD = 500

_USER_ID = re.compile(rb"([0-9a-f]{8}(?:-?[0-9a-f]{4}){4}[0-9a-f]{8})", re.IGNORECASE)
_PAYLOAD_ID = re.compile(rb'"(?:aggregate)?id"\s*:\s*"' + _USER_ID.pattern, re.IGNORECASE)
_MessageId = Annotated[str, msgspec.Meta(pattern=r"\A[!-~]{1,200}\Z")]
_EMAIL, _PHONE = Email(allow_none=True), Phone(allow_none=True)
_ENVELOPE_KEYS = {
    "messageid",
    "type",
    "createdat",
    "version",
    "aggregateid",
    "aggregatetype",
    "payload",
}


class UserType(StrEnum):
    INVESTOR = "Investor"
    AGENT = "Agent"
    EMPLOYEE = "Employee"


class UserStatus(StrEnum):
    ACTIVE = "Active"
    BLOCKED = "Blocked"


class ManagedBy(StrEnum):
    SELF = "Self"
    EXTERNAL = "External"


class UserEvent(Value, rename=lambda name: name.replace("_", "")):
    id: UUID
    version: Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]


class UserBlocked(UserEvent):
    pass


class UserUpserted(UserEvent):
    user_type: str = UNKNOWN
    contacts_managed_by: str = UNKNOWN
    status: str = UNKNOWN
    last_name: str | None = None
    first_name: str | None = None
    middle_name: str | None = None
    email: str | None = None
    phone: str | None = None

    def require_sensible(self) -> None:
        for name, value in asdict(self).items():
            if isinstance(value, str) and len(value) > LONGEST_FIELD:
                raise MalformedEvent(f"{_spelled(name)}TooLong", _spelled(name))

    def tidied(self) -> Self:
        """As our own forms would store it. What they would refuse is kept, less its stray marks."""
        contacts = _leniently(_EMAIL, self.email), _leniently(_PHONE, self.phone)
        return replace(self, **tidy_parts(self), email=contacts[0], phone=contacts[1])


class IdentityMessage(Value):
    """`surprises` names what was unexpected but did not stop us."""

    message_id: str
    event: UserUpserted | UserBlocked
    surprises: list[str]


class MalformedEvent(Exception):
    """Its text is a short code, never a piece of the event. `field` is the one at fault."""

    def __init__(self, reason: str, field: str | None = None) -> None:
        super().__init__(reason)
        self.field = field


_TYPES: dict[str, type[UserUpserted | UserBlocked]] = {
    "pin.identity.user-upserted": UserUpserted,
    "pin.identity.user-blocked": UserBlocked,
}
_FIELDS = {kind: fields(kind) for kind in _TYPES.values()}
_ENUMS: dict[str, Choice[Any]] = {
    "usertype": Choice(UserType),
    "contactsmanagedby": Choice(ManagedBy),
    "status": Choice(UserStatus),
}


def parse_event(raw: bytes) -> IdentityMessage | None:
    """Return None for a type that is not ours to apply; raise `MalformedEvent` for a bad one."""
    envelope, kind = _opened(raw)
    if kind is None:
        return None

    payload = _folded(envelope.get("payload"), "Payload")
    payload |= {name: _member(_ENUMS[name], payload[name]) for name in _ENUMS.keys() & payload}
    surprises = _surprises(envelope, payload, kind)
    # An odd enum must not make the event a dead letter: the user would stay active meanwhile.
    payload |= {name: _enum_text(payload.get(name)) for name in _ENUMS}
    known = {
        name: _text(payload[name]) for name in kind.__struct_encode_fields__ if name in payload
    }
    known |= _id_and_version(payload)
    message_id = _checked(_text(envelope.get("messageid")), _MessageId, "message_id")
    values = {
        field.name: _checked(known[field.encode_name], field.type, field.name)
        for field in _FIELDS[kind]
        if field.encode_name in known
    }
    return IdentityMessage(message_id, kind(**values), surprises)


def field_at_fault(raw: bytes) -> str | None:
    """As identity spells it, if one field is why the event cannot be applied."""
    try:
        if (message := parse_event(raw)) and isinstance(message.event, UserUpserted):
            message.event.require_sensible()
    except MalformedEvent as malformed:
        return malformed.field
    return None


def block_in(raw: bytes) -> IdentityMessage | None:
    """The block that an event states, whatever is wrong with the rest of it."""
    with suppress(MalformedEvent, msgspec.ValidationError, UnicodeError):
        envelope, kind = _opened(raw)
        payload = _folded(envelope.get("payload"))
        status = _member(_ENUMS["status"], payload.get("status"))
        is_inactive = isinstance(status, str) and status != UserStatus.ACTIVE
        if kind is UserBlocked or (kind is UserUpserted and is_inactive):
            block = msgspec.convert(_id_and_version(payload), UserBlocked, strict=False)
            # Not the event's own id, which must stay unseen for a replay.
            return IdentityMessage(f"block/{block.id}/{block.version}", block, [])
    return None


def subject_of(key: bytes | None, raw: bytes) -> UUID | None:
    """Whom a record is about, even a malformed one, so that erasure finds its dead letter."""
    found = _USER_ID.search(key or b"") or _PAYLOAD_ID.search(raw)
    return UUID(found[1].decode()) if found else None


def _opened(raw: bytes) -> tuple[dict[str, Any], type[UserUpserted | UserBlocked] | None]:
    try:
        envelope = _folded(json.loads(raw.decode("utf-8-sig")))
    except (ValueError, RecursionError):
        raise MalformedEvent("NotJson") from None
    if not isinstance(envelope.get("type"), str):
        raise MalformedEvent("NoType", "Type")
    return envelope, _TYPES.get(envelope["type"].strip().lower())


def _checked(value: object, kind: Any, name: str) -> Any:
    try:
        checked = msgspec.convert(value, kind, strict=name != "version")
        msgspec.json.encode(checked)  # a lone surrogate cannot be stored
    except (msgspec.ValidationError, UnicodeError):
        raise MalformedEvent("BadFields", _spelled(name)) from None
    return checked


def _spelled(name: str) -> str:
    return name.title().replace("_", "")


def _id_and_version(payload: dict[str, Any]) -> dict[str, str]:
    return {name: tidy(str(_text(payload.get(name)))) for name in UserEvent.__struct_fields__}


def _folded(value: object, field: str | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise MalformedEvent("NotAnObject", field)
    return {key.lower(): inner for key, inner in value.items()}


def _text(value: object) -> object:
    """A whole number as text, so that it does not matter which of the two was sent."""
    if type(value) is float and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return str(value) if type(value) is int else value


def _member(field: Choice[Any], value: object) -> object:
    try:
        return field.deserialize(value).value
    except ValidationError:
        return value


def _leniently(field: ParsedText[str], text: str | None) -> str | None:
    try:
        return field.deserialize(text and scrubbed(text))
    except ValidationError:
        return text and scrubbed(text)


def _enum_text(value: object) -> str:
    """Clients read these as enums, so only what looks like a member is kept as sent."""
    looks_right = isinstance(value, str) and value.isascii() and value.isidentifier()
    return str(value)[:64] if looks_right else UNKNOWN


def _surprises(
    envelope: dict[str, Any], payload: dict[str, Any], kind: type[UserEvent]
) -> list[str]:
    known = set(kind.__struct_encode_fields__)
    found = [
        f"unknown {name}"
        for name, field in _ENUMS.items()
        if name in known and payload.get(name) not in field.values
    ]
    if _text(envelope.get("version")) != str(ENVELOPE_VERSION):
        found.append("another envelope version")
    if envelope.keys() - _ENVELOPE_KEYS or payload.keys() - known:
        found.append("unknown fields")
    return found
