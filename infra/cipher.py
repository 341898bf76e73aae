"""AES-256-GCM. A ciphertext is a format byte, a random nonce, the encrypted bytes and a tag.

In format 2 those bytes are the content's length, the content and zeros. Format 1 is only read.
"""

import os
from typing import Self, TypeVar

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from contracts.errors import RecordUnreadable
from infra.metrics import CRYPTO_ERRORS, count_incident

T = TypeVar("T")

KEY_BYTES = 32
UNPADDED, PADDED = b"\x01", b"\x02"
# Room for the longest names, and for any typed document with every field full, in Cyrillic.
NAME_ROOM, DOCUMENT_ROOM = 1280, 3072
_BODY_STARTS = 1 + 12
_LENGTH_BYTES = 4


class Ciphertext(bytes):
    """Bytes that came from a cipher or from an encrypted column."""


class Cipher:
    """`place` says where a ciphertext belongs. Anywhere else it does not open.

    All contents of up to `room` bytes give the same length. For a longer one, `room` is doubled.
    """

    def __init__(self, key: bytes) -> None:
        self.key = key
        self._aes = AESGCM(key)

    @classmethod
    def generate(cls) -> Self:
        return cls(os.urandom(KEY_BYTES))

    def encrypt(self, clear: bytes, place: str, room: int) -> Ciphertext:
        while room < len(clear):
            room *= 2
        padded = len(clear).to_bytes(_LENGTH_BYTES) + clear.ljust(room, b"\0")
        nonce = os.urandom(12)
        return Ciphertext(
            PADDED + nonce + self._aes.encrypt(nonce, padded, PADDED + place.encode())
        )

    def decrypt(self, sealed: bytes, place: str) -> bytes:
        if (clear := self.try_decrypt(sealed, place)) is None:
            raise unreadable()
        return clear

    def try_decrypt(self, sealed: bytes, place: str) -> bytes | None:
        """For where another key is no fault."""
        form, nonce, body = sealed[:1], sealed[1:_BODY_STARTS], sealed[_BODY_STARTS:]
        if form not in (UNPADDED, PADDED) or not body:
            return None
        try:
            opened = self._aes.decrypt(nonce, body, form + place.encode())
        except InvalidTag:
            return None
        if form == UNPADDED:
            return opened
        return opened[_LENGTH_BYTES : _LENGTH_BYTES + int.from_bytes(opened[:_LENGTH_BYTES])]

    def seal(self, value: object, place: str, room: int) -> Ciphertext:
        return self.encrypt(msgspec.json.encode(value), place, room)

    def open(self, sealed: bytes, place: str, kind: type[T]) -> T:
        return msgspec.json.decode(self.decrypt(sealed, place), type=kind)


def unreadable() -> RecordUnreadable:
    count_incident(CRYPTO_ERRORS, "decrypt")
    return RecordUnreadable()
