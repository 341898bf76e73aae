"""`pin-profile topics`, `dlq` and `outbox`, and signing in to Kafka."""

import json
from functools import partial
from uuid import uuid4

import pytest
from confluent_kafka.admin import AdminClient

from manage.local.identity import user_upserted
from manage.local.system import HOST, free_port
from tests.support.commands import CRASH, at_once, await_relay, logged, on_write, paused, stopped
from tests.support.factory import running
from tests.support.kafka import ApacheKafka
from tests.support.waiting import eventually

TOPICS = [f"pin.profile.{name}.v1" for name in ("documents", "persons", "verification-requests")]
OPERATOR = {"PIN_OPERATOR": "specimen-operator"}


@pytest.fixture(scope="module")
def stack(factory):
    with factory.stack(["web", "identity", "relay"], env=OPERATOR) as stack:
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
            return user, eventually(lambda: stack.sql(find, user.id))[0][0]

    return make


def audited(stack, action):
    query = "SELECT actor_id, actor_role, record_ids::text[] FROM audit WHERE action = %s"
    return stack.sql(query + " ORDER BY id DESC LIMIT 1", action)[0]


def test_dlq_list_names_the_letter_and_none_of_its_content(stack, new_letter):
    assert stack.run("dlq", "list").stdout == "No dead letters.\n"
    user, letter_id = new_letter()

    listing = stack.run("dlq", "list")

    _, row = listing.stdout.splitlines()
    assert row.startswith(letter_id)
    assert row.split()[-2:] == [user.id, "InternalError"]
    assert "specimen" not in (listing.stdout + listing.stderr).lower()


def test_dlq_replay_applies_letters_with_no_identity_process(stack, new_letter):
    (named, named_id), (other, other_id) = new_letter(), new_letter()
    with paused(stack, "identity"):
        assert stack.run("dlq", "replay", named_id).stdout == "Applied 1 of 1.\n"
        assert named.get("/me").json()["lastName"] == "Specimenmark"
        assert other.get("/me").status_code == 404

        assert stack.run("dlq", "replay").stdout == "Applied 1 of 1.\n"
        assert other.get("/me").status_code == 200

    assert not stack.sql("SELECT 1 FROM dead_letter")
    assert audited(stack, "replayDeadLetters") == ("specimen-operator", "Operator", [other_id])


def test_dlq_replay_keeps_what_still_fails_and_says_so(stack, new_letter):
    user, _ = new_letter()
    stack.publish_raw(None, b"{")
    eventually(lambda: stack.sql("SELECT count(*) FROM dead_letter") == [(2,)])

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
    assert audited(stack, "dropDeadLetters") == ("specimen-operator", "Operator", [dropped])


def test_the_identity_process_replays_a_marked_letter_unless_it_is_outdated(stack, new_letter):
    (user, _), (renamed, _) = new_letter(), new_letter()
    stack.publish(user_upserted(renamed.id, 2, LastName="Иной"))
    renamed.profile()

    stack.sql("UPDATE dead_letter SET replay_wanted = true")

    eventually(lambda: not stack.sql("SELECT 1 FROM dead_letter"))
    assert [each.profile()["lastName"] for each in (user, renamed)] == ["Specimenmark", "Иной"]


def test_outbox_status_shows_a_held_event_and_replay_retries_it(stack):
    await_relay(stack)
    with stopped(stack, "relay"):
        person_id = stack.new_investor().self_id
        hold = "UPDATE outbox SET error = 'REFUSED', held_until = 'infinity' WHERE key = %s"
        stack.sql(hold, person_id)

    waiting, held, *_, row = stack.run("outbox", "status").stdout.splitlines()
    assert waiting.startswith("Waiting: 1, the oldest since 2")
    assert held == "Held after a refusal: 1"
    assert row.split()[-3:] == [TOPICS[1], person_id, "REFUSED"]

    assert "1 held, 0 published" in stack.run("outbox", "replay", "--held").stdout
    eventually(lambda: stack.read(key=person_id))
    assert audited(stack, "retryHeldEvents")[:2] == ("specimen-operator", "Operator")


