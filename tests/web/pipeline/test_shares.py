"""One account holds only its share of places, threads and processor time."""

import select
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count
from threading import Event, Semaphore
from unittest import mock

import pytest

from actors.kit import command
from actors.kit.command import CommandRunner
from infra.delivery import Reply
from infra.storage.archive import Archive
from models.account import Account
from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.commands import children, create
from tests.support.problems import refused
from tests.support.scans import Slot, follow, upload_scan
from tests.support.wire import answer_of, connect, creation
from web.pipeline import reading, shares
from web.site import files


@pytest.fixture(scope="module")
def small(factory):
    """Sixteen places of each kind, of which an account may hold two, or one for queries."""
    with factory.stepped(env={"PIN_MAX_IN_FLIGHT": 16}) as stack:
        yield stack


@pytest.fixture(autouse=True)
def no_turn_is_too_long():
    """The calls that hang here stand for an account's own work, however busy the machine is."""
    with mock.patch.object(shares, "HUNG_SECONDS", 60):
        yield


@contextmanager
def hanging(owner, name, is_heavy):
    """Calls for which `is_heavy` holds hang until the block ends. Yields a count of them."""
    real, arrived, released = getattr(owner, name), Semaphore(0), Event()

    def hang(*arguments):
        if is_heavy(*arguments):
            arrived.release()
            assert released.wait(60)
        return real(*arguments)

    with mock.patch.object(owner, name, hang):
        try:
            yield arrived
        finally:
            released.set()


@contextmanager
def burst(call, hung, *, size=20, held=2, patience="web.pipeline.shares.PATIENCE"):
    """Once `held` of the calls hang, all the others are refused, and the block runs."""
    with ThreadPoolExecutor(size) as pool:
        with hung as arrived:
            sent = [pool.submit(call) for _ in range(held)]
            assert all(arrived.acquire(timeout=60) for _ in sent)
            with mock.patch(patience, 0.05):
                late = [pool.submit(call) for _ in range(size - held)]
                statuses = {each.result().status_code for each in late}
            yield statuses
            assert not arrived.acquire(blocking=False)
        assert all(each.result().ok for each in sent)


def test_an_accounts_queries_leave_places_and_threads_to_others(small):
    heavy, other = small.new_investor(), small.new_investor()
    hung = hanging(Account, "view", lambda account: str(account.id) == heavy.id)

    with burst(lambda: heavy.get("/me"), hung, held=1) as statuses:
        assert statuses == {429}
        assert other.get("/me").status_code == 200
        assert create(heavy).status_code == 201


def test_waiting_behind_a_query_that_hangs_is_the_services_fault(small):
    user = small.new_investor()
    hung = hanging(Account, "view", lambda account: str(account.id) == user.id)

    at_once = mock.patch.object(shares, "HUNG_SECONDS", 0)
    with at_once, burst(lambda: user.get("/me"), hung, size=3, held=1) as statuses:
        assert statuses == {503}


def test_an_accounts_commands_leave_places_to_others(small):
    heavy, other = small.new_investor(), small.new_investor()
    hung = hanging(CommandRunner, "_ask", lambda *given: str(given[-1]) == heavy.id)

    with burst(lambda: create(heavy), hung) as statuses:
        assert statuses == {429}
        assert create(other).status_code == 201
    assert len(children(heavy)) == 2


def test_an_accounts_downloads_leave_places_to_others(small):
    def link_of(user):
        slot = Slot(user)
        return succeeded(slot.link(upload_scan(*slot.address)))["url"]

    heavy = small.new_investor()
    own, others = link_of(heavy), link_of(small.new_investor())
    hung = hanging(files, "_fetch", lambda _, ticket: str(ticket.owner_id) == heavy.id)

    with burst(lambda: follow("GET", own), hung) as statuses:
        assert statuses == {429}
        assert follow("GET", others).status_code == 200


def test_the_crms_snapshots_of_one_account_leave_threads_for_its_others(small):
    heavy, other, crm = small.new_investor(), small.new_investor(), small.crm()
    for user in heavy, other:
        user.template_id = user.add_template()["id"]
    hung = hanging(Account, "for_writing", lambda _, owner, *__: str(owner) == heavy.id)

    snapshot = partial(crm.snapshot, heavy.id, heavy.template_id)

    with burst(
        snapshot, hung, size=8, patience="web.pipeline.threads.MAX_QUEUED_SECONDS"
    ) as statuses:
        assert statuses == {503}
        assert crm.snapshot(other.id, other.template_id).status_code == 200


def test_an_accounts_commands_hold_half_of_a_workers_threads_and_all_run(new_stack):
    stack = new_stack()
    heavy, other = stack.new_investor(), stack.new_investor()
    taken = Semaphore(0)
    deliver = stack.mailbox.threads.submit

    def counted(*arguments):
        taken.release()
        return deliver(*arguments)

    with ThreadPoolExecutor(6) as pool, mock.patch.object(stack.mailbox.threads, "submit", counted):
        with hanging(CommandRunner, "_ask", lambda *given: str(given[-1]) == heavy.id) as arrived:
            sent = [pool.submit(create, heavy) for _ in range(6)]
            assert all(taken.acquire(timeout=60) for _ in sent)
            assert all(arrived.acquire(timeout=60) for _ in range(2))

            assert create(other).status_code == 201
            assert not arrived.acquire(blocking=False)
        assert [each.result().status_code for each in sent] == [201] * 6


