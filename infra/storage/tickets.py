"""The directory's links. Each holds a ticket, encrypted and signed, that says what it allows."""

import os
import tempfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import msgspec
from cryptography.fernet import Fernet, InvalidToken

from contracts.errors import Forbidden
from contracts.kit.clock import now
from contracts.kit.values import Value


class Ticket(Value):
    key: str
    content_type: str
    expires_at: datetime


class UploadTicket(Ticket, tag="upload"):
    size: int


class DownloadTicket(Ticket, tag="download"):
    disposition: str


T = TypeVar("T", bound=Ticket)


class Tickets:
    def __init__(self, secret_file: Path) -> None:
        if not secret_file.exists():
            _create_secret(secret_file)
        self._fernet = Fernet(secret_file.read_bytes())

    def issue(self, ticket: Ticket) -> str:
        return self._fernet.encrypt(msgspec.json.encode(ticket)).decode()

    def redeem(self, token: str, kind: type[T]) -> T:
        """Raise Forbidden unless the token is ours, of this kind and still valid."""
        try:
            ticket = msgspec.json.decode(self._fernet.decrypt(token), type=kind)
        except (InvalidToken, ValueError, msgspec.DecodeError):
            raise Forbidden from None
        if now() > ticket.expires_at:
            raise Forbidden
        return ticket


def _create_secret(path: Path) -> None:
    """Processes start together. A link appears whole, and only the first one is made."""
    with tempfile.NamedTemporaryFile(dir=path.parent) as draft:
        draft.write(Fernet.generate_key())
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            path.hardlink_to(draft.name)
