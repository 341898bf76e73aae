"""The demo investor, made the way a real one is: an identity event, then calls to the API."""

import json
from pathlib import Path
from typing import Any

import requests

from manage.local.broker import Publisher
from manage.local.identity import SUBJECTS, Identity, announce, user_upserted
from manage.local.system import LocalError, write_secret
from manage.local.waiting import wait_until

INVESTOR = SUBJECTS["investor"]
BIRTH_DATE = "1990-01-01"
PASSPORT = {
    "series": "0000",
    "number": "123456",
    "issuedAt": "2015-01-15",
    "issuedBy": "ОБРАЗЕЦ, НЕ ДОКУМЕНТ",
    "divisionCode": "000-001",
}


def ensure_demo(folder: Path, url: str, identity: Identity, publisher: Publisher) -> str:
    """Create the demo unless `folder` has it already. Returns the id of its template."""
    record = folder / "demo.json"
    if not record.exists():
        announce(publisher, user_upserted(INVESTOR))
        template_id = _fill_profile(Caller(url, identity.token("investor")))
        write_secret(record, json.dumps({"userId": INVESTOR, "templateId": template_id}))
    return str(json.loads(record.read_text())["templateId"])


class Caller:
    """Calls the self-service API as one user."""

    def __init__(self, url: str, token: str) -> None:
        self._url = url
        self._token = token

    def profile(self) -> Any:
        """The user's profile, once the identity event has made it."""
        wait_until(lambda: self._send("GET", "/me").status_code != 404, "No demo profile appeared.")
        return self._outcome(self._send("GET", "/me"))

    def write(self, method: str, path: str, body: object) -> Any:
        """Each write has a fixed key, so an interrupted demo is finished and not doubled."""

        def send() -> requests.Response:
            return self._send(method, path, body, {"Idempotency-Key": f"demo:{method}:{path}"})

        response = send()
        if response.status_code == 202:
            status = f"/commands/{response.json()['commandId']}"
            wait_until(
                lambda: self._outcome(self._send("GET", status))["status"] != "Pending",
                "A command of the demo did not finish.",
            )
            response = send()
        return self._outcome(response)

    def _send(
        self, method: str, path: str, body: object = None, headers: dict[str, str] | None = None
    ) -> requests.Response:
        with requests.Session() as session:
            session.trust_env = False  # a proxy cannot reach our loopback
            session.headers["Authorization"] = f"Bearer {self._token}"
            url = f"{self._url}/api/v1/profile{path}"
            try:
                return session.request(method, url, json=body, headers=headers, timeout=60)
            except requests.RequestException:
                raise LocalError(f"The demo got no answer to {method} {url}.") from None

    @staticmethod
    def _outcome(response: requests.Response) -> Any:
        if response.status_code not in (200, 201):
            raise LocalError(f"The demo was refused at {response.url}: {response.text}")
        return response.json()


def _fill_profile(investor: Caller) -> str:
    person_id = investor.profile()["selfPersonId"]
    person = f"/persons/{person_id}"
    investor.write("PATCH", person, {"birthDate": BIRTH_DATE})
    document = {"type": "PassportRu", "fields": PASSPORT}
    passport = investor.write("POST", f"{person}/documents", document)
    template = {"name": "Specimen", "personId": person_id, "documentIds": [passport["id"]]}
    return str(investor.write("POST", "/requisite-templates", template)["id"])
