"""The demo's users, made the way real ones are: an identity event, then calls to the API."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import uuid4

import click
import requests

from manage.local.broker import Publisher
from manage.local.identity import SUBJECTS, Identity, announce, user_upserted
from manage.local.specimens import APPLICANTS, Applicant, Paper, draw_scan
from manage.local.system import LocalError, write_secret
from manage.local.waiting import pause, wait_until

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
    try:
        _ensure_queue(folder / "demo-queue.json", url, identity, publisher)
    except LocalError as error:  # a tight limit, say, which is no reason not to start
        click.echo(f"The review queue lacks some specimens. {error}", err=True)
    return str(json.loads(record.read_text())["templateId"])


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
        return _request(method, f"{self._url}/api/v1/profile{path}", json=body, headers=headers)

    @staticmethod
    def _outcome(response: requests.Response) -> Any:
        if response.status_code not in (200, 201):
            raise LocalError(f"The demo was refused at {response.url}: {response.text}")
        return response.json()


def _request(method: str, url: str, **options: Any) -> requests.Response:
    with requests.Session() as session:
        session.trust_env = False  # a proxy cannot reach our loopback
        try:
            return session.request(method, url, timeout=60, **options)
        except requests.RequestException:
            raise LocalError(f"The demo got no answer to {method} {url}.") from None


def _fill_profile(investor: Caller) -> str:
    person_id = investor.profile()["selfPersonId"]
    person = f"/persons/{person_id}"
    investor.write("PATCH", person, {"birthDate": BIRTH_DATE})
    document = {"type": "PassportRu", "fields": PASSPORT}
    passport = investor.write("POST", f"{person}/documents", document)
    template = {"name": "Specimen", "personId": person_id, "documentIds": [passport["id"]]}
    return str(investor.write("POST", "/requisite-templates", template)["id"])


def _ensure_queue(record: Path, url: str, identity: Identity, publisher: Publisher) -> None:
    if record.exists():
        return
    for each in APPLICANTS:
        names = {"LastName": each.last_name, "FirstName": each.first_name, "MiddleName": None}
        announce(publisher, user_upserted(each.id, 1, **names))
    for each in APPLICANTS:
        caller = Caller(url, identity.token("investor", each.id))
        profile = caller.profile()
        if profile["verificationStatus"] != "NotVerified":
            continue
        if not profile["capabilities"]["submitVerification"]:
            return  # verification is switched off; a later start may have it on
        _apply(caller, f"/persons/{profile['selfPersonId']}", each)
    write_secret(record, json.dumps({"userIds": [each.id for each in APPLICANTS]}))


def _apply(caller: Caller, person: str, applicant: Applicant) -> None:
    countries = {each["isoCode2"]: each["id"] for each in caller.read("/countries")["items"]}
    citizenship = countries.get(applicant.citizenship)
    details = {"birthDate": applicant.birth_date, "citizenshipCountryId": citizenship}
    caller.write("PATCH", person, details)
    ids = [_add_paper(caller, f"{person}/documents", applicant, each) for each in applicant.papers]
    draft = caller.write("POST", "/verification-requests", {"documentIds": ids})
    caller.write("POST", f"/verification-requests/{draft['id']}/submit")


def _add_paper(caller: Caller, documents: str, applicant: Applicant, paper: Paper) -> str:
    pause(0)  # lets Ctrl-C through
    document_id = caller.write("POST", documents, {"type": paper.type, "fields": paper.fields})[
        "id"
    ]
    held = caller.read(documents)["items"]
    if not any(each["id"] == document_id and each["scans"] for each in held):
        scans, content = f"{documents}/{document_id}/scans", draw_scan(applicant, paper)
        file = {"fileName": paper.file_name, "contentType": paper.scan_type, "size": len(content)}
        # The link of an interrupted start may have expired.
        upload = caller.write("POST", f"{scans}/uploads", file, afresh=True)
        _request(upload["method"], upload["url"], headers=upload["headers"], data=content)
        caller.write("POST", scans, {"fileId": upload["fileId"]})
    return str(document_id)
