"""What clients ask for: a mix of writes, each of which can be recognised afterwards."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from string import ascii_lowercase
from uuid import uuid4

from tests.faults.caller import Request
from tests.faults.history import Action, Write
from tests.support.clients import BIRTH_DATE, INTERNAL, SELF_SERVICE

MAX_CREATIONS = 18  # of a kind: a refusal for a limit would not hold for good

# Clients share accounts, so any of them may have archived a record or put it in a template.
ARCHIVED = frozenset({"PROFILE_PERSON_ARCHIVED", "PROFILE_DOCUMENT_ARCHIVED"})
IN_USE = ARCHIVED | {"PROFILE_USED_IN_TEMPLATE"}
INVALID = frozenset({"PROFILE_VALIDATION_FAILED"})

PERSONS = f"{SELF_SERVICE}/persons"
TEMPLATES = f"{SELF_SERVICE}/requisite-templates"


def mark_of(number):
    """Letters only, so that it can be a name."""
    return "Specimen" + "".join(ascii_lowercase[int(digit)] for digit in f"{number:06}")


def custom_document(mark):
    return {"type": "Custom", "fields": {"title": mark, "number": mark}}


@dataclass
class Account:
    """What its clients know of an account. They learn only from answers that came at once."""

    id: str
    token: str
    self_id: str | None = None
    relatives: list[str] = field(default_factory=list)
    documents: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    templates: list[str] = field(default_factory=list)
    planned: Counter[Action] = field(default_factory=Counter)

    def learn(self, write):
        match write.action:
            case Action.CREATE_PERSON:
                self.relatives.append(write.record)
            case Action.ADD_DOCUMENT:
                self.documents[write.person].append(write.record)
            case Action.CREATE_TEMPLATE:
                self.templates.append(write.record)
            case Action.ARCHIVE_PERSON if write.record in self.relatives:
                self.relatives.remove(write.record)
            case Action.ARCHIVE_DOCUMENT if write.record in self.documents[write.person]:
                self.documents[write.person].remove(write.record)


class Planner:
    """Makes one write with its request. A plan that the account has no records for gives None."""

    def __init__(self, account, mark, random):
        self._account = account
        self._mark = mark
        self._random = random
        self._relative = self._any(account.relatives)
        self._person = self._any([account.self_id, *account.relatives])
        self._document = self._any(account.documents[self._person])
        self._template = self._any(account.templates)
        self._documents = f"{PERSONS}/{self._person}/documents"

    def plan(self):
        weights = {
            self._create_person: 10,
            self._rename_person: 20,
            self._archive_person: 3,
            self._add_document: 16,
            self._retitle_document: 20,
            self._archive_document: 6,
            self._create_template: 7,
            self._rename_template: 8,
            self._snapshot: 10,
            self._create_second_self: 2,
            self._rename_stale_person: 3,
            self._rename_unknown_person: 1,
            self._replace_with_impossible_document: 5,
        }
        while True:  # a second Self can always be asked for
            (plan,) = self._random.choices(list(weights), list(weights.values()))
            if planned := plan():
                self._account.planned[planned[0].action] += 1
                return planned

    def last(self):
        """What any account must take: `MAX_CREATIONS` leaves room for it."""
        person, path = self._account.self_id, f"{PERSONS}/{self._account.self_id}/documents"
        body = custom_document(self._mark)
        return self._request(Action.ADD_DOCUMENT, "POST", path, body, person=person, is_last=True)

    def _create_person(self):
        body = {"relation": "Child", "lastName": self._mark, "birthDate": BIRTH_DATE}
        if self._has_room(Action.CREATE_PERSON):
            return self._request(Action.CREATE_PERSON, "POST", PERSONS, body)
        return None

    def _rename_person(self):
        return self._relative and self._rename(self._relative, fair_refusals=ARCHIVED)

    def _archive_person(self):
        path = f"{PERSONS}/{self._relative}/archive"
        return self._relative and self._request(
            Action.ARCHIVE_PERSON, "POST", path, target=self._relative, fair_refusals=IN_USE
        )

    def _add_document(self):
        if self._has_room(Action.ADD_DOCUMENT):
            return self._add(custom_document(self._mark), fair_refusals=ARCHIVED)
        return None

    def _retitle_document(self):
        body = {"fields": {"title": self._mark}}
        return self._on_document(Action.UPDATE_DOCUMENT, "PATCH", "", body, ARCHIVED)

    def _archive_document(self):
        return self._on_document(Action.ARCHIVE_DOCUMENT, "POST", "/archive", None, IN_USE)

    def _create_template(self):
        documents = [self._document] if self._document else []
        body = {"name": self._mark, "personId": self._person, "documentIds": documents}
        if self._has_room(Action.CREATE_TEMPLATE):
            action = Action.CREATE_TEMPLATE
            return self._request(action, "POST", TEMPLATES, body, fair_refusals=INVALID)
        return None

    def _rename_template(self):
        path, body = f"{TEMPLATES}/{self._template}", {"name": self._mark}
        return self._template and self._request(
            Action.UPDATE_TEMPLATE, "PATCH", path, body, target=self._template
        )

    def _snapshot(self):
        path = f"{INTERNAL}/requisite-templates/{self._template}/snapshots"
        body = {"ownerUserId": self._account.id}
        return self._template and self._request(
            Action.SNAPSHOT, "POST", path, body, target=self._template
        )

    # These must be refused.

    def _create_second_self(self):
        body = {"relation": "Self", "lastName": self._mark}
        refused = _refused("PROFILE_SELF_EXISTS")
        return self._request(Action.CREATE_PERSON, "POST", PERSONS, body, **refused)

    def _rename_stale_person(self):
        refused = _refused("PROFILE_VERSION_CONFLICT")
        return self._relative and self._rename(self._relative, {"If-Match": '"0"'}, **refused)

    def _rename_unknown_person(self):
        return self._rename(str(uuid4()), **_refused("PROFILE_RECORD_NOT_FOUND"))

    def _replace_with_impossible_document(self):
        """Issued before birth. The old document is archived first, so this needs a rollback."""
        fields = {"title": self._mark, "issuedAt": "1980-01-01"}
        body = {"type": "Custom", "fields": fields, "replacesDocumentId": self._document}
        if self._document and self._person != self._account.self_id:
            return self._add(body, **_refused(*INVALID, *ARCHIVED))
        return None

    def _rename(self, person, headers=None, **facts):
        path, body = f"{PERSONS}/{person}", {"lastName": self._mark}
        action = Action.UPDATE_PERSON
        return self._request(action, "PATCH", path, body, headers, target=person, **facts)

    def _add(self, body, **facts):
        action = Action.ADD_DOCUMENT
        return self._request(action, "POST", self._documents, body, person=self._person, **facts)

    def _on_document(self, action, method, suffix, body, refusals):
        path = f"{self._documents}/{self._document}{suffix}"
        facts = {"target": self._document, "person": self._person, "fair_refusals": refusals}
        return self._document and self._request(action, method, path, body, **facts)

    def _request(self, action, method, path, body=None, headers=None, **facts):
        headers = {"Idempotency-Key": self._mark, **(headers or {})}
        if action.is_command and self._random.random() < 0.15:
            headers["Prefer"] = "respond-async"
        write = Write(self._mark, self._account.id, action, **facts)
        return write, Request(method, path, body, headers)

    def _has_room(self, action):
        return self._account.planned[action] < MAX_CREATIONS

    def _any(self, choices):
        return self._random.choice(choices) if choices else None


def _refused(*codes):
    return {"must_be_refused": True, "fair_refusals": frozenset(codes)}
