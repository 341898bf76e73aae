"""The probes, as each dependency goes away and comes back."""

from pathlib import Path

import pytest

from tests.support.clients import succeeded
from tests.support.commands import logged
from tests.support.problems import refused
from tests.support.waiting import eventually

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def fragile(factory):
    env = {"PIN_KEYS_CACHE_SECONDS": 1}
    with factory.live(["web"], env=env, private_postgres=True) as stack:
        yield stack


def await_readiness(stack, http_status, status, *missing):
    def check():
        response = stack.anonymous().get("/health/ready")
        checks = response.json()["checks"]
        assert set(checks) == {"postgres", "ledger", "keys", "kafka", "redis"}
        assert (response.status_code, response.json()["status"]) == (http_status, status)
        assert all(checks[name] != "ok" for name in missing)
        return True

    eventually(check)
    succeeded(stack.anonymous().get("/health/live"))


def test_startup_waits_for_the_migrations(live_stack):
    stack = live_stack(["web"], migrated=False)
    assert stack.anonymous().get("/health/startup").status_code == 503

    stack.run("migrate")

    succeeded(stack.anonymous().get("/health/startup"))
    await_readiness(stack, 200, "ok")


@pytest.mark.parametrize(("fault", "repair"), [("stop", "start"), ("pause", "resume")])
@pytest.mark.parametrize(
    ("server", "answer"), [("redis", (200, "degraded")), ("postgres", (503, "unavailable"))]
)
def test_readiness_follows_a_server_that_stops_or_hangs(fragile, server, answer, fault, repair):
    await_readiness(fragile, 200, "ok")
    getattr(fragile, fault)(server)
    try:
        await_readiness(fragile, *answer, server)
    finally:
        getattr(fragile, repair)(server)
    await_readiness(fragile, 200, "ok")


def test_without_keys_the_service_is_not_ready_and_takes_no_personal_data(fragile):
    keyring = Path(fragile.env["PIN_KEYS"])
    hidden = keyring.rename(keyring.with_suffix(".hidden"))
    try:
        # Until a load has failed, a slow one that had read the file could bring the keys back.
        eventually(lambda: logged(fragile["web"], "keys not loaded"))
        await_readiness(fragile, 503, "unavailable", "keys")
        response = fragile.user().post("/persons", {"relation": "Child", "firstName": "Проба"})
        refused(response, 503, "CRYPTO_UNAVAILABLE")
    finally:
        hidden.rename(keyring)
    await_readiness(fragile, 200, "ok")


def test_without_kafka_the_service_is_degraded(embedded_broker, live_stack):
    stack = live_stack(["web"], broker=embedded_broker)
    await_readiness(stack, 200, "ok")

    embedded_broker.stop()

    await_readiness(stack, 200, "degraded", "kafka")
