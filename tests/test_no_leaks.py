"""Marked values go in, things go wrong, and no mark is found in a store, a log or a queue."""

import base64
import json
import subprocess
from contextlib import contextmanager

import pytest

from contracts.events import topics
from manage.local.identity import user_upserted
from tests.support.clients import succeeded
from tests.support.marks import found_in, monitored
from tests.support.problems import invalid_fields, refused
from tests.support.stack import clean_environment
from tests.support.waiting import eventually
from tests.support.wire import ask, connect
from tests.support.world import attach, submit

NAME = "Меченосцева"
LATIN_NAME = "Markington"
BORN = "1987-06-23"
EMAIL = "marked.mailbox@example.com"
PHONE = "9017364528"
TEXT = "Меченый переулок"
SERIES, NUMBER = "4517", "938264"
ISSUED, EXPIRES = "2013-11-27", "2032-09-21"
INN = "770098765448"
# Six digits alone would turn up by chance in timestamps and ciphertexts.
MARKS = {NAME, LATIN_NAME, BORN, EMAIL, PHONE, TEXT, ISSUED, EXPIRES, INN}
MARKS |= {SERIES + NUMBER, f'"number":"{NUMBER}"', NAME.lower(), TEXT.lower()}

PERSON = {"relation": "Spouse", "lastName": NAME, "firstName": LATIN_NAME, "birthDate": BORN}
PASSPORT = {"number": SERIES + NUMBER, "issuedAt": ISSUED, "issuedBy": TEXT}
IDENTITY = {"LastName": NAME, "FirstName": LATIN_NAME, "Email": EMAIL, "Phone": f"+7{PHONE}"}


def do_the_job(stack, user):
    """Returns what the CRM got."""
    me = user.self_id
    succeeded(user.patch(f"/persons/{me}", {"birthDate": BORN}))
    passport = user.add_passport(me, series=SERIES, **PASSPORT)
    assert passport["expiresAt"] == EXPIRES
    inn = user.add_document(me, "Inn", number=INN)
    user.add_document(me, "Custom", title=TEXT, number=PHONE, extra={NAME: LATIN_NAME})
    attach(user, f"/persons/{me}/documents/{passport['id']}", fileName=f"{NAME}.pdf")
    contacts = {"email": EMAIL, "phone": f"8{PHONE}", "address": TEXT}
    template = user.add_template(me, [passport["id"], inn["id"]], name=TEXT, contacts=contacts)
    parked = {"Prefer": "respond-async", "Idempotency-Key": EMAIL}
    assert user.post("/persons", PERSON, headers=parked).status_code == 202

    reviewer, request = stack.staff("reviewer"), submit(user, passport["id"])
    path = f"/verification-requests/{request}"
    succeeded(reviewer.post(f"{path}/take"))
    succeeded(reviewer.get(f"{path}/snapshot"))
    succeeded(reviewer.post(f"{path}/reject", {"rejectionCode": "Other", "comment": TEXT}))
    succeeded(stack.staff("care").get(f"/users/{user.id}"))
    serve_a_subject(stack.staff("admin"), user)
    return stack.crm().snapshot(user.id, template["id"], headers={"Idempotency-Key": INN})


def serve_a_subject(admin, user):
    sought = {"type": "PassportRu", "fields": {"number": SERIES + NUMBER}}
    assert succeeded(admin.post("/document-lookups", sought))["items"]
    assert admin.post(f"/users/{user.id}/exports").ok
    erasure = {"personId": user.add_person()["id"], "reason": TEXT}
    succeeded(admin.post(f"/users/{user.id}/erasures", erasure, headers={"Idempotency-Key": EMAIL}))


def be_refused(user):
    """Returns the refusals."""
    documents = f"/persons/{user.self_id}/documents"
    invalid = [
        user.post("/persons", PERSON | {"lastName": NAME + INN, "relation": NAME, TEXT: EMAIL}),
        user.post(documents, {"type": NAME, "fields": {NAME: INN}}),
        user.post(documents, {"type": "Snils", "fields": {"number": INN, LATIN_NAME: BORN}}),
        user.get("/persons", params={"includeArchived": NAME, EMAIL: INN}),
    ]
    assert all(map(invalid_fields, invalid))
    others = [
        user.post("/persons", PERSON | {"relation": "Self"}),
        user.post(documents, {"type": "Inn", "fields": {"number": INN}}),
        user.post("/requisite-templates", {"name": TEXT, "personId": user.self_id}),
        user.post("/persons", data=json.dumps(PERSON)[:-1]),
        user.get(f"/persons/{NAME}"),
        user.get(f"/{LATIN_NAME}", headers={"traceparent": INN}),
    ]
    assert [each.status_code for each in others] == [409, 409, 409, 400, 404, 404]
    return b"".join(each.content for each in invalid + others)


def send_malformed_http(stack, user):
    """Returns the answers."""
    answers = b""
    for request in (
        f"GET /health/live HTTP/1.1\r\nAuthorization: Bearer {user.token}\x00\r\n\r\n",
        f"GET /{LATIN_NAME} {INN} HTTP/1.1\r\n\r\n",
    ):
        with connect(stack.url) as connection:
            refused(answer := ask(connection, request.encode()), 400, "BAD_REQUEST")
        answers += answer.content
    return answers


