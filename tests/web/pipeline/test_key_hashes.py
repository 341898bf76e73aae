"""Idempotency keys are hashed under a secret, which outlives the master keys."""

from hashlib import sha256
from uuid import UUID

import pytest

from contracts.access import Role
from contracts.kit.command import Invocation, Payload
from manage.local.identity import user_upserted
from tests.support.clients import succeeded
from tests.support.commands import ASYNC, children, create, outcome
from tests.support.direct import author
from tests.support.problems import refused
from tests.support.rotation import activate_new_key, reencrypt_now, retire

KEY = "add-child-1"


def stored_hash(stack, user):
    [(stored,)] = stack.sql("SELECT idempotency_key FROM command WHERE owner_id = %s", user.id)
    return bytes(stored)


@pytest.mark.parametrize("parked", [False, True])
def test_a_dump_holds_nothing_to_test_a_guess_against(new_stack, parked):
    user_id, hashes = UUID(int=1), []
    plain = Invocation.new("", Payload(), user_id, author(Role.OWNER, user_id), KEY)
    for _ in range(2):
        stack = new_stack()
        user = stack.user(user_id)
        stack.publish(user_upserted(user.id))
        assert create(user, key=KEY, headers=ASYNC if parked else None).ok
        hashes.append(stored_hash(stack, user))
        [(wrapped,)] = stack.sql("SELECT wrapped_secret FROM key_version")
        assert stack.services.keys.lasting_secret() not in bytes(wrapped)

    assert len({*hashes, plain.idempotency_key, sha256(KEY.encode()).digest()}) == 4


def test_a_repeat_is_applied_once_at_every_step_of_a_rotation(new_stack):
    stack = new_stack()
    user, waiting = stack.new_investor(), stack.new_investor()
    first = succeeded(create(user, key=KEY))
    accepted = create(waiting, key=KEY, headers=ASYNC)

    for step in activate_new_key, reencrypt_now, lambda stack: retire(stack, 1):
        step(stack)
        stack.start()
        assert succeeded(create(user, key=KEY)) == first
        refused(create(user, "Другая", key=KEY), 422, "IDEMPOTENCY_KEY_REUSED")
        assert create(waiting, key=KEY, headers=ASYNC).json() == accepted.json()

    assert outcome(stack, waiting, accepted)[0] == 201
    assert children(user) == children(waiting) == ["Проба"]


def test_a_damaged_secret_is_an_outage_and_is_never_replaced_unasked(new_stack):
    stack = new_stack()
    user = stack.new_investor()
    stack.sql("UPDATE key_version SET wrapped_secret = wrapped_secret || 'x'")
    stack.start()

    refused(create(user, key=KEY), 503, "CRYPTO_UNAVAILABLE")
    assert "damaged wrapped_secret" in stack.logs()

    stack.sql("UPDATE key_version SET wrapped_secret = NULL")  # as the runbook says
    stack.start()
    succeeded(create(user, key=KEY))
