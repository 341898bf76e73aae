"""Browsers on other origins."""

import pytest

from tests.support.problems import refused

APP = "https://app.example.com"
ALLOWED = "Access-Control-Allow-Origin"


@pytest.fixture(scope="module")
def opened(factory):
    origins = "https://App.example.com/, http://localhost:5173"
    with factory.stepped(env={"PIN_CORS_ORIGINS": origins}) as stack:
        yield stack


def preflight(stack, origin, method="PATCH", path="/me/settings"):
    headers = {
        "Origin": origin,
        "Access-Control-Request-Method": method,
        "Access-Control-Request-Headers": "authorization,content-type,idempotency-key,if-match",
    }
    return stack.anonymous().request("OPTIONS", f"/api/v1/profile{path}", headers=headers)


def listed(response, header):
    return {name.strip().lower() for name in response.headers[header].split(",")}


@pytest.mark.parametrize("origin", [APP, "http://localhost:5173"])
@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_listed_origin_passes_the_preflight_without_a_token(opened, origin, method):
    response = preflight(opened, origin, method, "/persons")

    assert (response.status_code, response.headers[ALLOWED]) == (200, origin)
    assert {"authorization", "if-match"} <= listed(response, "Access-Control-Allow-Headers")
    assert "Access-Control-Allow-Credentials" not in response.headers


def test_a_listed_origin_can_read_results_refusals_and_their_headers(opened):
    for caller, path, status in (
        (opened.user(), "/countries", 200),
        (opened.user(), "/me", 404),
        (opened.anonymous(), "/api/v1/profile/me", 401),
    ):
        response = caller.get(path, headers={"Origin": APP})
        assert (response.status_code, response.headers[ALLOWED]) == (status, APP)
        exposed = listed(response, "Access-Control-Expose-Headers")
        assert {"etag", "location", "retry-after"} <= exposed


@pytest.mark.parametrize("origin", [f"{APP}.example.org", "http://app.example.com", "null"])
def test_another_origin_is_allowed_nothing(opened, origin):
    response = preflight(opened, origin)
    refused(response, 403, "FORBIDDEN")
    assert ALLOWED not in response.headers
    assert ALLOWED not in opened.user().get("/countries", headers={"Origin": origin}).headers


def test_by_default_no_origin_is_allowed(new_stack):
    assert ALLOWED not in preflight(new_stack(), APP).headers
