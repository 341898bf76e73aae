"""Who may call what. A new route fails here until `OPERATIONS` has its line."""

import re
from dataclasses import dataclass
from uuid import uuid4

import pytest

from contracts.access import Permission, Scope
from manage.local.identity import user_blocked
from tests.support.clients import CONSENT, Client, succeeded
from tests.support.problems import refused
from tests.support.world import SCAN, furnish
from web.app import ROUTES

MISSING = (404, "RECORD_NOT_FOUND")
NOT_ASSIGNED = (403, "REVIEW_NOT_ASSIGNED")


@dataclass(frozen=True)
class Rule:
    """`needs` follows "profile.", and None is any user. Of several, any will do.

    "{name}" in `body` stands for an id.
    `stranger` is the refusal of another's ids, or None where the operation is meant for them.
    """

    needs: str | None
    body: dict | None = None
    stranger: tuple | None = MISSING


CUSTOM = {"fields": {"title": "Справка"}}
INN = "500100732259"
OPERATIONS = {
    "getMyProfile": Rule("personal.view-self"),
    "updateMySettings": Rule("personal.manage-self", {"locale": "en"}),
    "listMyAccessLog": Rule("personal.view-self"),
    "listCountries": Rule(None),
    "listDocumentTypes": Rule(None),
    "getLabels": Rule(None),
    "getCommand": Rule(None),
    "listPersons": Rule("personal.view-self"),
    "getPerson": Rule("personal.view-self"),
    "createPerson": Rule("personal.manage-self", {"relation": "Child", "firstName": "Проба"}),
    "updatePerson": Rule("personal.manage-self", {"firstName": "Проба"}),
    "archivePerson": Rule("personal.manage-self"),
    "restorePerson": Rule("personal.manage-self"),
    "giveConsent": Rule("personal.manage-self", CONSENT),
    "withdrawConsent": Rule("personal.manage-self"),
    "listPersonDocuments": Rule("documents.view-self"),
    "addPersonDocument": Rule("documents.manage-self", {"type": "Custom"} | CUSTOM),
    "updatePersonDocument": Rule("documents.manage-self", {"fields": {"issuedBy": "Отдел"}}),
    "archivePersonDocument": Rule("documents.manage-self"),
    "createScanUpload": Rule("documents.manage-self", SCAN),
    "attachDocumentScan": Rule("documents.manage-self", {"fileId": "{fileId}"}),
    "removeDocumentScan": Rule("documents.manage-self"),
    "getScanLink": Rule("documents.view-self"),
    "listRequisiteTemplates": Rule("requisites.manage-self"),
    "createRequisiteTemplate": Rule(
        "requisites.manage-self",
        {"name": "Новый", "personId": "{personId}"},
        stranger=(422, "VALIDATION_FAILED"),
    ),
    "updateRequisiteTemplate": Rule("requisites.manage-self", {"name": "Другой"}),
    "setDefaultTemplate": Rule("requisites.manage-self"),
    "archiveRequisiteTemplate": Rule("requisites.manage-self"),
    "getMyVerification": Rule("verification.submit"),
    "listMyVerificationRequests": Rule("verification.submit"),
    "createVerificationRequest": Rule("verification.submit", {}),
    "updateVerificationDraft": Rule("verification.submit", {"documentIds": []}),
    "submitVerification": Rule("verification.submit"),
    "revokeVerification": Rule("verification.submit"),
    "getRequisiteSnapshot": Rule("requisites.snapshot", {"ownerUserId": "{userId}"}),
    "listOwnerTemplates": Rule("requisites.snapshot", stranger=None),
    "getVerificationStatus": Rule("verification.status", stranger=None),
    "getMyPermissions": Rule(
        "verification.review verification.supervise personal.view-any personal.administer ops"
    ),
    "listVerificationQueue": Rule("verification.review"),
    "getVerificationRequest": Rule("verification.review", stranger=None),
    "annulVerification": Rule("verification.supervise", {"note": "Проба"}, stranger=None),
    "takeVerificationInReview": Rule("verification.review", stranger=None),
    "releaseVerification": Rule("verification.review", stranger=NOT_ASSIGNED),
    "viewVerificationSnapshot": Rule(
        "verification.review verification.supervise", stranger=NOT_ASSIGNED
    ),
    "approveVerification": Rule("verification.review", stranger=NOT_ASSIGNED),
    "rejectVerification": Rule(
        "verification.review", {"rejectionCode": "DataMismatch"}, stranger=NOT_ASSIGNED
    ),
    "viewAnyProfile": Rule("personal.view-any", stranger=None),
    "listAuditRecords": Rule("personal.view-any", stranger=None),
    "recordConsent": Rule("personal.administer", CONSENT, stranger=None),
    "recordWithdrawal": Rule("personal.administer", stranger=None),
    "lookUpDocument": Rule("personal.administer", {"type": "Inn", "fields": {"number": INN}}),
    "exportSubject": Rule("personal.administer", stranger=None),
    "planErasure": Rule("personal.administer", stranger=None),
    "eraseSubject": Rule("personal.administer", {"reason": "Request 17"}, stranger=None),
    "listErasures": Rule("personal.administer", stranger=None),
    "getErasureCertificate": Rule("personal.administer", stranger=None),
    "getOpsOverview": Rule("ops"),
    "replayDeadLetters": Rule("ops", {"ids": []}),
    "getOpsVerdict": Rule("ops"),
    "acknowledgeFinding": Rule("ops", {"alert": "ProfileCaughtUp"}),
    "dropDeadLetters": Rule("ops", {"ids": []}),
    "cancelCommands": Rule("ops", {"ids": [str(uuid4())]}),
    "dismissCommands": Rule("ops", {"ids": [str(uuid4())]}),
    "createTopics": Rule("ops"),
    "retryHeldEvents": Rule("ops"),
    "runJob": Rule("ops", {"name": "prune"}),
    "getOpsManual": Rule("ops"),
}
OPEN_TO_BLOCKED = ("getMyProfile", "getMyPermissions", "getOpsManual")
GRANTS = {*Permission, *Scope}
KNOWN = [route for route in ROUTES if route.name in OPERATIONS]


