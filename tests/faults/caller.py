"""Calling either `web` as the API asks: after an unknown outcome, again at the other one."""

import json
import time
from collections import deque
from dataclasses import dataclass, field, replace
from itertools import count
from uuid import uuid4

import urllib3

from tests.faults.history import Attempt, Outcome
from tests.support.described import as_described

WEBS = ("web", "web-2")
TIMEOUT_SECONDS = 4  # longer than the wait for a command, shorter than most pauses
PATIENCE_SECONDS = 180
RETRY_SECONDS = 0.25


@dataclass(frozen=True)
class Request:
    """A `body` of bytes is sent as it is, and any other as JSON."""

    method: str
    url: str
    body: dict | bytes | None = None
    headers: dict[str, str] = field(default_factory=dict)


class Answer:
    """As much of a response of `requests` as `as_described` needs, at a fraction of its cost."""

    def __init__(self, request, response):
        self.request = request
        self.status_code, self.headers = response.status, response.headers
        self.content = response.data

    @property
    def text(self):
        return self.content.decode(errors="replace")

    def json(self):
        return json.loads(self.content or "{}")


class Caller:
    """One client, which keeps its connections. Close it."""

    def __init__(self, stack, number=0, timeout=TIMEOUT_SECONDS):
        self._urls = deque(map(stack.url_of, WEBS))
        self._urls.rotate(number)
        self._pool = urllib3.PoolManager(retries=False, timeout=timeout)

    def close(self):
        for url in self._urls:
            self._pool.connection_from_url(url).close()

    def turn(self):
        self._urls.rotate()

    def insist(self, token, request, is_final=None):
        """Each attempt with its answer, until the outcome is known or promised."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        for failures in count():
            trace, sent_at = uuid4().hex, time.monotonic()
            answer = self._call(token, request, trace)
            attempt = Attempt(trace, sent_at, time.monotonic(), answer and answer.status_code)
            yield attempt, answer
            is_done = is_final(answer) if is_final and answer else attempt.is_conclusive
            if is_done or time.monotonic() > deadline:
                return
            self.turn()
            time.sleep(RETRY_SECONDS if failures else 0)

    def write(self, token, request):
        """The attempts, and the body of the last answer."""
        tries = list(self.insist(token, request))
        last = tries[-1][1]
        return [_told(*each) for each in tries], last and last.json()

    def read(self, token, request):
        """The first answer that is no outage's. None if none came at all."""
        return _last(self.insist(token, request, lambda answer: not _is_outage(answer)))

    def await_body(self, token, path, is_awaited):
        """The body at `path` once it is the awaited one. Else the last, or an empty one."""

        def is_final(answer):
            if answer.status_code == 200:
                return is_awaited(answer.json())
            return not (_is_outage(answer) or answer.json()["code"] == "PROFILE_NOT_FOUND")

        answer = _last(self.insist(token, Request("GET", path), is_final))
        return answer.json() if answer and answer.status_code == 200 else {}

    def follow(self, token, attempt, *, wait=True):
        """A 202 with its outcome if it has one, and that outcome's body."""
        command = self.await_body(
            token, attempt.location, lambda command: not wait or command["status"] != "Pending"
        )
        if not command.get("httpStatus"):
            return attempt, None
        outcome = _outcome_of(command["httpStatus"], command["body"])
        return replace(attempt, outcome=outcome), command["body"]

    def _call(self, token, request, trace):
        headers = request.headers | {"traceparent": traceparent(trace)}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        body = {"body" if isinstance(request.body, bytes) else "json": request.body}
        url = self._urls[0] + request.url
        try:
            response = self._pool.request(request.method, url, headers=headers, **body)
        except urllib3.exceptions.HTTPError:
            return None
        return as_described(Answer(request, response))


def traceparent(trace):
    return f"00-{trace}-{trace[:16]}-01"


def _told(attempt, answer):
    if attempt.status == 202:
        return replace(attempt, location=answer.headers["Location"])
    if attempt.is_conclusive:
        return replace(attempt, outcome=_outcome_of(attempt.status, answer.json()))
    return attempt


def _outcome_of(status, body):
    if status not in (200, 201):
        return Outcome(status, code=body["code"])
    (body,) = body.get("erasures", [body])
    record = body.get("snapshotId") or body.get("fileId") or body.get("id")
    return Outcome(status, record, body.get("version") or body.get("personVersion"))


def _is_outage(answer):
    return answer.status_code in (429, 503)


def _last(tries):
    return deque(tries, 1)[0][1]
