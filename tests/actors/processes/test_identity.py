"""What identity's events do to a profile, in whatever order they come."""

import json
from contextlib import closing
from datetime import timedelta
from uuid import UUID

import pytest

from contracts.errors import DatabaseBusy
from infra.database import Lock, _lock_key
from manage.local.identity import user_blocked, user_upserted
from tests.support.clients import succeeded
from tests.support.commands import logged, on_write, refusal


@pytest.fixture
def user(stack):
    return stack.user()


@pytest.fixture
def tell(stack, user):
    """Have the consumer take these events, under the user's key."""

    def publish(*events):
        for event in events:
            raw = event if isinstance(event, bytes) else json.dumps(event).encode()
            stack.publish_raw(user.id, raw)

    return publish


def persons(user):
    return succeeded(user.get("/persons?includeArchived=true"))["items"]


def test_an_upsert_creates_the_profile_and_its_self(stack, user, tell):
    missing = user.get("/me")
    assert refusal(missing) == (404, "PROFILE_NOT_FOUND")
    assert "Retry-After" in missing.headers

    tell(user_upserted(user.id, LastName="о'Образцов 2-й ", Phone="8 (900) 000"))

    profile, (oneself,) = user.profile(), persons(user)
    assert (profile["lastName"], profile["phone"]) == ("о'Образцов 2-й", "8 (900) 000")
    assert (oneself["id"], oneself["relation"]) == (profile["selfPersonId"], "Self")
    assert oneself["lastName"] == profile["lastName"]
    (event,) = stack.read(key=oneself["id"])
    assert (event.payload["OwnerUserId"], event.payload["Version"]) == (user.id, 1)


def test_a_self_is_created_even_with_no_name(user, tell):
    tell(user_upserted(user.id, LastName=None, FirstName=None, MiddleName=None))

    assert [(each["relation"], each["firstName"]) for each in persons(user)] == [("Self", None)]


@pytest.mark.parametrize("version", [4, 5])
def test_an_upsert_that_is_not_newer_is_skipped(user, tell, version):
    tell(user_upserted(user.id, 5), user_upserted(user.id, version, LastName="Прежний"))

    assert (user.profile()["lastName"], user.profile()["version"]) == ("Образцов", 1)


def test_a_seen_message_id_is_skipped_whatever_it_holds(user, tell):
    first = user_upserted(user.id)

    tell(first, user_blocked(user.id, 2) | {"MessageId": first["MessageId"]})

    assert user.profile()["status"] == "Active"


def test_an_upsert_that_changes_nothing_still_outdates_older_ones(user, tell):
    tell(*[user_upserted(user.id, n) for n in (1, 3)], user_upserted(user.id, 2, LastName="Иной"))

    assert (user.profile()["lastName"], user.profile()["version"]) == ("Образцов", 1)


@pytest.mark.parametrize(
    ("history", "status"),
    [
        ("upsert:1 block:2", "Blocked"),
        ("upsert:2 block:2", "Blocked"),
        ("upsert:3 block:2", "Active"),
        ("block:2 upsert:1", "Blocked"),
        ("block:2 upsert:2", "Blocked"),
        ("block:2 upsert:3", "Active"),
        ("upsert:1 block:5 upsert:4", "Blocked"),
        ("upsert:1 block:5 block:2 upsert:3", "Blocked"),
        ("upsert:1 block:2 upsert:3 block:2", "Active"),
    ],
)
def test_a_block_holds_until_a_higher_upsert_and_hides_no_data(user, tell, history, status):
    steps = [(kind, int(n)) for kind, n in (step.split(":") for step in history.split())]

    tell(
        *[
            user_blocked(user.id, n) if kind == "block" else user_upserted(user.id, n, Phone=str(n))
            for kind, n in steps
        ]
    )

    latest = max(n for kind, n in steps if kind == "upsert")
    assert (user.profile()["status"], user.profile()["phone"]) == (status, str(latest))
    assert user.get("/persons").status_code == (200 if status == "Active" else 403)


def test_a_block_alone_creates_no_profile(user, tell):
    tell(user_blocked(user.id, 1))

    assert refusal(user.get("/me")) == (404, "PROFILE_NOT_FOUND")


def test_dotnet_spelling_is_ordinary(user, tell):
    def camel(fields):
        return {name[0].lower() + name[1:]: value for name, value in fields.items()}

    event = user_upserted(user.id) | {"CreatedAt": "2026-12-31T10:00:00.1234567+03:00"}
    event["Payload"] = camel(event["Payload"])

    tell(json.dumps(camel(event), ensure_ascii=False).encode("utf-8-sig"))

    assert user.profile()["firstName"] == "Образец"


