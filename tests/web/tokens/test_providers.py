"""The access matrix again, with the tokens of each real provider."""

import json
from dataclasses import dataclass
from uuid import uuid4

import pytest

from tests.support.problems import refused
from tests.support.providers import PROVIDERS, Provider
from tests.web.test_access import GRANTS, KNOWN, call, ids_taken, is_internal, needs

INTERNAL = list(filter(is_internal, KNOWN))
FOR_USERS = [route for route in KNOWN if not is_internal(route)]


@dataclass
class Issuer:
    stack: object
    provider: Provider
    key: object

    def user(self, permissions, scopes=()):
        return self._sign(self.provider.user(str(uuid4()), permissions, scopes))

    def service(self, scopes, name=None):
        return self._sign(self.provider.service(name or self.provider.crm, scopes))

    def call(self, route, token):
        return call(self.stack, route, token, {name: uuid4() for name in ids_taken(route)})

    def assert_refused(self, routes, token):
        for route in routes:
            refused(self.call(route, token), 403, "FORBIDDEN")

    def _sign(self, claims):
        return self.key.sign(self.provider.common() | claims)


@pytest.fixture(scope="module", params=PROVIDERS)
def issuer(request, stack):
    provider = PROVIDERS[request.param]
    key, jwks = provider.new_key(), stack.folder / "provider.json"
    jwks.write_text(json.dumps({"keys": [key.jwk]}))
    stack.env |= provider.settings() | {"PIN_JWKS": str(jwks)}
    stack.start()
    return Issuer(stack, provider, key)


def test_the_one_permission_or_scope_is_enough(issuer):
    for route in KNOWN:
        token = (issuer.service if is_internal(route) else issuer.user)(needs(route))
        response = issuer.call(route, token)
        assert response.status_code in (200, 404), (route.name, response.text)


def test_all_other_permissions_together_are_not_enough(issuer):
    for route in filter(needs, KNOWN):
        token = (issuer.service if is_internal(route) else issuer.user)(GRANTS - needs(route))
        issuer.assert_refused([route], token)


@pytest.mark.parametrize("permissions", [[], GRANTS], ids=["no permissions", "all of them"])
def test_a_user_never_opens_a_services_route_whatever_the_scope(issuer, permissions):
    issuer.assert_refused(INTERNAL, issuer.user(permissions, scopes=GRANTS))


def test_a_scope_is_no_permission_of_a_user(issuer):
    issuer.assert_refused(filter(needs, FOR_USERS), issuer.user([], scopes=GRANTS))


def test_a_service_that_is_not_listed_opens_no_services_route(issuer):
    for name in "reports", str(uuid4()), issuer.provider.crm[:-1], issuer.provider.crm.upper():
        issuer.assert_refused(INTERNAL, issuer.service(GRANTS, name))


def test_a_service_opens_no_users_route(issuer):
    issuer.assert_refused(FOR_USERS, issuer.service(GRANTS))