def send_malformed_events(stack):
    cut_off = user_upserted(stack.user().id, **IDENTITY)
    stack.publish_raw(EMAIL, json.dumps(cut_off).encode()[:-3])
    stack.publish(user_upserted(stack.user().id, NAME, **IDENTITY))
    eventually(lambda: stack.sql("SELECT count(*) FROM dead_letter") == [(2,)])
    stack.new_investor(UserType=EMAIL, Status=NAME, ContactsManagedBy=TEXT, **{EMAIL: INN})
    stack.new_investor(UserType=LATIN_NAME, Status=LATIN_NAME, ContactsManagedBy=LATIN_NAME)


@contextmanager
def changed(stack, statement, undo):
    stack.sql(statement)
    yield
    stack.sql(undo)


def crash_the_actors(stack, user):
    """PostgreSQL tells the failing row, to the actor and to its own log."""
    for breakage in (
        (
            "ALTER TABLE person ADD CONSTRAINT broken CHECK (false) NOT VALID",
            "ALTER TABLE person DROP CONSTRAINT broken",
        ),
        (
            "ALTER TABLE outbox ALTER error SET DEFAULT 1 / 0",
            "ALTER TABLE outbox ALTER error DROP DEFAULT",
        ),
    ):
        with changed(stack, *breakage):
            response = user.post("/persons", PERSON)
            assert response.status_code == 202
            address = response.headers["Location"]
            eventually(lambda at=address: user.at("").get(at).json()["status"] == "Failed")
    stack.sql("UPDATE person SET details = substr(details, 2) WHERE owner_id = %s", user.id)
    refused(user.get("/persons"), 500, "RECORD_UNREADABLE")


def dump(stack):
    command = [stack.postgres.binaries / "pg_dump", stack.postgres.url(stack.database)]
    return subprocess.check_output(command, env=clean_environment(), timeout=60)


def at_rest(stack):
    records = [record for topic in topics() for record in stack.read(topic)]
    names = [str(path.relative_to(stack.storage)) for path in stack.storage.rglob("*")]
    return {
        "database": dump(stack),
        "postgres log": stack.postgres.log.read_bytes(),
        "redis log": stack.redis.log.read_bytes(),
        "topics": b"".join(each.value + f"{each.key}{each.headers}".encode() for each in records),
        "file names": " ".join(names).encode(),
        "logs": stack.logs().encode(),
    }


@pytest.mark.live
def test_no_planted_mark_is_found_anywhere(live_stack):
    stack = live_stack(private_postgres=True)
    # An operator may turn this on, and the server's log then holds all that we write.
    stack.sql("ALTER SYSTEM SET log_statement = 'mod'")
    stack.sql("SELECT pg_reload_conf()")
    with monitored(stack.redis) as traffic:
        user = stack.new_investor(**IDENTITY)
        given = do_the_job(stack, user)
        refusals = be_refused(user)
        refusals += send_malformed_http(stack, user)
        send_malformed_events(stack)
        eventually(lambda: not stack.sql("SELECT 1 FROM outbox WHERE published_at IS NULL"))
        crash_the_actors(stack, user)
    stack.stop(*stack.processes)
    places = at_rest(stack) | {"redis": bytes(traffic), "refusals": refusals}

    marks = MARKS | {user.token.rpartition(".")[2]}
    leaks = {place: found_in(content, marks) for place, content in places.items()}
    assert leaks == {place: set() for place in places}

    # The marks did go in, and each place did see the work.
    assert found_in(given.content, MARKS) >= MARKS - {SERIES + NUMBER, NAME.lower(), TEXT.lower()}
    for place in "database", "postgres log", "topics", "redis":
        assert found_in(places[place], {user.id}), place
    assert b"createPerson" in places["redis"]
    assert b"Failing row contains" in places["postgres log"]
    for sign in b"CheckViolation", b"DivisionByZero":
        assert sign in places["logs"]


@pytest.mark.live
def test_the_search_finds_a_mark_that_is_there(live_stack):
    stack = live_stack([])
    with monitored(stack.redis) as traffic, stack.redis.connect() as client:
        client.publish("leak", NAME)
        client.publish("leak", json.dumps(TEXT))
    stack.sql("CREATE TABLE leak AS SELECT %s AS bytes, %s::text", NAME.encode(), TEXT)

    assert found_in(bytes(traffic), MARKS) == {NAME, TEXT}
    assert found_in(dump(stack), MARKS) == {NAME, TEXT}


@pytest.mark.parametrize("encode", [bytes, base64.b16encode, base64.b64encode])
@pytest.mark.parametrize("escaped", [False, True])
def test_the_search_finds_every_mark_in_every_form_at_every_offset(encode, escaped):
    for mark in MARKS:
        written = json.dumps(mark)[1:-1] if escaped else mark
        for lead in "", "a", "ab":
            assert mark in found_in(encode(f"{lead}{written}.".encode()), MARKS)
