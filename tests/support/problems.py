"""Reading refusals."""


def refused(response, status, code):
    """The body of a response that must be this problem. `code` comes without `PROFILE_`."""
    __tracebackhide__ = True
    assert response.status_code == status, f"{response.status_code} {response.text}"
    assert response.headers["Content-Type"].startswith("application/problem+json")
    problem = response.json()
    assert (problem["status"], problem["code"]) == (status, f"PROFILE_{code}")
    assert problem["traceId"]
    return problem


def invalid_fields(response):
    """The fields that a 422 names."""
    __tracebackhide__ = True
    errors = refused(response, 422, "VALIDATION_FAILED")["errors"]
    assert all(error["code"] and error["message"] for error in errors)
    return {error["field"] for error in errors}