def test_outbox_replay_since_repeats_later_events_with_their_message_ids(stack):
    earlier = stack.new_investor().self_id
    await_relay(stack)
    ((since,),) = stack.sql("SELECT now()")
    later = stack.new_investor().self_id
    await_relay(stack)

    result = stack.run("outbox", "replay", "--since", since.isoformat())

    assert "0 held, 1 published" in result.stdout
    await_relay(stack)
    first, again = stack.read(key=later)
    assert (again.value, again.headers) == (first.value, first.headers)
    assert len(stack.read(key=earlier)) == 1
    assert audited(stack, "publishEventsAgain")[0] == "specimen-operator"


def test_outbox_replay_explains_a_bad_time(stack):
    result = stack.run("outbox", "replay", "--since", "yesterday", check=False)

    assert result.returncode == 2
    assert "2026-12-31T10:00:00Z" in result.stderr


def test_topics_create_works_on_the_embedded_broker_too(stack):
    stack.run("topics", "create")

    assert stack.run("topics", "create").stdout.splitlines() == [f"{n}: exists" for n in TOPICS]


@pytest.mark.kafka
def test_topics_create_makes_three_partitions_even_when_run_twice_at_once(apache_kafka, stack):
    env = {"KAFKA_BOOTSTRAP_SERVERS": apache_kafka.address}

    results = at_once([partial(stack.run, "topics", "create", env=env)] * 2)

    lines = sorted(line for result in results for line in result.stdout.splitlines())
    assert lines == [f"{name}: {word}" for name in TOPICS for word in ("created", "exists")]
    admin = AdminClient({"bootstrap.servers": apache_kafka.address})
    # The broker learns of a topic after the controller has confirmed it.
    eventually(lambda: admin.list_topics(timeout=30).topics.keys() >= set(TOPICS))
    topics = admin.list_topics(timeout=30).topics
    assert [len(topics[name].partitions) for name in TOPICS] == [3, 3, 3]


class SaslKafka(ApacheKafka):
    """Has a second listener, which takes only the user `profile` with `password`."""

    def __init__(self, folder):
        self.sasl_address = f"{HOST}:{free_port()}"
        self.password = uuid4().hex
        super().__init__(folder)

    def _settings(self):
        usual = super()._settings()
        login = "org.apache.kafka.common.security.plain.PlainLoginModule required"
        return usual | {
            "listeners": f"{usual['listeners']},SASL_PLAINTEXT://{self.sasl_address}",
            "listener.security.protocol.map": (
                "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT"
            ),
            "sasl.enabled.mechanisms": "PLAIN",
            "listener.name.sasl_plaintext.plain.sasl.jaas.config": (
                f"{login} user_profile={json.dumps(self.password)};"
            ),
        }


@pytest.mark.kafka
def test_every_kafka_client_signs_in_with_the_sasl_settings(tmp_path, factory):
    with running(SaslKafka(tmp_path)) as kafka:
        env = {
            "KAFKA_BOOTSTRAP_SERVERS": kafka.sasl_address,
            "KAFKA_SECURITY_PROTOCOL": "SASL_PLAINTEXT",
            "KAFKA_SASL_MECHANISM": "PLAIN",
            "KAFKA_SASL_USERNAME": "profile",
            "KAFKA_SASL_PASSWORD": kafka.password,
        }
        with factory.stack(["web", "identity", "relay"], broker=kafka, env=env) as stack:
            person_id = stack.new_investor().self_id
            eventually(lambda: stack.read(key=person_id))
            assert stack.run("topics", "create").stdout.count("exists") == len(TOPICS)
            eventually(lambda: stack.anonymous().get("/health/ready").json()["status"] == "ok")

            with stopped(stack, "relay"):
                stack.env["KAFKA_SASL_PASSWORD"] = "not-the-password"
            unsent = stack.new_investor().self_id
            eventually(lambda: logged(stack["relay"], "kafka error", code="_AUTHENTICATION"))
            assert stack["relay"].is_running
            assert not stack.read(key=unsent)
            assert kafka.password not in stack.logs()
            assert "not-the-password" not in stack.logs()


def test_outbox_replay_alone_repeats_every_kept_event(stack):
    person_id = stack.new_investor().self_id
    await_relay(stack)

    stack.run("outbox", "replay")

    first, second = eventually(lambda: len(read := stack.read(key=person_id)) == 2 and read)
    assert first.value == second.value
