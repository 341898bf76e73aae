"""The limit on a user's requests."""

from uuid import uuid4

import pytest

from infra import queue
from tests.support.problems import refused
from web.pipeline import rate

pytestmark = pytest.mark.live

LIMIT = 6


@pytest.fixture(scope="module")
def limited(factory):
    with factory.live(["web"], env={"PIN_RATE_LIMIT": LIMIT}) as stack:
        yield stack


def statuses(callers):
    return [caller.get("/countries").status_code for caller in callers]


def test_another_web_goes_on_with_a_users_count(new_stack, redis_server, monkeypatch):
    # On a busy machine Redis may be late, and then each `web` rightly counts by itself.
    monkeypatch.setattr(rate, "REDIS_SECONDS", 60)
    monkeypatch.setattr(queue, "REDIS_TIMEOUTS", {})
    stack = new_stack(env={"PIN_RATE_LIMIT": LIMIT, "REDIS_URL": redis_server.url})
    user, seen = stack.user(), []

    for _ in range(LIMIT // 2 + 1):
        seen += statuses([user, user])
        stack.start()

    assert seen == [200] * LIMIT + [429, 429]
    response = user.post("/persons", {})
    refused(response, 429, "RATE_LIMITED")
    assert 1 <= int(response.headers["Retry-After"]) <= 60
    assert statuses([stack.user()]) == [200]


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
