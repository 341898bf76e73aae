"""Sending one step of a story at a time, and writing down what came of it."""

import time
from dataclasses import replace
from hashlib import sha256
from uuid import uuid4

from tests.faults.caller import PATIENCE_SECONDS, RETRY_SECONDS, Request
from tests.faults.history import Sight, Sighting, Write


class Derailed(Exception):
    """A step failed, so the story cannot go on. The checker will say why."""


class Diary:
    """`pause` spreads the steps out, so that faults fall between any two of them."""

    def __init__(self, account, random, pause):
        self.steps = []
        self.caller = None
        self._account = account
        self._random = random
        self._pause = pause
        self._unsettled = {}

    def do(self, token, action, method, path, body=None, **facts):
        """Send a write that must succeed, and return the body of its outcome."""
        self._pause(self._random.uniform(0, 1))
        request, told = self.send(token, action, method, path, body, **facts)
        told = self.settle() or told
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.steps[-1].must_be_repeated and time.monotonic() < deadline:
            time.sleep(RETRY_SECONDS)
            told = self._repeat(token, request)
        if self.steps[-1].success and self._random.random() < 0.15:
            self.caller.turn()  # as after an answer that was lost on its way
            self._repeat(token, request)
        if not self.steps[-1].success:
            raise Derailed
        return told

    def send(self, token, action, method, path, body=None, *, parked=0.15, **facts):
        """It does not follow a 202. `parked` is the chance that it asks for one."""
        headers = {"Idempotency-Key": (mark := uuid4().hex)}
        if action.is_command and self._random.random() < parked:
            headers["Prefer"] = "respond-async"
        request = Request(method, path, body, headers)
        return request, self._note(token, request, Write(mark, self._account, action, **facts))

    def settle(self):
        """Follow each 202 to its outcome, and return the body of the last."""
        body = None
        for place, token in self._unsettled.items():
            *earlier, last = self.steps[place].attempts
            last, body = self.caller.follow(token, last)
            self.steps[place] = replace(self.steps[place], attempts=(*earlier, last))
        self._unsettled = {}
        return body

    def look(self, sight, person, token, request):
        self.saw(sight, person, self.caller.read(token, request))

    def saw(self, sight, person, answer):
        status, shows = answer and answer.status_code, None
        if status == 200 and sight is Sight.SCAN:
            shows = digest(answer.content)
        elif status == 200 and sight is Sight.STATUS:
            shows = answer.json()["status"]
        elif status not in (None, 200):
            shows = answer.json()["code"]
        self.steps.append(Sighting(sight, person, status, shows))

    def _repeat(self, token, request):
        told = self._note(token, request, self.steps.pop())
        return self.settle() or told

    def _note(self, token, request, write):
        attempts, body = self.caller.write(token, request)
        if attempts[-1].status == 202:
            self._unsettled[len(self.steps)] = token
        self.steps.append(replace(write, attempts=(*write.attempts, *attempts)))
        return body


def digest(content):
    return sha256(content).hexdigest()
