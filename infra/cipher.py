"""AES-256-GCM. A ciphertext is a format byte, a random nonce, the encrypted bytes and a tag."""

import os
from typing import Self, TypeVar

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from contracts.errors import RecordUnreadable
from infra.metrics import CRYPTO_ERRORS

T = TypeVar("T")

KEY_BYTES = 32
_FORMAT = b"\x01"
_BODY_STARTS = len(_FORMAT) + 12


class Ciphertext(bytes):
    """Bytes that came from a cipher or from an encrypted column."""


class Cipher:
    """`place` says where a ciphertext belongs. Anywhere else it does not open."""

    def __init__(self, key: bytes) -> None:
        self.key = key
        self._aes = AESGCM(key)

    @classmethod
    def generate(cls) -> Self:
        return cls(os.urandom(KEY_BYTES))

    def encrypt(self, clear: bytes, place: str) -> Ciphertext:
        nonce = os.urandom(12)
        return Ciphertext(
            _FORMAT + nonce + self._aes.encrypt(nonce, clear, _FORMAT + place.encode())
        )

    def decrypt(self, sealed: bytes, place: str) -> bytes:
        if not sealed.startswith(_FORMAT) or len(sealed) < _BODY_STARTS:
            raise unreadable()
        nonce, body = sealed[len(_FORMAT) : _BODY_STARTS], sealed[_BODY_STARTS:]
        try:
            return self._aes.decrypt(nonce, body, _FORMAT + place.encode())
        except InvalidTag:
            raise unreadable() from None

    def seal(self, value: object, place: str) -> Ciphertext:
        return self.encrypt(msgspec.json.encode(value), place)

    def open(self, sealed: bytes, place: str, kind: type[T]) -> T:
        return msgspec.json.decode(self.decrypt(sealed, place), type=kind)


def unreadable() -> RecordUnreadable:
    CRYPTO_ERRORS.labels("decrypt").inc()
    return RecordUnreadable()
