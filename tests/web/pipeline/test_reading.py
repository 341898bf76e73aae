"""Bodies and headers at and past their limits."""

import gzip
import json
from uuid import uuid4

import pytest

from tests.support.clients import succeeded
from tests.support.problems import invalid_fields, refused
from tests.support.wire import answer_of, connect, creation

LIMIT = 64 * 1024
CHILD = '{"relation": "Child", "firstName": "Проба"}'.encode()
PACKED = gzip.compress(CHILD)


@pytest.fixture(scope="module")
def investor(stack):
    return stack.new_investor()


def padded(characters):
    return CHILD.decode().ljust(characters).encode()


def send(user, body, **headers):
    return user.post("/persons", data=body, headers={"Content-Type": "application/json"} | headers)


@pytest.mark.parametrize("framed", [bytes, lambda body: iter([body])], ids=["sized", "chunked"])
def test_a_body_may_take_65536_characters_and_no_more(investor, framed):
    succeeded(send(investor, framed(padded(LIMIT))))
    for length in LIMIT + 1, 6 * LIMIT + 1:
        refused(send(investor, framed(padded(length))), 413, "BODY_TOO_LARGE")


def test_an_escaped_letter_counts_as_one_and_an_escaped_backslash_hides_nothing(investor):
    escaped = json.dumps(json.loads(CHILD))
    extra = len(escaped) - len(CHILD.decode())

    succeeded(send(investor, escaped.ljust(LIMIT + extra)))
    for body in escaped.ljust(LIMIT + extra + 1), json.dumps({"firstName": r"\u" * (LIMIT // 2)}):
        refused(send(investor, body), 413, "BODY_TOO_LARGE")
    refused(send(investor, " " * LIMIT + r"\u" * 1000), 413, "BODY_TOO_LARGE")


@pytest.mark.parametrize("letter", ["ж", "語", "𠮷"])
@pytest.mark.parametrize("is_escaped", [True, False])
def test_the_largest_document_is_taken_however_it_is_written(stack, letter, is_escaped):
    user = stack.new_investor()
    extra = {f"{number:02}".ljust(100, letter): letter * 1000 for number in range(20)}
    fields = {"title": letter * 200, "number": "Ж" * 100, "issuedBy": "ж" * 300, "extra": extra}
    body = json.dumps({"type": "Custom", "fields": fields}, ensure_ascii=is_escaped).encode()

    document = succeeded(user.post(f"/persons/{user.self_id}/documents", data=body))

    template = user.add_template(document_ids=[document["id"]])
    (stored,) = succeeded(stack.crm().snapshot(user.id, template["id"]))["documents"]
    assert fields.items() <= stored["fields"].items()


@pytest.mark.parametrize(("opening", "closing"), [(b"[", b"]"), (b'{"a":', b"}")])
def test_a_body_may_nest_16_deep_and_no_more(investor, opening, closing):
    def nested(depth):
        return b'{"lastName":' + opening * (depth - 1) + b"1" + closing * (depth - 1) + b"}"

    assert "lastName" in invalid_fields(send(investor, nested(16)))
    for depth in 17, 10_000:
        refused(send(investor, nested(depth)), 400, "BAD_REQUEST")


def test_a_byte_order_mark_is_ordinary(investor):
    assert succeeded(send(investor, b"\xef\xbb\xbf" + CHILD))["firstName"] == "Проба"


@pytest.mark.parametrize(
    "body",
    [
        b"",
        CHILD[:-1],
        CHILD + CHILD,
        b"relation=Child",
        b'{"firstName": NaN}',
        b'{"firstName": "a\x00b"}',
        CHILD.decode().encode("cp1251"),
        CHILD.decode().encode("utf-16"),
    ],
)
def test_what_is_not_json_in_utf8_is_a_bad_request(investor, body):
    refused(send(investor, body), 400, "BAD_REQUEST")


def send_encoded(user, body, encoding="gzip"):
    return send(user, body, **{"Content-Encoding": encoding})


def test_a_gzipped_body_is_taken_up_to_the_same_limit(investor):
    assert succeeded(send_encoded(investor, gzip.compress(padded(LIMIT))))["firstName"] == "Проба"
    refused(send_encoded(investor, gzip.compress(padded(LIMIT + 1))), 413, "BODY_TOO_LARGE")


def test_unpacking_stops_at_the_limit(investor):
    damaged_at_its_end = gzip.compress(padded(7 * LIMIT))[:-8] + bytes(8)
    refused(send_encoded(investor, damaged_at_its_end), 413, "BODY_TOO_LARGE")


@pytest.mark.parametrize("body", [CHILD, PACKED[:-1], PACKED * 2], ids=["plain", "cut", "twice"])
def test_a_body_that_is_not_the_gzip_it_claims_to_be_is_told_so(investor, body):
    assert "gzip" in refused(send_encoded(investor, body), 400, "BAD_REQUEST")["title"]


@pytest.mark.parametrize("encoding", ["br", "deflate", "zstd", "gzip, gzip", "identity", ""])
def test_another_encoding_or_an_undeclared_one_is_refused_as_such(investor, encoding):
    refused(send_encoded(investor, PACKED, encoding), 415, "UNSUPPORTED_ENCODING")


def test_a_stalled_body_times_out_and_can_be_repeated(investor, monkeypatch):
    with monkeypatch.context() as patch, connect(investor.url) as connection:
        patch.setattr("web.pipeline.body.BODY_SECONDS", 0.05)
        connection.sendall(creation(investor, CHILD, key="stalled")[:-1])
        response = answer_of(connection)

    refused(response, 408, "BODY_TIMED_OUT")
    assert response.headers["Connection"] == "close"
    succeeded(send(investor, CHILD, **{"Idempotency-Key": "stalled"}))


@pytest.mark.parametrize("body", [b"null", b"[]", b"7", b'"text"', b"[" + CHILD + b"]"])
def test_a_body_that_is_no_object_is_a_bad_value(investor, body):
    assert invalid_fields(send(investor, body))


@pytest.mark.parametrize(
    "value",
    [r'"a\u0000b"', r'"a\ud800b"', r'"\udfff"', "1e999", "9" * 400, "9" * 5000, "true", "[[]]"],
    ids=lambda value: f"{value[:10]}-{len(value)}",
)
def test_an_awkward_value_is_a_bad_value_wherever_it_is_put(investor, value):
    documents = f"/persons/{investor.self_id}/documents"
    document = investor.add_document(investor.self_id, "Custom", title="Справка")
    existing = f"{documents}/{document['id']}"
    template = {"name": "Первый", "personId": investor.self_id}

    for method, path, body in (
        ("PATCH", "/me/settings", {"timezone": "?"}),
        ("POST", "/persons", {"relation": "Child", "firstName": "?"}),
        ("POST", "/persons", {"relation": "?", "firstName": "Проба", "birthDate": "?"}),
        ("POST", documents, {"type": "?", "fields": {}}),
        ("POST", documents, {"type": "Custom", "fields": "?"}),
        ("POST", documents, {"type": "Custom", "fields": {"title": "Я", "extra": {"a": "?"}}}),
        ("PATCH", existing, {"fields": {"title": "?"}}),
        ("PATCH", existing, {"fields": {"extra": {"a": "?"}}}),
        ("POST", "/requisite-templates", template | {"documentIds": ["?"]}),
        ("POST", "/requisite-templates", template | {"contacts": {"address": "?"}}),
    ):
        text = json.dumps(body).replace('"?"', value)
        assert invalid_fields(investor.request(method, path, data=text)), body
    succeeded(investor.post(f"{existing}/archive"))


@pytest.mark.parametrize("key", ["Образцов", "a\x00b", "a\ud800b"], ids=ascii)
def test_an_unknown_key_is_refused_without_being_repeated(investor, key):
    document = investor.add_document(investor.self_id, "Custom", title="Справка")
    existing = f"/persons/{investor.self_id}/documents/{document['id']}"

    for body in {key: "a"}, {"fields": {key: "a"}}, {"fields": {"extra": {key: 1}}}:
        named = invalid_fields(investor.patch(existing, body))
        assert named <= {"body", "fields", "fields.extra"}


def test_an_idempotency_key_is_short_printable_text(investor):
    succeeded(send(investor, CHILD, **{"Idempotency-Key": "k" * 255}))
    for key in "k" * 256, "ключ".encode():
        response = send(investor, CHILD, **{"Idempotency-Key": key})
        assert invalid_fields(response) == {"Idempotency-Key"}


def test_a_query_string_is_checked_and_its_strangers_are_ignored(investor):
    assert invalid_fields(investor.get("/persons?includeArchived=maybe")) == {"includeArchived"}
    succeeded(investor.get("/persons?_=1700000000"))


def test_unknown_addresses_and_methods_are_problems_too(investor):
    refused(investor.get("/nothing"), 404, "ROUTE_NOT_FOUND")

    response = investor.delete("/persons")
    refused(response, 405, "METHOD_NOT_ALLOWED")
    assert {"GET", "POST"} <= set(response.headers["Allow"].split(","))
    assert response.headers["Cache-Control"] == "no-store"


def test_a_problem_carries_the_callers_trace_or_a_new_one(investor):
    trace = uuid4().hex
    response = send(investor, b"", traceparent=f"00-{trace}-00f067aa0ba902b7-01")
    assert response.json()["traceId"] == trace

    assert len(send(investor, b"", traceparent="00-broken").json()["traceId"]) == 32
