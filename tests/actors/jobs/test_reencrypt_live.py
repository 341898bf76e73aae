"""Rotating a key under a service that goes on working."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest

from manage.local.service import ServiceProcess
from tests.support import faults, kyc
from tests.support.clients import passport_fields, succeeded
from tests.support.commands import (
    ASYNC,
    WAIT_AT_GATE,
    children,
    closed_gate,
    create,
    outcome,
    state,
    stopped,
    trigger,
)
from tests.support.full_account import (
    decrypt_everything,
    fill_account,
    new_mark,
    what_is_read,
)
from tests.support.marks import found_in
from tests.support.problems import refused
from tests.support.rotation import activate_new_key, key_file, reencrypt_now, retire, rows_under
from tests.support.waiting import eventually

pytestmark = pytest.mark.live

WRITERS = ("web", "worker", "identity")
MAX_EDITS = 2000


@pytest.fixture(scope="module")
def stack(factory):
    with factory.live(WRITERS) as own:
        yield own


@contextmanager
def editing(users):
    """Each user renames Self all the while. No edit may fail, or be lost afterwards."""
    enough = Event()

    def edit(user):
        path = f"/persons/{user.self_id}"
        last = succeeded(user.get(path))
        for _ in range(MAX_EDITS):
            edited = succeeded(user.patch(path, {"firstName": new_mark()}))
            assert edited["version"] == last["version"] + 1
            assert succeeded(user.get(path)) == edited
            last = edited
            if enough.wait(0.03):
                break
        return last

    with ThreadPoolExecutor(len(users)) as pool:
        editors = [pool.submit(edit, user) for user in users]
        try:
            yield
        finally:
            enough.set()
    for user, editor in zip(users, editors, strict=True):
        assert succeeded(user.get(f"/persons/{user.self_id}")) == editor.result()


def test_a_whole_rotation_under_writes_loses_nothing_and_lets_no_duplicate_in(stack):
    account, old = fill_account(stack), key_file(stack).read().active
    old_secret = json.loads(key_file(stack).read().encode())["keys"][str(old)]
    user, number, before = account.user, account.own.passport_number, what_is_read(stack, account)
    twin = kyc.taken(kyc.submitted(stack.new_investor(), number=number), account.reviewer)
    waiting = stack.new_investor()
    stored = succeeded(create(waiting, "Первая", key="kept"))
    with stopped(stack, "worker"):  # and no clock runs, so the command stays parked
        parked = create(waiting, "Вторая", headers=ASYNC)
        with stack.redis.connect() as redis:
            redis.flushall()

    def step(*arguments):
        printed = stack.run(*arguments).stdout
        again = {"type": "PassportRu", "fields": passport_fields(number=number)}
        answer = user.post(f"/persons/{account.spouse.person_id}/documents", again)
        refused(answer, 409, "DOCUMENT_DUPLICATE")
        review = succeeded(account.reviewer.get(f"{twin.path}/snapshot"))
        assert [each["otherAccounts"] for each in review["documents"]] == [1]
        assert what_is_read(stack, account) == before
        return printed.strip()

    with editing([stack.new_investor(), stack.new_investor()]):
        new = step("keys", "add")
        step("keys", "activate", new)
        step("reencrypt")
        step("keys", "retire", old)

    assert old_secret not in key_file(stack).read().encode()
    assert state(waiting, parked)["status"] == "Pending"
    stack.stop(*WRITERS)  # no process remembers the old key
    stack.start(*WRITERS)
    assert what_is_read(stack, account) == before
    assert succeeded(create(waiting, "Первая", key="kept")) == stored
    assert outcome(stack, waiting, parked)[0] == 201
    assert children(waiting) == ["Первая", "Вторая"]
    cells = decrypt_everything(stack)
    assert all(cell.clear for cell in cells)
    (letter,) = [cell.clear for cell in cells if cell.table == "dead_letter"]
    assert found_in(letter, [account.marks["dead_letter"]])


def test_a_job_killed_halfway_among_edits_and_erasures_resumes(stack):
    users = sorted((stack.new_investor(LastName=new_mark()) for _ in range(7)), key=lambda u: u.id)
    for user in users:
        user.add_passport()
    erased = {users[at].id: users[at].profile()["lastName"] for at in (0, 4, 6)}
    halfway, old = users[3], key_file(stack).read().active
    activate_new_key(stack, *WRITERS)
    job = ServiceProcess("reencrypt", ["reencrypt"], stack.folder / "logs", stack.environment())
    reached = "UPDATE ON document", f"NEW.owner_id = '{halfway.id}'", WAIT_AT_GATE

    def erase(user):
        stack.spawn("erase", user.id, "--reason", "A request", "--yes")

    with editing([users[1], users[2], users[5]]), ThreadPoolExecutor(2) as pool:
        with closed_gate(stack), trigger(stack, *reached) as runs:
            job.launch()
            try:
                eventually(runs)
            finally:
                faults.kill(job)
        left = rows_under(stack, old)
        assert users[2].id not in left
        assert {halfway.id, halfway.self_id, users[4].id} <= left

        erase(users[4])
        meanwhile = pool.map(erase, [users[0], users[6]])
        stack.run("reencrypt")
        list(meanwhile)

    retire(stack, old)
    cells = decrypt_everything(stack)
    assert all(cell.clear for cell in cells)
    assert not found_in(b"".join(cell.clear for cell in cells), erased.values())
    assert {cell.table for cell in cells if cell.owner_id in erased} == {"erasure"}
    for user_id in erased:
        refused(stack.user(user_id).get("/me"), 410, "ERASED")


def test_a_process_whose_keyring_lags_behind_a_retirement_stores_nothing(stack):
    user, old, current = stack.new_investor(), key_file(stack).read().active, stack.env["PIN_KEYS"]
    stack.env["PIN_KEYS"] = lagging = shutil.copy(current, stack.folder / "lagging.json")
    try:
        stack.start("web-2")
    finally:
        stack.env["PIN_KEYS"] = current
    activate_new_key(stack, *WRITERS)
    reencrypt_now(stack)
    retire(stack, old)
    user.url = stack.url_of("web-2")

    refused(create(user, headers=ASYNC), 503, "CRYPTO_UNAVAILABLE")
    refused(user.get("/me"), 503, "CRYPTO_UNAVAILABLE")
    assert not stack.sql("SELECT 1 FROM key_version WHERE version = %s", old)

    shutil.copy(current, lagging)
    eventually(user.profile)
    assert outcome(stack, user, create(user, headers=ASYNC))[0] == 201
    assert children(user) == ["Проба"]
