"""Numbered master keys, and the file that holds them."""

import fcntl
import hmac
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, Protocol, Self

import msgspec

from contracts.kit.values import Value
from infra.cipher import KEY_BYTES, Cipher

Version = Annotated[int, msgspec.Meta(ge=1, le=2**31 - 1)]
Secret = Annotated[bytes, msgspec.Meta(min_length=KEY_BYTES, max_length=KEY_BYTES)]


class KeyringError(Exception):
    """The keyring cannot be read or used. The text is for operators and holds no key."""


class Keyring(Value, forbid_unknown_fields=True):
    """Stored as `{"format": 1, "active": 1, "keys": {"1": "<32 bytes in base64>"}}`."""

    format: Literal[1]
    active: Version
    keys: dict[Version, Secret]

    @classmethod
    def generate(cls) -> Self:
        return cls(1, 1, {1: os.urandom(KEY_BYTES)})

    @classmethod
    def decode(cls, text: str) -> Self:
        """Strict, because whatever is skipped here would be gone after the next change."""
        try:
            ring = msgspec.json.decode(text, type=cls)
        except msgspec.DecodeError:
            raise KeyringError("PIN_KEYS does not hold a valid keyring") from None
        json.loads(text, object_pairs_hook=_refuse_repeats)
        if ring.active not in ring.keys:
            raise KeyringError(f"the keyring lacks its active version {ring.active}")
        return ring

    def encode(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self)).decode() + "\n"


def _refuse_repeats(members: list[tuple[str, object]]) -> None:
    if len(dict(members)) < len(members):
        raise KeyringError("the keyring names a version or a field twice")


class MasterKey:
    """One version's keys. Each purpose has its own, derived from the version's secret."""

    def __init__(self, version: int, secret: bytes) -> None:
        self.version = version
        self.cipher = Cipher(hmac.digest(secret, b"encrypt", "sha256"))
        self.check_value = hmac.digest(secret, b"check", "sha256")
        self.link_key = hmac.digest(secret, b"link", "sha256")
        self._hash_key = hmac.digest(secret, b"hash", "sha256")

    def fingerprint(self, text: str) -> bytes:
        return hmac.digest(self._hash_key, text.encode(), "sha256")


class KeySource(Protocol):
    """Where the keyring lives. Every failure is a `KeyringError`."""

    def read(self) -> Keyring: ...

    def create(self, ring: Keyring) -> None:
        """Store a first keyring, and never overwrite one."""

    def update(self, change: Callable[[Keyring], Keyring]) -> Keyring:
        """Store `change(current)`, losing no concurrent update."""


class KeyFile:
    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> Keyring:
        try:
            return Keyring.decode(self._path.read_text("utf-8-sig", "replace"))
        except OSError as error:
            raise KeyringError(f"cannot read PIN_KEYS: {error.strerror}") from None

    def create(self, ring: Keyring) -> None:
        def first() -> Keyring:
            if self._path.exists():
                raise KeyringError("PIN_KEYS already exists; a keyring is never overwritten")
            return ring

        self._write(first)

    def update(self, change: Callable[[Keyring], Keyring]) -> Keyring:
        return self._write(lambda: change(self.read()))

    def _write(self, make: Callable[[], Keyring]) -> Keyring:
        """Replace the file whole and durably, with its folder locked against other writers."""
        path = self._path.resolve()
        try:
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                fcntl.flock(folder, fcntl.LOCK_EX)
                ring = make()
                _replace(path, ring.encode())
                os.fsync(folder)
            finally:
                os.close(folder)
        except FileNotFoundError:
            raise KeyringError("cannot write PIN_KEYS: its folder does not exist") from None
        except OSError as error:
            raise KeyringError(f"cannot write PIN_KEYS: {error.strerror}") from None
        return ring


def _replace(path: Path, text: str) -> None:
    # Always the same name, so that a killed writer's copy of the keys goes with the next change.
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            if path.exists():
                # An operator may run this as root; the service must still be able to read it.
                old = path.stat()
                os.fchown(file.fileno(), old.st_uid, old.st_gid)
                os.fchmod(file.fileno(), old.st_mode)
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