@pytest.mark.parametrize("value", ["Novel", 7, None])
@pytest.mark.parametrize(
    ("field", "code"),
    [
        ("Status", "PROFILE_BLOCKED"),
        ("UserType", "PROFILE_USER_TYPE_NOT_ALLOWED"),
        ("ContactsManagedBy", "PROFILE_MANAGED_EXTERNALLY"),
    ],
)
def test_an_unknown_enum_value_fails_closed(user, tell, field, code, value):
    tell(user_upserted(user.id))
    path = f"/persons/{user.self_id}"

    tell(user_upserted(user.id, 2, **{field: value}))

    assert refusal(user.patch(path, {"firstName": "Иной"})) == (403, code)


def test_an_unknown_word_is_shown_as_sent_until_a_block_hides_it(user, tell):
    words = {"userType": "Partner", "status": "Suspended", "contactsManagedBy": "Crm"}
    sent = {name[0].upper() + name[1:]: word for name, word in words.items()}

    tell(user_upserted(user.id, **sent))
    assert {name: user.profile()[name] for name in words} == words

    tell(user_blocked(user.id, 2))
    assert user.profile()["status"] == "Blocked"

    tell(user_upserted(user.id, 3, **sent))
    assert (user.profile()["status"], user.profile()["version"]) == ("Suspended", 3)


def test_another_envelope_version_with_new_fields_warns_and_applies(stack, user, tell):
    tell(user_upserted(user.id, Nickname="specimen") | {"Version": 2})

    assert user.profile()["status"] == "Active"
    surprises = ["another envelope version", "unknown fields"]
    assert logged(stack, "identity event is unusual", surprises=surprises)


def test_an_unknown_type_is_skipped(stack, user, tell):
    tell(user_upserted(user.id) | {"Type": "pin.identity.user-renamed"})

    assert user.get("/me").status_code == 404
    assert not stack.sql("SELECT 1 FROM dead_letter WHERE owner_id = %s", user.id)


def test_a_user_gets_a_self_on_becoming_an_investor(user, tell):
    tell(user_upserted(user.id, UserType="Agent"))
    assert user.self_id is None

    tell(user_upserted(user.id, 2))

    assert [each["relation"] for each in persons(user)] == ["Self"]


def test_later_events_do_not_overwrite_a_self_that_its_owner_manages(user, tell):
    tell(user_upserted(user.id), user_upserted(user.id, 2, LastName="Иной"))

    assert user.profile()["lastName"] == "Иной"
    assert [(each["lastName"], each["version"]) for each in persons(user)] == [("Образцов", 1)]


@pytest.mark.parametrize("managed_by", ["Self", "External"])
def test_an_archived_self_is_never_revived(user, tell, managed_by):
    tell(user_upserted(user.id))
    succeeded(user.post(f"/persons/{user.self_id}/archive"))

    tell(
        user_upserted(user.id, 2, UserType="Agent"),
        user_upserted(user.id, 3, LastName="Иной", ContactsManagedBy=managed_by),
    )

    assert [(each["status"], each["version"]) for each in persons(user)] == [("Archived", 2)]


def test_a_managed_rename_reaches_the_self_and_is_published(stack, user, tell):
    tell(user_upserted(user.id, ContactsManagedBy="External"))
    succeeded(user.patch(f"/persons/{user.self_id}", {"birthDate": "1990-01-01"}))

    tell(user_upserted(user.id, 2, ContactsManagedBy="External", LastName="Иной", MiddleName=None))

    (oneself,) = persons(user)
    assert (oneself["lastName"], oneself["middleName"]) == ("Иной", None)
    assert (oneself["birthDate"], oneself["version"]) == ("1990-01-01", 3)
    assert [r.payload["Version"] for r in stack.read(key=oneself["id"])] == [1, 2, 3]


def letters(stack, user):
    return stack.sql("SELECT id, reason FROM dead_letter WHERE owner_id = %s", user.id)


