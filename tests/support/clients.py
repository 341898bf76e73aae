"""Thin HTTP clients. Their methods return `requests` responses; the `add_*` helpers, resources."""

from itertools import count

import requests

from tests.support.described import as_described

SELF_SERVICE = "/api/v1/profile"
ADMIN = "/api/v1/admin/profile"
INTERNAL = "/internal/v1/profile"

BIRTH_DATE = "1990-01-01"
CONSENT = {"givenBy": "Person", "textUrl": "https://example.com/consent/1"}
_serials = count(100001)


def passport_fields(**fields):
    """A valid Russian passport, with a number of its own, for someone born on BIRTH_DATE."""
    return {
        "series": "4500",
        "number": str(next(_serials)),
        "issuedAt": "2015-01-15",
        "issuedBy": "Отдел образцов",
        "divisionCode": "770-001",
    } | fields


def succeeded(response):
    """The body of a response that must be 200 or 201."""
    __tracebackhide__ = True
    assert response.status_code in (200, 201), f"{response.status_code} {response.text}"
    return response.json()


class Client:
    """Paths are relative to `base`. A connection per request suits threads and restarts.

    An answer that the OpenAPI document does not describe fails the test.
    """

    def __init__(self, url, token=None, base="", user_id=None):
        self.url = url
        self.token = token
        self.base = base
        self.id = user_id

    def at(self, base):
        """The same caller under another base, such as "" for a path from `Location`."""
        return Client(self.url, self.token, base, self.id)

    def request(self, method, path, json=None, timeout=60, **options):
        with requests.Session() as session:
            session.trust_env = False  # no proxies, no .netrc
            if self.token:
                session.headers["Authorization"] = f"Bearer {self.token}"
            url = self.url + self.base + path
            return as_described(session.request(method, url, json=json, timeout=timeout, **options))

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, json=None, **options):
        return self.request("POST", path, json, **options)

    def patch(self, path, json=None, **options):
        return self.request("PATCH", path, json, **options)

    def delete(self, path, **options):
        return self.request("DELETE", path, **options)


class User(Client):
    """Someone who calls the self-service API."""

    def __init__(self, url, token, user_id):
        super().__init__(url, token, SELF_SERVICE, user_id)

    def profile(self):
        return succeeded(self.get("/me"))

    @property
    def self_id(self):
        return self.profile()["selfPersonId"]

    def add_person(self, **fields):
        person = {
            "relation": "Spouse",
            "lastName": "Образцова",
            "firstName": "Проба",
            "birthDate": BIRTH_DATE,
        }
        return succeeded(self.post("/persons", person | fields))

    def add_document(self, person_id, kind, **fields):
        document = {"type": kind, "fields": fields}
        return succeeded(self.post(f"/persons/{person_id}/documents", document))

    def add_passport(self, person_id=None, **fields):
        """Add a passport, by default to Self. A person with no birth date gets one first."""
        person_id = person_id or self.self_id
        if not succeeded(self.get(f"/persons/{person_id}")).get("birthDate"):
            succeeded(self.patch(f"/persons/{person_id}", {"birthDate": BIRTH_DATE}))
        return self.add_document(person_id, "PassportRu", **passport_fields(**fields))

    def add_template(self, person_id=None, document_ids=(), **fields):
        template = {
            "name": f"Template {next(_serials)}",
            "personId": person_id or self.self_id,
            "documentIds": list(document_ids),
        }
        return succeeded(self.post("/requisite-templates", template | fields))


class Crm(Client):
    def __init__(self, url, token):
        super().__init__(url, token, INTERNAL, "crm")

    def snapshot(self, owner_id, template_id, **options):
        path = f"/requisite-templates/{template_id}/snapshots"
        return self.post(path, {"ownerUserId": owner_id}, **options)
