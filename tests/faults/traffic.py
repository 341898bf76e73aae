"""Concurrent clients that behave as the API asks, and record what they sent and were told."""

import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import count
from random import Random
from threading import Event, Lock
from uuid import uuid4

from tests.faults.caller import RETRY_SECONDS, Caller, Request
from tests.faults.history import Action
from tests.faults.story import PLOTS, Teller
from tests.faults.workload import Account, Planner, mark_of
from tests.support.clients import SELF_SERVICE

CLIENTS = 16
BUSY_ACCOUNTS = 16  # no more than the clients, so that they often meet in one
WRITES_PER_ACCOUNT = 50
ANNOUNCED_AHEAD = 160  # so that clients have new accounts while Kafka is away


class Traffic:
    """Runs for as long as its `with` block, and then lets each client finish its write or story."""

    def __init__(self, stack, announcer, seed):
        self.accounts = {}
        self.history = []
        self.tellers = []
        self.commands = 0
        self._stack = stack
        self._crm_token = stack.identity.token("crm")
        self._announcer = announcer
        self._seed = seed
        self._marks = map(mark_of, count())
        self._lock = Lock()
        self._stopping = Event()
        self._busy = [self._new_account() for _ in range(BUSY_ACCOUNTS)]
        self._spare = deque(self._new_account() for _ in range(ANNOUNCED_AHEAD))

    def __enter__(self):
        self._pool = ThreadPoolExecutor(CLIENTS + len(PLOTS))
        self._clients = [
            self._pool.submit(self._run, client, number)
            for client, many in ((self._share_accounts, CLIENTS), (self._tell_stories, len(PLOTS)))
            for number in range(many)
        ]
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._pool.shutdown()
        self.require_working()

    def require_working(self):
        for client in self._clients:
            if client.done():
                client.result()

    def write_last(self, caller, account):
        with self._lock:
            planned = Planner(account, next(self._marks), Random(account.id)).last()
        self._write(caller, account, *planned)

    def _run(self, client, number):
        with closing(Caller(self._stack, number)) as caller:
            client(caller, number, Random(f"{self._seed}/{client.__name__}/{number}"))

    def _share_accounts(self, caller, _, random):
        while not self._stopping.is_set():
            account = self._choose_account(random)
            if not account.self_id:
                self._ask_for_profile(caller, account)
            elif random.random() < 0.04:
                with self._lock:
                    self._announcer.announce(account.id, next(self._marks), random.choice([1, 2]))
            else:
                with self._lock:
                    planned = Planner(account, next(self._marks), random).plan()
                self._write(caller, account, *planned, twice=random.random() < 0.05)

    def _tell_stories(self, caller, number, random):
        while not self._stopping.is_set():
            self.tellers.append(teller := Teller(self._stack, random, self._stopping.wait))
            self._announcer.introduce(teller.account)
            teller.tell(caller, PLOTS[number])

    def _choose_account(self, random):
        with self._lock:
            place = random.randrange(BUSY_ACCOUNTS)
            if self._busy[place].planned.total() >= WRITES_PER_ACCOUNT:
                self._spare.append(self._new_account())
                self._busy[place] = self._spare.popleft()
            return self._busy[place]

    def _new_account(self):
        account_id = str(uuid4())
        token = self._stack.identity.token("investor", account_id)
        self.accounts[account_id] = Account(account_id, token)
        self._announcer.announce(account_id, next(self._marks))
        return self.accounts[account_id]

    def _ask_for_profile(self, caller, account):
        answer = caller.read(account.token, Request("GET", f"{SELF_SERVICE}/me"))
        if answer and answer.status_code == 200:
            account.self_id = answer.json()["selfPersonId"]
        else:
            time.sleep(RETRY_SECONDS)

    def _write(self, caller, account, write, request, twice=False):
        token = self._crm_token if write.action is Action.SNAPSHOT else account.token
        attempts, _ = caller.write(token, request)
        if twice:  # as after an answer that was lost on its way
            caller.turn()
            attempts += caller.write(token, request)[0]
        write = replace(write, attempts=tuple(attempts))
        with self._lock:
            self.history.append(write)
            self.commands += write.action.is_command
            if write.success:
                account.learn(write)
