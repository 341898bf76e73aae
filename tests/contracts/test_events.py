"""What really reaches Kafka, held to the schemas in docs/events/."""

import json
import re
from datetime import timedelta

import pytest
from jsonschema import Draft202012Validator

from contracts.events import Event, topics
from contracts.kit.clock import today
from contracts.person import Relation
from contracts.verification import RejectionCode
from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.guide import DOCS
from tests.support.subjects import erase

PAGE = (DOCS / "events.md").read_text(encoding="utf-8")
SCHEMAS = {
    schema["title"]: schema
    for schema in (json.loads(path.read_bytes()) for path in (DOCS / "events").glob("*.json"))
}
EVENTS = {event.TYPE: event for event in Event.__subclasses__()}


def validator(kind):
    return Draft202012Validator(SCHEMAS[kind], format_checker=Draft202012Validator.FORMAT_CHECKER)


@pytest.fixture(scope="module")
def published(stack):
    """The records of accounts that between them cause every event, status and stage, by type."""
    reviewer = stack.staff("reviewer")
    users = outdated, rejected, revoked = [stack.new_investor() for _ in range(3)]
    application = kyc.approved(kyc.submitted(outdated), reviewer)
    succeeded(outdated.post(f"{application.person_path}/archive"))
    kyc.rejected(kyc.submitted(rejected), reviewer, comment="Blurred")
    succeeded(revoked.post(f"{kyc.submitted(revoked).path}/revoke"))
    for days in (45, 7, -30):
        expiry = str(today() + timedelta(days))
        revoked.add_document(revoked.self_id, "Custom", title="Licence", expiresAt=expiry)
    stack.run("remind")
    erase(stack, revoked.id, "--person", revoked.self_id)
    erase(stack, revoked.id)

    records = {kind: [] for kind in EVENTS}
    for topic in topics():
        for record in stack.read(topic):
            if record.payload["OwnerUserId"] in [user.id for user in users]:
                records[record.event["Type"]].append((topic, record))
    return records


def test_there_is_one_valid_schema_for_each_event():
    assert SCHEMAS.keys() == EVENTS.keys()
    for schema in SCHEMAS.values():
        Draft202012Validator.check_schema(schema)


@pytest.mark.parametrize("kind", EVENTS)
def test_published_events_match_their_schema_and_their_row_in_the_docs(published, kind):
    (row,) = [line for line in PAGE.splitlines() if line.startswith(f"| [`{kind}`]")]
    _, documented_topic, key, *fields = re.findall(r"`(.+?)`", row)

    assert published[kind]
    for topic, record in published[kind]:
        validator(kind).validate(record.event)
        assert (topic, record.key) == (documented_topic, record.payload[key])
        assert list(record.payload) == fields
        assert record.event["AggregateId"] == record.payload["Id"]
        assert re.fullmatch(rb"00-\w{32}-\w{16}-\w\w", record.headers["traceparent"])


@pytest.mark.parametrize("kind", EVENTS)
def test_a_schema_refuses_an_added_a_missing_or_a_mistyped_field(published, kind):
    event = published[kind][0][1].event

    def spoiled(fields):
        yield fields | {"LastName": "Образцов"}
        for name in fields:
            yield fields | {name: "Образцов"}
            yield {other: value for other, value in fields.items() if other != name}

    payloads = [event | {"Payload": payload} for payload in spoiled(event["Payload"])]
    assert not any(map(validator(kind).is_valid, [*spoiled(event), *payloads]))


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("person-upserted", "Status"),
        ("verification-completed", "Status"),
        ("document-expiring", "Stage"),
    ],
)
def test_every_documented_status_and_stage_is_published(published, name, field):
    kind = f"pin.profile.{name}"
    documented = SCHEMAS[kind]["properties"]["Payload"]["properties"][field]["enum"]

    assert {record.payload[field] for _, record in published[kind]} == set(documented)


@pytest.mark.parametrize(
    ("name", "field", "members"),
    [
        ("person-upserted", "Relation", [*Relation]),
        ("verification-completed", "RejectionCode", [*RejectionCode, None]),
    ],
)
def test_the_other_enums_are_those_of_the_api(name, field, members):
    payload = SCHEMAS[f"pin.profile.{name}"]["properties"]["Payload"]

    assert payload["properties"][field]["enum"] == members


def test_the_example_in_the_docs_is_a_valid_event():
    (example,) = map(json.loads, re.findall(r"```json\n(.+?)```", PAGE, re.DOTALL))

    validator(example["Type"]).validate(example)
