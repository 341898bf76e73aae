"""The limit on a user's requests."""

from uuid import uuid4

import pytest

from tests.support.clients import User
from tests.support.problems import refused

pytestmark = pytest.mark.live

LIMIT = 6


@pytest.fixture(scope="module")
def limited(factory):
    with factory.live(["web", "web-2"], env={"PIN_RATE_LIMIT": LIMIT}) as stack:
        yield stack


def statuses(callers):
    return [caller.get("/countries").status_code for caller in callers]


def test_web_processes_share_a_users_limit(limited):
    here = limited.user()
    there = User(limited.url_of("web-2"), here.token, here.id)

    assert statuses([here, there] * (LIMIT // 2 + 1)) == [200] * LIMIT + [429, 429]

    response = here.post("/persons", {})
    refused(response, 429, "RATE_LIMITED")
    assert 1 <= int(response.headers["Retry-After"]) <= 60
    assert statuses([limited.user()]) == [200]


def test_the_crm_acts_for_every_user_and_is_not_limited(limited):
    crm = limited.crm()
    for _ in range(LIMIT + 1):
        refused(crm.get(f"/users/{uuid4()}/requisite-templates"), 404, "NOT_FOUND")


@pytest.mark.parametrize(("fault", "repair"), [("pause", "resume"), ("stop", "start")])
def test_without_redis_each_process_keeps_the_limit_itself(limited, fault, repair):
    getattr(limited, fault)("redis")
    try:
        assert statuses([limited.user()] * (LIMIT + 1)) == [200] * LIMIT + [429]
    finally:
        getattr(limited, repair)("redis")