@pytest.mark.parametrize("field", ["LastName", "FirstName", "MiddleName", "Email", "Phone"])
def test_a_field_of_900_kb_is_a_dead_letter_and_changes_nothing(stack, user, tell, field):
    tell(user_upserted(user.id, ContactsManagedBy="External"))
    before = user.profile(), persons(user)

    tell(user_upserted(user.id, 2, ContactsManagedBy="External", **{field: "a" * 900_000}))

    assert (user.profile(), persons(user)) == before
    assert [reason for _, reason in letters(stack, user)] == [f"{field}TooLong"]


def test_a_name_of_500_letters_is_taken(user, tell):
    tell(user_upserted(user.id, LastName="я" * 500))

    assert user.profile()["lastName"] == "я" * 500


@pytest.mark.parametrize("status", ["Blocked", " blocked", "Suspended"])
@pytest.mark.parametrize("name", ["я" * 501, {"ru": "Иной"}], ids=["too long", "malformed"])
def test_a_block_in_a_dead_letter_applies(stack, user, tell, name, status):
    tell(user_upserted(user.id), user_upserted(user.id, 2, LastName=name, Status=status))

    assert (user.profile()["status"], user.profile()["lastName"]) == ("Blocked", "Образцов")
    assert len(letters(stack, user)) == 1


def test_a_block_in_a_dead_letter_outlasts_older_and_oversized_upserts(user, tell):
    tell(user_upserted(user.id, 2, LastName="я" * 501, Status="Blocked"))

    tell(user_upserted(user.id, 1), user_upserted(user.id, 3, LastName="я" * 501))

    assert (user.profile()["status"], user.profile()["lastName"]) == ("Blocked", "Образцов")


def test_an_oversized_letter_stays_until_identity_has_mended_the_user(stack, user, tell):
    tell(user_upserted(user.id), user_upserted(user.id, 2, LastName="я" * 501, Status="Blocked"))
    [(letter_id, _)] = kept = letters(stack, user)
    assert stack.run("dlq", "replay", letter_id, check=False).returncode == 1
    assert letters(stack, user) == kept

    tell(user_upserted(user.id, 3, LastName="Иной"))
    stack.run("dlq", "replay", letter_id)

    assert letters(stack, user) == []
    assert (user.profile()["status"], user.profile()["lastName"]) == ("Active", "Иной")


def test_an_account_that_stays_locked_holds_nobody_and_gets_its_block_when_it_is_free(
    stack, user, tell
):
    tell(user_upserted(user.id))
    block, key = user_blocked(user.id, 2), _lock_key(Lock.ACCOUNT, UUID(user.id))
    stack.advance(timedelta(minutes=2))  # past any other account's trouble

    with on_write(stack, user, "RAISE lock_not_available"):  # as a wait for the lock ends
        for _ in range(2):
            with pytest.raises(DatabaseBusy):
                tell(block)
            stack.advance(timedelta(seconds=31))
    with closing(stack.connect()) as holder:
        holder.cursor().execute("SELECT pg_advisory_xact_lock(%s, %s)", key)
        tell(block, b"malformed, and about the same account")
        assert [reason for _, reason in letters(stack, user)] == ["AccountStuck"] * 2
        assert stack.new_investor().profile()["status"] == "Active"

    for _ in range(2):
        stack.replay_letters()

    assert user.profile()["status"] == "Blocked"
    assert [reason for _, reason in letters(stack, user)] == ["NotJson"]


def test_a_block_with_no_message_id_still_blocks(new_stack):
    stack = new_stack()
    user = stack.new_investor()

    stack.publish(user_blocked(user.id, 2) | {"MessageId": None})

    assert user.profile()["status"] == "Blocked"
    assert stack.sql("SELECT reason FROM dead_letter") == [("BadFields",)]


def test_a_profile_that_cannot_be_read_stops_no_other_user(new_stack):
    stack = new_stack()
    user = stack.new_investor()
    stack.sql(f"""
        CREATE FUNCTION is_sound(id uuid) RETURNS bool LANGUAGE plpgsql COST 10000 AS $$ BEGIN
            IF id = '{user.id}' THEN RAISE EXCEPTION USING ERRCODE = 'data_corrupted'; END IF;
            RETURN true;
        END $$;
        ALTER TABLE profile RENAME TO stored_profile;
        CREATE VIEW profile AS SELECT * FROM stored_profile WHERE is_sound(id)
    """)

    stack.publish(user_upserted(user.id, 2))

    stack.sql("DROP VIEW profile; ALTER TABLE stored_profile RENAME TO profile")
    assert stack.sql("SELECT owner_id::text, reason FROM dead_letter") == [
        (user.id, "SQLSTATE XX001")
    ]
