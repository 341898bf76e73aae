"""`pin-profile dlq`."""

from uuid import uuid4

import pytest

from manage.local.identity import user_upserted
from tests.support.commands import (
    CRASH,
    last_audited,
    on_write,
)


@pytest.fixture(scope="module")
def stack(factory):
    with factory.stepped(env={"PIN_OPERATOR": "specimen-operator"}) as stack:
        yield stack


@pytest.fixture
def new_letter(stack):
    """Makes a dead letter of an event that can be applied later, and gives its user and id."""
    stack.sql("DELETE FROM dead_letter")

    def make():
        user = stack.user()
        find = "SELECT id::text FROM dead_letter WHERE owner_id = %s"
        with on_write(stack, user, CRASH):
            stack.publish(user_upserted(user.id, LastName="Specimenmark"))
            return user, stack.sql(find, user.id)[0][0]

    return make


def test_dlq_list_names_the_letter_and_none_of_its_content(stack, new_letter):
    assert stack.run("dlq", "list").stdout == "No dead letters.\n"
    user, letter_id = new_letter()

    listing = stack.run("dlq", "list")

    _, row = listing.stdout.splitlines()
    assert row.startswith(letter_id)
    assert row.split()[-3:] == [user.id, "SQLSTATE", "P0001"]
    assert "specimen" not in (listing.stdout + listing.stderr).lower()


def test_dlq_replay_applies_letters_with_no_identity_process(stack, new_letter):
    (named, named_id), (other, other_id) = new_letter(), new_letter()
    assert stack.run("dlq", "replay", named_id).stdout == "Applied 1 of 1.\n"
    assert named.get("/me").json()["lastName"] == "Specimenmark"
    assert other.get("/me").status_code == 404

    assert stack.run("dlq", "replay").stdout == "Applied 1 of 1.\n"
    assert other.get("/me").status_code == 200

    assert not stack.sql("SELECT 1 FROM dead_letter")
    assert last_audited(stack, "replayDeadLetters") == ("specimen-operator", "Operator", [other_id])


def test_dlq_replay_keeps_what_still_fails_and_says_so(stack, new_letter):
    user, _ = new_letter()
    stack.publish_raw(None, b"{")
    assert stack.sql("SELECT count(*) FROM dead_letter") == [(2,)]

    result = stack.run("dlq", "replay", check=False)

    assert (result.returncode, result.stdout) == (1, "Applied 1 of 2.\n")
    assert user.get("/me").status_code == 200
    assert stack.sql("SELECT reason, replay_wanted FROM dead_letter") == [("NotJson", False)]


def test_dlq_replay_with_an_unknown_id_replays_nothing(stack, new_letter):
    _, letter_id = new_letter()

    result = stack.run("dlq", "replay", letter_id, uuid4(), check=False)

    assert result.returncode == 1
    assert "PROFILE_RECORD_NOT_FOUND" in result.stderr
    assert stack.sql("SELECT replay_wanted FROM dead_letter") == [(False,)]


def test_dlq_drop_deletes_the_named_letters_or_with_an_unknown_id_none(stack, new_letter):
    (_, dropped), (_, kept) = new_letter(), new_letter()

    assert stack.run("dlq", "drop", kept, uuid4(), check=False).returncode == 1
    assert stack.run("dlq", "drop", dropped).stdout == "Dropped 1.\n"

    assert stack.sql("SELECT id::text FROM dead_letter") == [(str(kept),)]
    assert last_audited(stack, "dropDeadLetters") == ("specimen-operator", "Operator", [dropped])


def test_the_identity_process_replays_a_marked_letter_unless_it_is_outdated(stack, new_letter):
    (user, _), (renamed, _) = new_letter(), new_letter()
    stack.publish(user_upserted(renamed.id, 2, LastName="Иной"))
    renamed.profile()

    stack.sql("UPDATE dead_letter SET replay_wanted = true")
    stack.replay_letters()

    assert not stack.sql("SELECT 1 FROM dead_letter")
    assert [each.profile()["lastName"] for each in (user, renamed)] == ["Specimenmark", "Иной"]