def routes(condition=lambda _: True):
    chosen = filter(condition, KNOWN)
    return pytest.mark.parametrize("route", list(chosen), ids=lambda route: route.name)


def is_internal(route):
    return route.path.startswith("/internal/")


def ids_taken(route):
    text = route.path + str(OPERATIONS[route.name].body)
    return re.findall(r"{(\w+)}", text)


def needs(route):
    return {f"profile.{each}" for each in (OPERATIONS[route.name].needs or "").split()}


def call(stack, route, token, ids):
    body = OPERATIONS[route.name].body
    if body:
        body = {name: v.format(**ids) if isinstance(v, str) else v for name, v in body.items()}
    return Client(stack.url, token).request(route.method, route.path.format(**ids), body)


def token_for(stack, granted, user_id, *, service):
    if service:
        return stack.identity.token("crm", scope=" ".join(granted))
    return stack.identity.token("investor", user_id, permissions=list(granted))


def call_as(stack, route, user_id, ids):
    """With just what the operation needs."""
    token = token_for(stack, needs(route), user_id, service=is_internal(route))
    return call(stack, route, token, ids)


@pytest.fixture(scope="module")
def theirs(stack):
    """The ids of an account that is in review. No test here may change it."""
    ids = furnish(stack.new_investor())
    succeeded(stack.staff("reviewer").post(f"/verification-requests/{ids['requestId']}/take"))
    care = stack.staff("care")
    before = succeeded(care.get(f"/users/{ids['userId']}"))
    yield ids | {"erasureId": uuid4()}
    assert succeeded(care.get(f"/users/{ids['userId']}")) == before


@pytest.fixture(scope="module")
def mine(stack):
    user = stack.new_investor()
    ids = furnish(user)
    succeeded(user.post(f"/verification-requests/{ids['requestId']}/revoke"))
    return ids


@pytest.fixture(scope="module")
def blocked(stack):
    user = stack.new_investor()
    ids = furnish(user)
    stack.publish(user_blocked(user.id, 2))
    assert user.profile()["status"] != "Active"
    return ids


def test_the_table_knows_every_route():
    assert sorted(route.name for route in ROUTES) == sorted(OPERATIONS)


@routes()
def test_a_call_without_a_token_is_refused(stack, route, theirs):
    refused(call(stack, route, None, theirs), 401, "UNAUTHENTICATED")


@routes(needs)
def test_all_other_permissions_together_are_not_enough(stack, route, theirs):
    others = token_for(stack, GRANTS - needs(route), theirs["userId"], service=is_internal(route))
    refused(call(stack, route, others, theirs), 403, "FORBIDDEN")


@routes()
def test_users_and_services_keep_to_their_own_routes(stack, route, theirs):
    token = token_for(stack, GRANTS, theirs["userId"], service=not is_internal(route))
    refused(call(stack, route, token, theirs), 403, "FORBIDDEN")


@routes()
def test_the_one_permission_is_enough(stack, route):
    for granted in [{each} for each in needs(route)] or [set()]:
        token = token_for(stack, granted, uuid4(), service=is_internal(route))
        response = call(stack, route, token, {name: uuid4() for name in ids_taken(route)})
        assert response.status_code in (200, 404), response.text
        assert "PROFILE_ROUTE_NOT_FOUND" not in response.text


@routes(lambda route: ids_taken(route) and OPERATIONS[route.name].stranger)
def test_anothers_ids_are_refused_as_missing_ones_are(stack, route, mine, theirs):
    expected = OPERATIONS[route.name].stranger
    names = [name for name in ids_taken(route) if name != "userId"]
    in_path = route.path_ids or names

    # All of the ids, then each one in the path among the caller's own.
    for swapped in names, *([name] for name in in_path):
        response = call_as(stack, route, mine["userId"], mine | {n: theirs[n] for n in swapped})
        problem = refused(response, *expected)
        if expected != NOT_ASSIGNED:
            missing = call_as(stack, route, mine["userId"], mine | {n: uuid4() for n in swapped})
            assert problem == missing.json() | {"traceId": problem["traceId"]}


@routes(lambda route: not is_internal(route) and route.name not in OPEN_TO_BLOCKED)
def test_a_blocked_user_is_refused_even_as_staff(stack, route, blocked, theirs):
    ids = blocked if route.area == "self-service" else theirs
    refused(call_as(stack, route, blocked["userId"], ids), 403, "BLOCKED")
