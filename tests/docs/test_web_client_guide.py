import re

import pytest

from contracts import errors
from tests.support.clients import SELF_SERVICE, succeeded
from tests.support.guide import DOCS, run_guide
from tests.support.scans import PNG
from web.app import ROUTES

PAGE = (DOCS / "web-clients.md").read_text(encoding="utf-8")


def test_every_call_answers_as_the_guide_shows(stack, investor, reviewer):
    def reject(values):
        path = f"/verification-requests/{values['requestId']}"
        rejection = {
            "rejectionCode": "DocumentUnreadable",
            "comment": "The number is blurred.",
            "problems": [{"documentId": values["passportId"], "field": "number"}],
        }
        succeeded(reviewer.post(f"{path}/take"))
        succeeded(reviewer.post(f"{path}/reject", rejection))

    given = {"token": investor.token, "userId": investor.id}
    run_guide(PAGE, stack, given, {"passport.png": PNG}, before={"The decision": reject})


def test_the_guide_lists_exactly_the_self_service_routes():
    listed = re.findall(r"^\| `(GET|POST|PATCH|DELETE) (/\S+)` \|.* \| (\S+) \|$", PAGE, re.M)
    short = {"/persons/{personId}/documents/{documentId}": "/…", SELF_SERVICE: ""}

    def shown(route):
        path = route.path
        for long, abbreviation in short.items():
            path = path.replace(long, abbreviation)
        needs = f"`{route.needs.removeprefix('profile.')}`" if route.needs else "none"
        return route.method, path, needs

    assert set(listed) == {shown(each) for each in ROUTES if each.path.startswith(SELF_SERVICE)}


def test_every_error_code_in_the_guide_exists():
    known = {getattr(each, "code", None) for each in vars(errors).values()}

    assert set(re.findall(r"PROFILE_[A-Z_]+", PAGE)) - known == set()


@pytest.mark.parametrize(
    "untrue",
    [
        "HTTP/1.1 201 Created",
        'HTTP/1.1 200 OK\nETag: "99"',
        'HTTP/1.1 200 OK\n\n{"status": "Blocked"}',
        'HTTP/1.1 200 OK\n\n{"nickname": "…"}',
        'HTTP/1.1 200 OK\n\n{"id": "{{token}}"}',
        'HTTP/1.1 200 OK\n\n{"capabilities": {"managePersons": 1}}',
    ],
)
def test_a_guide_that_shows_another_response_fails(stack, investor, untrue):
    request = "GET /api/v1/profile/me\nAuthorization: Bearer {{token}}"
    page = f"# Me\n\n```http\n{request}\n```\n\n```http\n{untrue}\n```\n"

    with pytest.raises(AssertionError, match="Me: GET /api/v1/profile/me"):
        run_guide(page, stack, {"token": investor.token})
