"""`pin-profile topics`, and signing in to Kafka."""

import json
from functools import partial
from uuid import uuid4

import pytest
from confluent_kafka.admin import AdminClient

from manage.local.system import HOST, free_port
from tests.support.commands import at_once, logged, stopped
from tests.support.factory import running
from tests.support.kafka import ApacheKafka
from tests.support.waiting import eventually

TOPICS = [
    f"pin.profile.{name}.v1"
    for name in ("documents", "erasures", "persons", "verification-requests")
]


def test_topics_create_works_on_the_embedded_broker_too(stack):
    stack.run("topics", "create")

    assert stack.run("topics", "create").stdout.splitlines() == [f"{n}: exists" for n in TOPICS]


@pytest.mark.kafka
def test_topics_create_makes_three_partitions_even_when_run_twice_at_once(apache_kafka, stack):
    env = {"KAFKA_BOOTSTRAP_SERVERS": apache_kafka.address}

    results = at_once([partial(stack.spawn, "topics", "create", env=env)] * 2)

    lines = sorted(line for result in results for line in result.stdout.splitlines())
    assert lines == [f"{name}: {word}" for name in TOPICS for word in ("created", "exists")]
    admin = AdminClient({"bootstrap.servers": apache_kafka.address})
    # The broker learns of a topic after the controller has confirmed it.
    eventually(lambda: admin.list_topics(timeout=30).topics.keys() >= set(TOPICS))
    topics = admin.list_topics(timeout=30).topics
    assert [len(topics[name].partitions) for name in TOPICS] == [3] * 4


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
        with factory.live(["web", "identity", "relay"], broker=kafka, env=env) as stack:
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
