"""Concurrent clients that behave as the API asks, and record what they sent and were told."""

import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from random import Random
from threading import Event, Lock
from uuid import uuid4

import requests

from tests.faults.announcer import traceparent
from tests.faults.history import Action, Attempt, Outcome
from tests.faults.workload import Account, Planner, mark_of
from tests.support.clients import SELF_SERVICE, Client

CLIENTS = 16
BUSY_ACCOUNTS = 16  # no more than the clients, so that they often meet in one
WRITES_PER_ACCOUNT = 50
ANNOUNCED_AHEAD = 32  # so that clients have new accounts while Kafka is away
TIMEOUT_SECONDS = 4  # longer than the wait for a command, shorter than most pauses
PATIENCE_SECONDS = 120
RETRY_SECONDS = 0.25


class Traffic:
    """Runs for as long as its `with` block, and then lets each client finish its write."""

    def __init__(self, stack, announcer, seed):
        self.accounts = {}
        self.history = []
        self.commands = 0
        self._identity = stack.identity
        self._crm_token = stack.identity.token("crm")
        self._urls = [stack.url_of("web"), stack.url_of("web-2")]
        self._announcer = announcer
        self._seed = seed
        self._marks = map(mark_of, count())
        self._lock = Lock()
        self._stopping = Event()
        self._busy = [self._new_account() for _ in range(BUSY_ACCOUNTS)]
        self._spare = deque(self._new_account() for _ in range(ANNOUNCED_AHEAD))

    def __enter__(self):
        self._pool = ThreadPoolExecutor(CLIENTS)
        self._clients = [self._pool.submit(self._run_client, each) for each in range(CLIENTS)]
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._pool.shutdown()
        for client in self._clients:
            client.result()

    def _run_client(self, number):
        random = Random(f"{self._seed}/client/{number}")
        urls = deque(random.sample(self._urls, 2))
        while not self._stopping.is_set():
            account = self._choose_account(random)
            if not account.self_id:
                self._ask_for_profile(account, urls)
            elif random.random() < 0.04:
                with self._lock:
                    self._announcer.announce(account.id, next(self._marks), random.choice([1, 2]))
            else:
                self._write(account, urls, random)

    def _choose_account(self, random):
        with self._lock:
            place = random.randrange(BUSY_ACCOUNTS)
            if self._busy[place].planned.total() >= WRITES_PER_ACCOUNT:
                self._spare.append(self._new_account())
                self._busy[place] = self._spare.popleft()
            return self._busy[place]

    def _new_account(self):
        account_id = str(uuid4())
        self.accounts[account_id] = Account(
            account_id, self._identity.token("investor", account_id)
        )
        self._announcer.announce(account_id, next(self._marks))
        return self.accounts[account_id]

    def _ask_for_profile(self, account, urls):
        status, body, _ = _call(Client(urls[0], account.token), "GET", f"{SELF_SERVICE}/me")
        if status == 200:
            account.self_id = body["selfPersonId"]
        else:
            urls.rotate()
            time.sleep(RETRY_SECONDS)

    def _write(self, account, urls, random):
        with self._lock:
            request = Planner(account, next(self._marks), random).plan()
        token = self._crm_token if request.write.action is Action.SNAPSHOT else account.token
        attempts = list(_insist(request, token, urls))
        if random.random() < 0.05:  # as after an answer that was lost on its way
            urls.rotate()
            attempts += _insist(request, token, urls)
        write = replace(request.write, attempts=tuple(attempts))
        with self._lock:
            self.history.append(write)
            self.commands += write.action.is_command
            if write.success:
                account.learn(write)


def outcome_of(status, body):
    if status not in (200, 201):
        return Outcome(status, code=body["code"])
    version = body.get("version") or body.get("personVersion")
    return Outcome(status, body.get("snapshotId") or body["id"], version)


def _insist(request, token, urls):
    """Repeat under the same key, at the other web, until the outcome is known or promised."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    for failures in count():
        attempt = _attempt(request, Client(urls[0], token))
        yield attempt
        if attempt.is_conclusive or time.monotonic() > deadline:
            return
        urls.rotate()
        time.sleep(RETRY_SECONDS if failures else 0)


def _attempt(request, client):
    trace, sent_at = uuid4().hex, time.monotonic()
    headers = request.headers | {"traceparent": traceparent(trace)}
    status, body, location = _call(client, request.method, request.path, request.body, headers)
    attempt = Attempt(trace, sent_at, time.monotonic(), status)
    if status == 202:
        return replace(attempt, location=location)
    return replace(attempt, outcome=outcome_of(status, body)) if attempt.is_conclusive else attempt


def _call(client, method, path, body=None, headers=None):
    try:
        response = client.request(method, path, body, TIMEOUT_SECONDS, headers=headers)
    except requests.RequestException:
        return None, None, None
    return response.status_code, response.json(), response.headers.get("Location")