def test_an_account_whose_readings_used_up_its_time_waits_alone(new_stack, monkeypatch):
    stack = new_stack()
    heavy, other = stack.new_investor(), stack.new_investor()
    template = heavy.add_template()
    monkeypatch.setattr(shares, "CORES", 1e-7)
    monkeypatch.setattr(shares, "SECONDS_A_REQUEST", 0)
    stack.start()

    assert heavy.get("/persons").status_code == 200

    for response in heavy.get("/me"), create(heavy):
        refused(response, 429, "RATE_LIMITED")
        assert int(response.headers["Retry-After"]) > shares.PATIENCE
    assert other.get("/me").status_code == 200
    for _ in range(2):
        assert stack.crm().snapshot(heavy.id, template["id"]).status_code == 200
        assert stack.staff("care").get(f"/users/{heavy.id}").status_code == 200


def test_the_workers_time_counts_too(small, monkeypatch):
    heavy = small.new_investor()
    monkeypatch.setattr(command, "Reply", lambda outcome, seconds: Reply(outcome, seconds * 1e9))

    assert create(heavy).status_code == 201

    refused(heavy.get("/me"), 429, "RATE_LIMITED")


def test_parsing_a_body_counts_too(small, monkeypatch):
    heavy, used, parse = small.new_investor(), [0.0], reading._parsed
    monkeypatch.setattr(shares, "time", mock.Mock(thread_time=lambda: used[0]))

    def costly(*arguments):
        used[0] += 1e9
        return parse(*arguments)

    monkeypatch.setattr(reading, "_parsed", costly)

    refused(heavy.post("/persons", data="["), 400, "BAD_REQUEST")

    refused(heavy.get("/me"), 429, "RATE_LIMITED")


def test_a_burst_past_the_default_credit_is_served_in_turn(new_stack, monkeypatch):
    user = new_stack(env={"PIN_RATE_LIMIT": None}).new_investor()
    # Each reading costs 20 ms, however busy the machine is.
    monkeypatch.setattr("web.pipeline.threads.time", mock.Mock(thread_time=count(0, 0.02).__next__))
    monkeypatch.setattr(shares, "PATIENCE", 60)
    started = time.monotonic()

    with ThreadPoolExecutor(12) as pool:
        sent = [pool.submit(user.get, "/me") for _ in range(12)]

    assert {each.result().status_code for each in sent} == {200}
    assert time.monotonic() - started > 11 * 0.02 / shares.CORES - shares.CREDIT_SECONDS


def test_a_long_loop_rests_twice_as_long_as_it_works_and_a_short_one_never(monkeypatch):
    worked, rests = [], []
    clock = mock.Mock(thread_time=lambda: sum(worked), sleep=rests.append)
    monkeypatch.setattr(shares, "time", clock)

    for seconds in shares.giving_way([0.01, 0.02, 0.25, 0.5]):
        worked += [seconds]

    assert rests == pytest.approx([0.5, 1.0])


def test_an_account_keeps_only_so_many_requests_open(small, monkeypatch):
    heavy, other = small.new_investor(), small.new_investor()
    monkeypatch.setattr(shares, "MAX_OPEN", 3)
    request = creation(heavy, '{"relation": "Child", "firstName": "Проба"}'.encode())

    with ExitStack() as sockets:
        unfinished = [sockets.enter_context(connect(small.url)) for _ in range(4)]
        for each in unfinished:
            each.sendall(request[:-1])
        (extra,), _, _ = select.select(unfinished, [], [], 60)

        refused(answer_of(extra), 429, "RATE_LIMITED")
        assert create(other).status_code == 201
        for each in set(unfinished) - {extra}:
            each.sendall(request[-1:])
            assert answer_of(each).status_code == 201
    assert children(heavy) == ["Проба"]


def test_an_owner_cannot_keep_a_reviewer_from_the_scans(small, monkeypatch):
    application, reviewer = kyc.submitted(small.new_investor()), small.staff("reviewer")
    succeeded(reviewer.post(f"{application.path}/take"))
    (scan,) = succeeded(reviewer.get(f"{application.path}/snapshot"))["documents"][0]["scans"]
    monkeypatch.setattr(shares, "MAX_OPEN", 0)

    refused(application.user.get("/me"), 429, "RATE_LIMITED")

    assert follow("GET", scan["pages"][0]["url"]).status_code == 200


def test_two_exports_of_one_account_run_side_by_side(small):
    user, admin = small.new_investor(), small.staff("admin")

    with ThreadPoolExecutor(2) as pool:
        with hanging(Archive, "check", lambda *_: True) as arrived:
            sent = [pool.submit(admin.post, f"/users/{user.id}/exports", {}) for _ in range(2)]
            assert all(arrived.acquire(timeout=60) for _ in sent)
        assert [each.result().status_code for each in sent] == [200, 200]
