import json
from uuid import UUID

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from contracts.identity import MalformedEvent, UserBlocked, parse_event, subject_of
from manage.local.identity import user_blocked, user_upserted

USER = UUID("0a1b2c3d-0000-4000-8000-00000000000f")
EVENT = user_upserted(USER, 7) | {"MessageId": "m-1", "CreatedAt": "2026-12-31T10:00:00Z"}
REASONS = {"NotJson", "NotAnObject", "NoType", "BadFields"}

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
any_text = st.text(st.characters() | st.sampled_from("\ud800\x00"), max_size=12)
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | any_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(any_text, inner, max_size=3),
    max_leaves=5,
)


def encoded(event):
    return json.dumps(event).encode()


def with_payload(event, **fields):
    return event | {"Payload": event["Payload"] | fields}


def assert_storable_or_malformed(raw):
    reason = "NotJson"
    try:
        msgspec.json.encode(parse_event(raw))
    except MalformedEvent as malformed:
        reason = str(malformed)
    assert reason in REASONS


def test_an_ordinary_event_is_read_with_no_surprise():
    message = parse_event(encoded(EVENT))

    assert (message.message_id, message.surprises) == ("m-1", [])
    assert (message.event.id, message.event.version) == (USER, 7)
    assert (message.event.last_name, message.event.status) == ("Образцов", "Active")
    assert "Образцов" not in repr([message, message.event])


@pytest.mark.parametrize(
    ("raw", "reason"),
    [
        (b"", "NotJson"),
        (b"\xff\xfe", "NotJson"),
        (b"[" * 100_000, "NotJson"),
        (b"[]", "NotAnObject"),
        (b"{}", "NoType"),
        (encoded(EVENT | {"Payload": None}), "NotAnObject"),
        (encoded(EVENT | {"MessageId": None}), "BadFields"),
        (encoded(EVENT | {"MessageId": "m\x00"}), "BadFields"),
        (encoded(with_payload(EVENT, Id="nobody")), "BadFields"),
        (encoded(with_payload(EVENT, LastName="\ud800")), "BadFields"),
        *[(encoded(with_payload(EVENT, Version=v)), "BadFields") for v in (-1, 1.5, True, 2**63)],
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_event_gives_a_reason_and_no_content(raw, reason):
    with pytest.raises(MalformedEvent, match=f"^{reason}$"):
        parse_event(raw)


@seeded
@given(st.binary())
def test_arbitrary_bytes_never_crash_the_parser(raw):
    assert_storable_or_malformed(raw)


@seeded
@given(st.sampled_from([*EVENT, *EVENT["Payload"]]), any_json)
def test_any_value_in_any_field_is_storable_or_malformed(name, value):
    assert_storable_or_malformed(encoded(EVENT | {name: value}))
    assert_storable_or_malformed(encoded(with_payload(EVENT, **{name: value})))


@seeded
@given(any_json)
def test_nothing_in_an_unknown_field_stops_a_block(value):
    message = parse_event(encoded(with_payload(user_blocked(USER, 3), Reason=value)))

    assert (message.event, message.surprises) == (UserBlocked(USER, 3), ["unknown fields"])


@seeded
@given(any_json)
def test_an_odd_status_is_kept_only_as_a_plain_word_and_is_never_active(value):
    message = parse_event(encoded(with_payload(EVENT, Status=value)))

    assert message.event.status != "Active"
    assert message.event.status.isascii()
    assert message.event.status.isidentifier()
    assert message.surprises == ["unknown status"]


@seeded
@given(st.sampled_from([str, str.lower, str.upper]), st.booleans(), st.text())
def test_key_case_and_a_byte_order_mark_change_nothing(spell, has_mark, name):
    event = with_payload(EVENT, LastName=name)
    payload = {spell(key): value for key, value in event["Payload"].items()}
    respelled = {spell(key): value for key, value in (event | {"Payload": payload}).items()}
    raw = json.dumps(respelled, ensure_ascii=False).encode("utf-8-sig" if has_mark else "utf-8")

    assert parse_event(raw) == parse_event(encoded(event))
    assert parse_event(raw).event.last_name == name


def test_a_cut_off_event_that_holds_personal_data_still_tells_whose_it_is():
    raw = encoded(EVENT)

    for length in range(raw.index(b"LastName"), len(raw)):
        with pytest.raises(MalformedEvent):
            parse_event(raw[:length])
        assert subject_of(None, raw[:length]) == USER


@pytest.mark.parametrize("key", [str(USER), str(USER).upper(), USER.hex, f'"{USER}"'])
def test_the_key_tells_whose_a_record_is(key):
    assert subject_of(key.encode(), b"\xff") == USER
