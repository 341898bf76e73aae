"""Bearer tokens: which of them identity has signed for us, and are valid now."""

import hashlib
import re
import time
from collections import OrderedDict
from typing import Any, NamedTuple

import jwt

from contracts.errors import Unauthenticated
from infra.settings import TokenSettings
from web.tokens.caller import Caller, refusal
from web.tokens.jwks import ALGORITHMS, SigningKeys

REMEMBERED = 2048
MAX_TOKEN_BYTES = 32 * 1024
CLOCK_AHEAD_SECONDS = 60

_BEARER = re.compile(r"bearer +([\w.-]+) *", re.IGNORECASE | re.ASCII)
# PyJWT's own texts may quote the token.
_REASONS = {
    jwt.ExpiredSignatureError: "it has expired",
    jwt.ImmatureSignatureError: f"its nbf is over {CLOCK_AHEAD_SECONDS} seconds ahead",
    jwt.InvalidIssuerError: "its iss is not PIN_JWT_ISSUER",
    jwt.InvalidAudienceError: "its aud is not PIN_JWT_AUDIENCE",
    jwt.MissingRequiredClaimError: "it lacks exp, iss or aud",
}


class _Verified(NamedTuple):
    caller: Caller
    expires_at: int
    key: jwt.PyJWK


class Tokens:
    """A token is checked again once it expires or identity's keys have been read anew."""

    def __init__(self, settings: TokenSettings) -> None:
        self._settings = settings
        self._keys = SigningKeys(settings.jwks)
        self._verified: OrderedDict[bytes, _Verified] = OrderedDict()

    async def caller(self, authorization: str) -> Caller:
        if not authorization:
            raise Unauthenticated
        digest = hashlib.sha256(authorization.encode(errors="replace")).digest()
        seen = self._verified.get(digest)
        if seen and seen.key in await self._keys.known(None) and time.time() < seen.expires_at:
            return seen.caller
        verified = await self._verify(authorization)
        if len(self._verified) >= REMEMBERED:
            self._verified.popitem(last=False)
        self._verified[digest] = verified
        return verified.caller

    async def _verify(self, authorization: str) -> _Verified:
        bearer = _BEARER.fullmatch(authorization)
        token = bearer[1] if bearer else ""
        try:
            header = jwt.get_unverified_header(token)
        except (jwt.PyJWTError, RecursionError):
            raise refusal(Unauthenticated, "it is not a bearer JWT") from None
        if len(token) > MAX_TOKEN_BYTES:
            raise refusal(Unauthenticated, f"it is longer than {MAX_TOKEN_BYTES} bytes")
        if header.get("alg") not in ALGORITHMS:
            raise refusal(Unauthenticated, f"its alg is none of {', '.join(ALGORITHMS)}")
        key_id = header.get("kid")
        # A new key may come under a new id, under the old one, or under none.
        verified = self._signed_by(token, await self._keys.known(key_id))
        verified = verified or self._signed_by(token, await self._keys.reloaded(key_id))
        if verified is None:
            raise refusal(Unauthenticated, "no key at PIN_JWKS has signed it")
        return verified

    def has_keys_published(self) -> bool:
        return bool(self._keys.published())

    def close(self) -> None:
        self._keys.close()

    def _signed_by(self, token: str, keys: list[jwt.PyJWK]) -> _Verified | None:
        """Return None if none of the keys signed it. No other key can mend a wrong claim."""
        for key in keys:
            try:
                claims = self._claims(token, key)
                return _Verified(Caller.of(claims, self._settings), int(claims["exp"]), key)
            except (jwt.InvalidSignatureError, jwt.InvalidAlgorithmError):
                continue
            except jwt.PyJWTError as error:
                reason = _REASONS.get(type(error), "one of its claims is malformed")
                raise refusal(Unauthenticated, reason) from None
        return None

    def _claims(self, token: str, key: jwt.PyJWK) -> dict[str, Any]:
        # `iat` says nothing about validity, and identity's clock may run ahead of ours.
        claims = jwt.decode(
            token,
            key,
            algorithms=[key.algorithm_name],
            issuer=self._settings.issuer,
            audience=self._settings.audience,
            leeway=CLOCK_AHEAD_SECONDS,
            options={"require": ["exp"], "verify_iat": False},
        )
        if int(claims["exp"]) <= time.time():  # PyJWT gives `exp` the leeway too
            raise jwt.ExpiredSignatureError
        return claims
