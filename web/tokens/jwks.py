"""Identity's signing keys: cached, refreshed for an unknown key, and kept through an outage."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import jwt
import msgspec
import requests

from contracts.errors import IdentityUnavailable
from contracts.kit.clock import elapsed
from infra.deadline import SOCKET_TIMEOUT, Deadline
from infra.logs import log
from infra.outgoing import prepare

ALGORITHMS = ("RS256", "PS256", "ES256")
REFRESH_SECONDS = 30.0
FRESH_SECONDS = 60.0
RETRY_SECONDS = 1.0


class _KeySet(msgspec.Struct):
    keys: list[Any]


class SigningKeys:
    def __init__(self, location: str) -> None:
        self._location = location
        self._deadline = Deadline("identity", IdentityUnavailable)
        self._keys: list[jwt.PyJWK] | None = None
        self._tried_at = float("-inf")
        self._loading: asyncio.Task[None] | None = None

    async def known(self, key_id: str | None) -> list[jwt.PyJWK]:
        """The keys that may have signed a token which names `key_id`, or names none."""
        age = elapsed() - self._tried_at
        if age > FRESH_SECONDS:  # we were idle, and a key may have been withdrawn long ago
            return await self.reloaded(key_id)
        if age > REFRESH_SECONDS:
            self._load()
        return self._matching(key_id)

    async def reloaded(self, key_id: str | None) -> list[jwt.PyJWK]:
        """The same, once identity has been asked again."""
        await asyncio.shield(self._load())
        if self._keys is None:
            raise IdentityUnavailable
        return self._matching(key_id)

    def published(self) -> list[jwt.PyJWK]:
        """The usable keys that identity has now. It blocks, and changes nothing here."""
        # Not `PyJWKSet`, which takes a set with no usable key for an error.
        members = msgspec.json.decode(self._read(), type=_KeySet).keys
        return [key for member in members for key in _usable(member)]

    def close(self) -> None:
        if self._loading:
            self._loading.cancel()

    def _matching(self, key_id: str | None) -> list[jwt.PyJWK]:
        return [key for key in self._keys or () if key_id in (None, key.key_id)]

    def _load(self) -> asyncio.Task[None]:
        if self._loading is None or self._loading.done():
            self._loading = asyncio.create_task(self._fetch())
        return self._loading

    async def _fetch(self) -> None:
        # Made-up key ids must not let anyone make us hammer identity.
        await asyncio.sleep(max(0.0, self._tried_at + RETRY_SECONDS - elapsed()))
        try:
            self._keys = await asyncio.to_thread(self.published)
        except Exception as error:
            log.warning("PIN_JWKS not loaded", error=error)
        self._tried_at = elapsed()

    def _read(self) -> str:
        if not self._location.startswith(("http://", "https://")):
            return Path(self._location).read_text("utf-8-sig")
        return self._deadline.call(self._download)

    def _download(self) -> str:
        with requests.Session() as session:
            prepare(session, self._location)
            response = session.get(self._location, timeout=SOCKET_TIMEOUT)
        response.raise_for_status()
        return response.content.decode("utf-8-sig")


def _usable(member: Any) -> Iterator[jwt.PyJWK]:
    """One for each algorithm that the key may sign with. An RSA key that names none has two."""
    with suppress(Exception):  # a key that we cannot read must not keep the old set in force
        key = jwt.PyJWK(member)
        if key.algorithm_name in ALGORITHMS and key.public_key_use in (None, "sig"):
            yield key
            if key.key_type == "RSA" and "alg" not in member:
                yield jwt.PyJWK(member, "PS256")
