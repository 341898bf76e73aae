"""Tokens in the shapes that real identity providers give them, and the settings for each.

The shapes follow Duende's `DefaultClaimsService`, Keycloak's protocol mappers, Auth0's "Access
Token Profiles" and Microsoft's "Access token claims reference".
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from uuid import uuid4

from tests.support.jwks import SigningKey

AUDIENCE = "pin-profile"
CRM_ID = "5d1f0c5e-0000-4000-8000-00000000c001"
AUTH0_USER_ID = "https://example.com/user_id"


@dataclass(frozen=True)
class Provider:
    """`user(id, permissions, scopes)` and `service(name, scopes)` give the claims of their own."""

    issuer: str
    crm: str
    user: Callable
    service: Callable
    user_claim: str | None = None
    permissions_claim: str | None = None
    algorithm: str = "RS256"
    names_algorithm: bool = True

    def new_key(self):
        key = SigningKey("signing", self.algorithm, use="sig")
        if not self.names_algorithm:
            del key.jwk["alg"]
        return key

    def settings(self):
        return {
            "PIN_JWT_ISSUER": self.issuer,
            "PIN_JWT_AUDIENCE": AUDIENCE,
            "PIN_SERVICES": f"billing, {self.crm}",
            "PIN_JWT_USER_CLAIM": self.user_claim,
            "PIN_JWT_PERMISSIONS_CLAIM": self.permissions_claim,
        }

    def common(self):
        now = int(time.time())
        return {"iss": self.issuer, "aud": AUDIENCE, "iat": now, "exp": now + 3600}


def _duende_service(name, scopes):
    return {"nbf": int(time.time()) + 5, "client_id": name, "scope": list(scopes)}


def _duende_user(user_id, permissions, scopes):
    """Signed in to the CRM. One value is a string, and none leaves the claim out."""
    claims = _duende_service("crm", ["openid", *scopes]) | {"sub": user_id, "idp": "local"}
    listed = list(permissions)
    return claims | ({"permissions": listed if listed[1:] else listed[0]} if listed else {})


def _keycloak_user(user_id, permissions, scopes):
    access = {"account": {"roles": ["view-profile"]}}
    access |= {AUDIENCE: {"roles": list(permissions)}} if permissions else {}
    return {
        "sub": user_id,
        "aud": [AUDIENCE, "account"],
        "typ": "Bearer",
        "azp": "crm",
        "scope": " ".join(["profile", *scopes]),
        "realm_access": {"roles": ["offline_access"]},
        "resource_access": access,
    }


def _keycloak_service(name, scopes):
    """Its `sub` is the id of the service account's user."""
    return _keycloak_user(name, scopes, []) | {"client_id": "crm"}


def _auth0_user(user_id, permissions, scopes):
    return {
        "sub": f"auth0|{uuid4().hex[:24]}",
        "aud": [AUDIENCE, "https://tenant.auth0.example/userinfo"],
        "azp": "crm",
        "scope": " ".join(["openid", *scopes]),
        "permissions": list(permissions),
        AUTH0_USER_ID: user_id,
    }


def _auth0_service(name, scopes):
    granted = {"scope": " ".join(scopes), "permissions": list(scopes)}
    return {"sub": name, "azp": "crm", "gty": "client-credentials"} | granted


def _entra_service(name, scopes):
    claims = {"nbf": int(time.time()), "sub": name, "oid": name, "azp": CRM_ID, "ver": "2.0"}
    return claims | ({"roles": list(scopes)} if scopes else {})


def _entra_user(user_id, permissions, scopes):
    own = {"sub": f"pairwise_{uuid4().hex}", "scp": " ".join(["access_as_user", *scopes])}
    return _entra_service(user_id, permissions) | own


PROVIDERS = {
    "Duende": Provider(
        "https://identity.example.com", "crm", _duende_user, _duende_service, algorithm="PS256"
    ),
    "Keycloak": Provider(
        "https://keycloak.example.com/realms/pin",
        CRM_ID,
        _keycloak_user,
        _keycloak_service,
        permissions_claim="resource_access.pin-profile.roles",
    ),
    "Auth0": Provider(
        "https://tenant.auth0.example/",
        "crm@clients",
        _auth0_user,
        _auth0_service,
        user_claim=AUTH0_USER_ID,
    ),
    "Entra": Provider(
        "https://login.example.com/tenant/v2.0",
        CRM_ID,
        _entra_user,
        _entra_service,
        user_claim="oid",
        permissions_claim="roles",
        names_algorithm=False,
    ),
}
