"""A few clients that keep calling, and remember how they were answered."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event

import requests

from tests.support.clients import User, succeeded
from tests.support.commands import outcome
from tests.support.scans import PNG, Slot, follow, send_bytes, upload_scan
from tests.support.waiting import eventually

LOST = "lost"
PAUSE_SECONDS = 0.4
MOST_CALLS = 1000


@dataclass(frozen=True)
class Answer:
    call: str
    status: int | str
    at: float

    @property
    def has_failed(self):
        """The rate limit is lifted, so a 429 is the service's doing too."""
        return self.status == LOST or self.status == 429 or self.status >= 500


class Traffic:
    """A context manager. Each call is repeated on a thread of its own."""

    def __init__(self):
        self.answers = []
        self._threads, self._runs = ThreadPoolExecutor(8), {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._threads:
            self.remove(*self._runs)

    def add(self, **calls):
        """Each gives a response."""
        for name, call in calls.items():
            ended = Event()
            self._runs[name] = ended, self._threads.submit(self._repeat, name, call, ended)

    def remove(self, *names):
        for name in names:
            self._runs[name][0].set()
        for name in names:
            self._runs.pop(name)[1].result()

    def get(self, **statuses):
        """Wait until each of these calls has been answered so, from now on."""
        __tracebackhide__ = True
        self._await(lambda latest: statuses.items() <= set(latest))

    def succeed(self):
        __tracebackhide__ = True

        def all_well(latest):
            last = dict(latest)
            return all(last.get(name) in (200, 201) for name in self._runs)

        self._await(all_well)

    def failures(self):
        return [answer for answer in self.answers if answer.has_failed]

    def _await(self, is_enough):
        __tracebackhide__ = True
        start = len(self.answers)

        def check():
            for _, run in self._runs.values():
                if run.done():
                    run.result()
            latest = [(each.call, each.status) for each in self.answers[start:]]
            assert is_enough(latest), f"clients got {set(latest)}"
            return True

        eventually(check)

    def _repeat(self, name, call, ended):
        for _ in range(MOST_CALLS):
            try:
                status = call().status_code
            except requests.RequestException:
                status = LOST
            self.answers.append(Answer(name, status, time.time()))
            if ended.wait(PAUSE_SECONDS):
                return


class Patient(User):
    """The same user, who follows a 202 to its outcome and takes that for the answer."""

    def __init__(self, stack, user):
        super().__init__(user.url, user.token, user.id)
        self._stack = stack

    def request(self, *arguments, **options):
        response = super().request(*arguments, **options)
        if response.status_code == 202:
            response.status_code, body = outcome(self._stack, self, response)
            response._content = json.dumps(body).encode()
        return response


def scan_calls(stack, user):
    """Calls that store a new file, and that read one."""
    slot = Slot(Patient(stack, user))
    link = succeeded(slot.link(upload_scan(*slot.address)))

    def upload():
        announced = slot.announce(len(PNG))
        return send_bytes(announced.json(), PNG) if announced.ok else announced

    return {"upload": upload, "download": lambda: follow("GET", link["url"])}
