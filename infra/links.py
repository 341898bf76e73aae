"""Links to a scan's files. Each holds a ticket, encrypted and signed, that says what it allows."""

import hmac
from base64 import urlsafe_b64encode
from datetime import datetime, timedelta
from typing import TypeVar
from uuid import UUID

import msgspec
from cryptography.fernet import Fernet, InvalidToken

from contracts.errors import Forbidden
from contracts.kit.clock import now
from contracts.kit.values import Value
from infra.breaker import Breaker
from infra.keyring import MasterKey
from infra.keys import Keys

ROUTE = "/files"
LINK_LIFE = timedelta(minutes=5)


class Ticket(Value, array_like=True):
    """It names no key, so it is worth nothing once the scan is erased."""

    owner_id: UUID
    file_id: UUID
    expires_at: datetime


class Upload(Ticket, tag="upload"): ...


class Download(Ticket, tag="download"):
    part: str
    is_for_staff: bool = False  # it then takes nothing of the owner's share


T = TypeVar("T", bound=Ticket)


class Links:
    def __init__(self, public_url: str, keys: Keys) -> None:
        self._base = public_url.rstrip("/") + ROUTE
        self._keys = keys
        self._just_reloaded = Breaker(0.5)

    def url(self, ticket: Ticket) -> str:
        master = self._keys.active()
        token = self._fernet(master).encrypt(msgspec.msgpack.encode(ticket)).decode()
        return f"{self._base}/{master.version}.{token}"

    def redeem(self, token: str, kind: type[T]) -> T:
        """Raise Forbidden unless the token is ours, of this kind and still valid."""
        version, _, sealed = token.partition(".")
        try:
            opened = self._fernet(self._keys.version(self._known(int(version)))).decrypt(sealed)
            ticket = msgspec.msgpack.decode(opened, type=kind)
        except (InvalidToken, ValueError, msgspec.DecodeError):
            raise Forbidden from None
        if now() > ticket.expires_at:
            raise Forbidden
        return ticket

    def _fernet(self, master: MasterKey) -> Fernet:
        """Neither the keyring alone nor the database alone can make a link."""
        key = hmac.digest(master.link_key, self._keys.lasting_secret(), "sha256")
        return Fernet(urlsafe_b64encode(key))

    def _known(self, version: int) -> int:
        """Another process may have a newer key. Made-up versions must not flood the keyring."""
        if version not in self._keys.versions() and not self._just_reloaded.is_open:
            self._just_reloaded.trip()
            self._keys.reload()
        if version not in self._keys.versions():
            raise Forbidden
        return version


def link_expiry() -> datetime:
    return now().replace(microsecond=0) + LINK_LIFE
