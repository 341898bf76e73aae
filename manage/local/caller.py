"""Calling the self-service API as one of the demo's users."""

from hashlib import sha256
from typing import Any
from uuid import uuid4

import requests

from manage.local.system import LocalError
from manage.local.waiting import wait_until


class Caller:
    """Calls the self-service API as one user."""

    def __init__(self, url: str, token: str) -> None:
        self._url = url
        self._token = token

    def profile(self) -> Any:
        """The user's profile, once the identity event has made it."""
        wait_until(lambda: self._send("GET", "/me").status_code != 404, "No demo profile appeared.")
        return self.read("/me")

    def read(self, path: str) -> Any:
        return self._outcome(self._send("GET", path))

    def write(self, method: str, path: str, body: object = None, *, afresh: bool = False) -> Any:
        """A write's key follows from its content, so an interrupted demo is not doubled."""
        key = uuid4().hex if afresh else sha256(f"{method} {path} {body}".encode()).hexdigest()

        def send() -> requests.Response:
            return self._send(method, path, body, {"Idempotency-Key": key})

        response = send()
        if response.status_code == 202:
            status = f"/commands/{response.json()['commandId']}"
            wait_until(
                lambda: self.read(status)["status"] != "Pending",
                "A command of the demo did not finish.",
            )
            response = send()
        return self._outcome(response)

    def _send(
        self, method: str, path: str, body: object = None, headers: dict[str, str] | None = None
    ) -> requests.Response:
        headers = {"Authorization": f"Bearer {self._token}", **(headers or {})}
        return request(method, f"{self._url}/api/v1/profile{path}", json=body, headers=headers)

    @staticmethod
    def _outcome(response: requests.Response) -> Any:
        if response.status_code not in (200, 201):
            raise LocalError(f"The demo was refused at {response.url}: {response.text}")
        return response.json()


def request(method: str, url: str, **options: Any) -> requests.Response:
    with requests.Session() as session:
        session.trust_env = False  # a proxy cannot reach our loopback
        try:
            return session.request(method, url, timeout=60, **options)
        except requests.RequestException:
            raise LocalError(f"The demo got no answer to {method} {url}.") from None
