"""Bearer tokens: who calls, and what they may do."""

import hashlib
import re
import time
from collections import OrderedDict
from typing import Any, NamedTuple
from uuid import UUID

import jwt

from contracts.access import Permission, Role, Scope
from contracts.errors import Forbidden, Unauthenticated
from contracts.kit.values import Value
from infra.settings import TokenSettings
from web.tokens.jwks import ALGORITHMS, SigningKeys

REMEMBERED = 2048

Needs = Permission | Scope | None

_BEARER = re.compile(r"bearer +([\w.-]+) *", re.IGNORECASE | re.ASCII)
_SERVICE_NAME = re.compile(r"[!-~]{1,200}")
_STAFF = {
    Permission.VERIFICATION_REVIEW: Role.REVIEWER,
    Permission.VIEW_ANY: Role.CARE,
    Permission.OPS: Role.OPERATOR,
}


class Caller(Value):
    """A user or a service. Neither kind of token opens the other's routes."""

    id: str
    is_user: bool
    granted: frozenset[str]

    def require(self, needs: Needs) -> Role:
        """Return the role in which the caller acts. `None` lets in any user."""
        if isinstance(needs, Scope) == self.is_user or (needs and needs not in self.granted):
            raise Forbidden
        if isinstance(needs, Scope):
            return Role.SERVICE
        return _STAFF.get(needs, Role.OWNER) if needs else Role.OWNER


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
        digest = hashlib.sha256(authorization.encode(errors="replace")).digest()
        seen = self._verified.get(digest)
        if seen and time.time() < seen.expires_at and seen.key in self._keys.known(None):
            return seen.caller
        verified = await self._verify(authorization)
        if len(self._verified) >= REMEMBERED:
            self._verified.popitem(last=False)
        self._verified[digest] = verified
        return verified.caller

    async def _verify(self, authorization: str) -> _Verified:
        bearer = _BEARER.fullmatch(authorization)
        if bearer is None:
            raise Unauthenticated
        try:
            header = jwt.get_unverified_header(bearer[1])
        except (jwt.PyJWTError, RecursionError):
            raise Unauthenticated from None
        if header.get("alg") not in ALGORITHMS:
            raise Unauthenticated
        key_id = header.get("kid")
        # A new key may come under a new id, under the old one, or under none.
        verified = self._signed_by(bearer[1], self._keys.known(key_id))
        verified = verified or self._signed_by(bearer[1], await self._keys.reloaded(key_id))
        if verified is None:
            raise Unauthenticated
        return verified

    def close(self) -> None:
        self._keys.close()

    def _signed_by(self, token: str, keys: list[jwt.PyJWK]) -> _Verified | None:
        """Return None if none of the keys signed it. No other key can mend a wrong claim."""
        for key in keys:
            try:
                claims = self._claims(token, key)
                return _Verified(_caller_of(claims), int(claims["exp"]), key)
            except (jwt.InvalidSignatureError, jwt.InvalidAlgorithmError):
                continue
            except jwt.PyJWTError:
                raise Unauthenticated from None
        return None

    def _claims(self, token: str, key: jwt.PyJWK) -> dict[str, Any]:
        # `iat` says nothing about validity, and identity's clock may run ahead of ours.
        return jwt.decode(
            token,
            key,
            algorithms=[key.algorithm_name],
            issuer=self._settings.issuer,
            audience=self._settings.audience,
            options={"require": ["exp", "sub"], "verify_iat": False},
        )


def _caller_of(claims: dict[str, Any]) -> Caller:
    subject, scope = claims["sub"], claims.get("scope")
    if "permissions" not in claims and isinstance(scope, str) and _SERVICE_NAME.fullmatch(subject):
        return Caller(subject, False, frozenset(scope.split()))
    listed = claims.get("permissions")
    granted = [each for each in listed if isinstance(each, str)] if isinstance(listed, list) else []
    try:
        return Caller(str(UUID(subject)), True, frozenset(granted))
    except ValueError:
        return Caller("", False, frozenset())
