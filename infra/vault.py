"""The keyring as one secret in Vault's KV version 2 engine. The secret's data is the keyring."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import hvac
import msgspec
import requests
from hvac import exceptions
from requests.adapters import HTTPAdapter, Retry

from contracts.kit.clock import elapsed
from infra.keyring import Keyring, KeyringError
from infra.logs import log
from infra.outgoing import prepare

T = TypeVar("T")

TIMEOUT_SECONDS = 2
RENEW_SECONDS = 60.0
LOGIN_PAUSE_SECONDS = 10.0
WRITE_TRIES = 10

_ADDRESS = re.compile(r"(https?://[^/]+)/v1/(.+?)/data/(.+?)/?")
_CAUSES: dict[type[Exception], str] = {
    exceptions.VaultDown: "is sealed or down",
    exceptions.Forbidden: "denies access",
    exceptions.InvalidPath: "has no secret at PIN_KEYS",
    exceptions.InvalidRequest: "refuses the request",
}


@dataclass(frozen=True)
class VaultSettings:
    """With `role`, the service logs in with its Kubernetes token; otherwise it uses `token`."""

    address: str
    token: str | None = field(repr=False)
    role: str | None
    jwt_file: Path
    auth_mount: str
    namespace: str | None


class VaultKeys:
    def __init__(self, settings: VaultSettings) -> None:
        parts = _ADDRESS.fullmatch(settings.address)
        if parts is None:
            raise ValueError("PIN_KEYS must look like https://vault:8200/v1/MOUNT/data/PATH")
        url = urlsplit(parts[1])
        if url.scheme == "http" and url.hostname not in ("127.0.0.1", "::1", "localhost"):
            raise ValueError("PIN_KEYS must use https, unless Vault is on this machine")
        if not settings.token and not settings.role:
            raise ValueError("PIN_KEYS is in Vault, so set VAULT_TOKEN or PIN_VAULT_ROLE")
        self._settings = settings
        self._secret: dict[str, Any] = {"mount_point": parts[2], "path": parts[3]}
        self._client = hvac.Client(
            parts[1],
            token="" if settings.role else settings.token,
            timeout=TIMEOUT_SECONDS,
            namespace=settings.namespace,
            session=_session(parts[1]),
        )
        self._may_renew = True
        self._next_renewal = self._next_login = 0.0

    def read(self) -> Keyring:
        return self._call(self._read)[0]

    def create(self, ring: Keyring) -> None:
        if not self._call(lambda: self._write(ring, over=0)):
            raise KeyringError("PIN_KEYS already exists; a keyring is never overwritten")
        self.read()  # a KV version 1 engine takes the write, and could never give it back

    def update(self, change: Callable[[Keyring], Keyring]) -> Keyring:
        for _ in range(WRITE_TRIES):
            current, revision = self._call(self._read)
            ring = change(current)
            if self._call(partial(self._write, ring, over=revision)):
                return ring
        raise KeyringError("the keyring in Vault keeps changing; try again")

    def _read(self) -> tuple[Keyring, int]:
        secret = self._client.secrets.kv.v2.read_secret_version(
            raise_on_deleted_version=True, **self._secret
        )["data"]
        if "metadata" not in secret:
            raise KeyringError("PIN_KEYS is not in a KV version 2 engine")
        text = msgspec.json.encode(secret["data"]).decode()
        return Keyring.decode(text), secret["metadata"]["version"]

    def _write(self, ring: Keyring, *, over: int) -> bool:
        """Return False if the secret is no longer at revision `over`."""
        try:
            self._client.secrets.kv.v2.create_or_update_secret(
                secret=msgspec.to_builtins(ring, str_keys=True), cas=over, **self._secret
            )
        except exceptions.InvalidRequest as error:
            if "check-and-set" not in str(error):
                raise
            return False
        return True

    def _call(self, request: Callable[[], T]) -> T:
        try:
            return self._authenticated(request)
        except KeyringError:
            raise
        except Exception as error:
            # An answer's text may hold the secret, so only its kind is told.
            cause = _CAUSES.get(type(error), f"cannot be used ({type(error).__name__})")
            raise KeyringError(f"Vault {cause}") from None

    def _authenticated(self, request: Callable[[], T]) -> T:
        if not self._settings.role:
            self._keep_token_alive()
            return request()
        if self._client.token:
            try:
                return request()
            except exceptions.Forbidden:
                # An expired token and a wrong policy look alike, and each login leaves a token.
                if elapsed() < self._next_login:
                    raise
        self._log_in(self._settings.role)
        return request()

    def _log_in(self, role: str) -> None:
        self._client.token = ""
        try:
            jwt = self._settings.jwt_file.read_text().strip()  # Kubernetes replaces it in time
            answer = self._client.auth.kubernetes.login(
                role, jwt, mount_point=self._settings.auth_mount
            )
        except (exceptions.Forbidden, exceptions.InvalidRequest, exceptions.InvalidPath):
            raise KeyringError(
                "Vault refuses the login; check PIN_VAULT_ROLE and PIN_VAULT_AUTH_MOUNT"
            ) from None
        except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
            raise KeyringError(f"cannot read PIN_VAULT_JWT_FILE: {error.strerror}") from None
        self._next_login = _early_in_lease(answer, LOGIN_PAUSE_SECONDS)

    def _keep_token_alive(self) -> None:
        if elapsed() < self._next_renewal:
            return
        with suppress(exceptions.VaultError):  # Vault is in trouble: try again with the next read
            try:
                answer = self._client.auth.token.renew_self()
                self._next_renewal = _early_in_lease(answer, RENEW_SECONDS)
                self._may_renew = True
            except exceptions.InvalidRequest:  # not a renewable token
                self._next_renewal = elapsed() + RENEW_SECONDS
            except exceptions.Forbidden:
                self._next_renewal = elapsed() + RENEW_SECONDS
                if self._may_renew:
                    cause = "it has ended, or its policy lacks update on auth/token/renew-self"
                    log.warning("VAULT_TOKEN not renewed", cause=cause)
                self._may_renew = False


def _session(url: str) -> requests.Session:
    # A node answers 412 until it has caught up with a recent write, such as our own login.
    retry = Retry(
        total=4,
        connect=0,
        read=False,
        other=0,
        status_forcelist=[412],
        allowed_methods=None,
        backoff_factor=0.1,
        raise_on_status=False,
        respect_retry_after_header=False,
    )
    session = requests.Session()
    session.mount(url, HTTPAdapter(max_retries=retry))
    prepare(session, url, "VAULT_CACERT", "VAULT_CAPATH")
    return session


def _early_in_lease(answer: Any, at_most: float) -> float:
    """A moment a third of the way through the token's life. A lease of 0 never ends."""
    lease: float = answer["auth"]["lease_duration"]
    return elapsed() + min(lease / 3 or at_most, at_most)
