"""What must be true of an account at any moment, judged from a plain copy of its rows."""

import json
from dataclasses import dataclass

from msgspec import to_builtins

from models.messaging.outbox import Outbox
from models.verification import Verification

UNDER_REVIEW = ("Submitted", "InReview")
PROFILE_STATUS = {
    "Submitted": "Pending",
    "InReview": "Pending",
    "Approved": "Verified",
    "Rejected": "Rejected",
    "Revoked": "NotVerified",
    "Outdated": "Outdated",
}
PERSONAL = ("id", "lastName", "firstName", "middleName", "birthDate", "citizenshipIsoCode2")


def active(records):
    return [record for record in records if record["status"] == "Active"]


@dataclass(frozen=True)
class State:
    """Records are as clients get them, oldest first. Documents add `personId` and `fields`."""

    status: str
    persons: list
    documents: list
    templates: list
    requests: list
    events: list
    frozen: dict  # each submitted request's evidence, in the shape that `data_of` gives

    @property
    def oneself(self):
        return next((each for each in active(self.persons) if each["relation"] == "Self"), None)

    @property
    def request(self):
        return self.requests[-1] if self.requests else {"status": None, "documentIds": []}

    def documents_in(self, request):
        return [each for each in self.documents if each["id"] in request["documentIds"]]

    def documents_of(self, person):
        return [each for each in active(self.documents) if each["personId"] == person["id"]]

    def data_of(self, document_ids):
        """Self, and those of these documents that it still holds."""
        if self.oneself is None:
            return None
        held = [each for each in self.documents_of(self.oneself) if each["id"] in document_ids]
        return _comparable(self.oneself, held)

    def events_of(self, record):
        return [event for event in self.events if event["Id"] == record["id"]]


def read_state(account):
    requests = Verification.select().where(Verification.owner_id == account.id)
    requests = list(requests.order_by(Verification.created_at))
    keys = [account.id, *(person.id for person in account.persons.all)]
    events = Outbox.select(Outbox.body).where(Outbox.key.in_(keys)).order_by(Outbox.id)
    return State(
        status=account.profile.verification_status.value,
        persons=to_builtins([person.view() for person in account.persons.all]),
        documents=[
            to_builtins(account.document_view(document))
            | {"personId": str(person.id), "fields": to_builtins(document.decrypted.values)}
            for person in account.persons.all
            for document in person.documents
        ],
        templates=to_builtins(
            [account.requisites.view(template) for template in account.requisites.all]
        ),
        requests=to_builtins([account.kyc.get(request.id).view() for request in requests]),
        events=[json.loads(row.body)["Payload"] for row in events],
        frozen={str(request.id): _frozen(request) for request in requests if request.submitted_at},
    )


def _frozen(request):
    documents = [each.details.disclosed(each.id, None) for each in request.evidence.documents]
    return _comparable(to_builtins(request.evidence.disclosed_person()), to_builtins(documents))


def _comparable(person, documents):
    values = {each["id"]: (each["type"], each["fields"]) for each in documents}
    return {name: person[name] for name in PERSONAL}, values


def check_persons(state):
    assert [each["relation"] for each in active(state.persons)].count("Self") <= 1
    held = [each for person in active(state.persons) for each in state.documents_of(person)]
    assert len({(each["type"], each["fields"]["number"]) for each in held}) == len(held)
    for person in state.persons:
        assert person["documentsCount"] == len(state.documents_of(person))
        events = state.events_of(person)
        assert [event["Version"] for event in events] == list(range(1, person["version"] + 1))
        assert events[-1]["Status"] == person["status"]
        assert events[-1]["DocumentsCount"] == person["documentsCount"]


def check_templates(state):
    templates = active(state.templates)
    persons = {person["id"]: person for person in active(state.persons)}
    assert len({each["name"].casefold() for each in templates}) == len(templates)
    assert sum(each["isDefault"] for each in state.templates) == min(len(templates), 1)
    assert any(each["isDefault"] for each in templates) == bool(templates)
    for template in templates:
        usable = {each["id"] for each in state.documents_of(persons[template["personId"]])}
        assert usable >= set(template["documentIds"])


def check_requests(state):
    statuses = [each["status"] for each in state.requests]
    assert set(statuses[:-1]) <= {"Approved", "Rejected", "Revoked", "Outdated"}
    assert statuses.count("Approved") <= 1
    assert state.status == _status_by_events(state)
    if state.request["status"] == "Draft":
        usable = (
            {each["id"] for each in state.documents_of(state.oneself)} if state.oneself else set()
        )
        assert usable >= set(state.request["documentIds"])
    for request in state.requests:
        _check_events(request, state.events_of(request))


def _check_events(request, events):
    told, status = [event.get("Status", "Submitted") for event in events], request["status"]
    if not request["submittedAt"]:
        assert told == []
    elif status in UNDER_REVIEW:
        assert told == ["Submitted"]
    else:
        assert told == ["Submitted", status] or told == ["Submitted", "Approved", "Outdated"]
        assert (told[-1], events[-1]["Version"]) == (status, request["version"])
    versions = [event["Version"] for event in events]
    assert versions == sorted(set(versions))


def _status_by_events(state):
    """What a consumer of the events would hold."""
    last, ended = {}, "NotVerified"
    for event in state.events:
        if "Relation" not in event:
            status = event.get("Status", "Submitted")
            was_approved = last.get(event["Id"]) == "Approved"
            if status == "Rejected" or (
                status == "Outdated" and (was_approved or ended != "Rejected")
            ):
                ended = status
            last[event["Id"]] = status
    if "Approved" in last.values():
        return "Verified"
    return "Pending" if "Submitted" in last.values() else ended


def check_badge(state):
    for request in state.requests:
        if request["status"] in (*UNDER_REVIEW, "Approved"):
            assert state.data_of(request["documentIds"]) == state.frozen[request["id"]]
        if request["status"] == "Approved":
            assert has_valid_passport(state.documents_in(request))


def has_valid_passport(documents):
    return any(each["type"] == "PassportRu" and not each["isExpired"] for each in documents)
