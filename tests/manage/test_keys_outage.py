"""The running service, when its keys are away or wrong."""

import os
from contextlib import contextmanager
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from manage.local.identity import user_upserted
from tests.support.clients import succeeded
from tests.support.commands import ASYNC, children, create, logged, outcome
from tests.support.full_account import fill_account
from tests.support.marks import found_in
from tests.support.problems import refused
from tests.support.rotation import activate_new_key, dump, key_file
from tests.support.vault import SECRET, real_vault, stand_in
from tests.support.waiting import eventually

pytestmark = pytest.mark.live

SERVING = ("web", "worker", "identity")


@pytest.fixture(scope="module")
def stack(factory):
    with factory.live([], env={"PIN_KEYS_CACHE_SECONDS": 3}) as own:
        yield own


@pytest.fixture(autouse=True)
def stopped_afterwards(stack):
    env = dict(stack.env)
    yield
    stack.stop(*stack.processes)
    stack.env = env


@pytest.fixture(params=["file", "slow stand-in", "sealed Vault"])
def source_down(request, stack, tmp_path):
    """Points the stack at a key source, and gives a block in which that source is down."""
    path = Path(stack.env["PIN_KEYS"])

    @contextmanager
    def unmounted():
        away = path.rename(tmp_path / "away")
        try:
            yield
        finally:
            away.rename(path)

    if request.param == "file":
        yield unmounted
        return
    is_real = request.param == "sealed Vault"
    with real_vault(tmp_path) if is_real else stand_in() as vault:
        ring = msgspec.json.decode(path.read_text())
        vault.call("POST", SECRET, {"data": ring}).raise_for_status()
        stack.env |= vault.settings
        yield vault.sealed if is_real else vault.slow


def readiness(stack):
    answer = stack.anonymous().get("/health/ready")
    return answer.status_code, answer.json()["checks"]["keys"]


def test_past_the_cache_time_data_is_refused_nothing_fails_and_all_resumes(stack, source_down):
    stack.start("web", "identity")
    user, newcomer = stack.new_investor(), stack.user()
    parked = create(user, headers=ASYNC)
    letters = stack.sql("SELECT id FROM dead_letter")

    with source_down():
        stack.start("clock", "worker")
        eventually(lambda: readiness(stack) == (503, "unavailable"))
        for answer in user.get("/me"), user.get("/persons"), create(user, "Лишняя"):
            refused(answer, 503, "CRYPTO_UNAVAILABLE")
        succeeded(stack.anonymous().get("/health/live"))
        # Its cache may end a moment after that of `web`.
        versions = iter(range(1, 10_000))
        eventually(
            lambda: (
                stack.publish(user_upserted(newcomer.id, next(versions)))
                or logged(stack["identity"], "paused by an outage")
            )
        )
        stack.publish(user_upserted(newcomer.id, next(versions), LastName="Последняя"))
        eventually(lambda: logged(stack["clock"], "paused by an outage"))
        waiting = "SELECT status, attempts FROM command WHERE owner_id = %s"
        assert stack.sql(waiting, user.id) == [("Pending", 0)]

    eventually(lambda: readiness(stack) == (200, "ok"))
    assert outcome(stack, user, parked)[0] == 201
    assert children(user) == ["Проба"]
    eventually(lambda: newcomer.profile()["lastName"] == "Последняя")
    assert stack.sql("SELECT id FROM dead_letter") == letters


def test_with_a_used_key_missing_or_wrong_nothing_is_served_or_overwritten(stack):
    stack.env["PIN_KEYS_CACHE_SECONDS"] = 60
    stack.start(*SERVING)
    account = fill_account(stack)
    user, old = account.user, key_file(stack).read().active
    new = activate_new_key(stack)
    right, persons = key_file(stack).read(), succeeded(user.get("/persons"))
    faults = {
        f"lacks key version {old}": {new: right.keys[new]},
        f"key version {old} is not the key": right.keys | {old: os.urandom(32)},
        f"key version {new} is not the key": right.keys | {new: os.urandom(32)},
    }
    stack.stop(*SERVING)
    before = dump(stack)
    stack.publish(user_upserted(user.id, 2, LastName="Новая"))
    key_file(stack).update(lambda _: replace(right, keys=next(iter(faults.values()))))
    stack.start(*SERVING, "clock")

    for cause, keys in faults.items():
        key_file(stack).update(lambda _, keys=keys: replace(right, keys=keys))
        eventually(lambda cause=cause: cause in stack["web"].output())
        assert readiness(stack) == (503, "unavailable")
        for answer in (
            user.get("/persons"),
            user.patch(f"/persons/{account.own.person_id}", {"firstName": "Другая"}),
            stack.crm().snapshot(user.id, account.own.template_id),
        ):
            refused(answer, 503, "CRYPTO_UNAVAILABLE")
            assert not found_in(answer.content, account.marks.values())
        assert cause in stack.run("reencrypt", check=False).stderr
    eventually(lambda: logged(stack["identity"], "paused by an outage"))
    assert dump(stack) == before

    key_file(stack).update(lambda _: right)
    eventually(lambda: user.profile()["lastName"] == "Новая")
    assert succeeded(user.get("/persons")) == persons
