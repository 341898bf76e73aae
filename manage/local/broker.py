"""The Kafka broker inside librdkafka, and the little that the local stack asks of any broker."""

from confluent_kafka import KafkaError, KafkaException, Message, Producer
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

from contracts import identity
from manage.local.system import LocalError
from manage.local.waiting import wait_until

QUIET = {"log_level": 0}
SECONDS = 30
IDENTITY_TOPIC = identity.TOPIC


class EmbeddedBroker:
    """Runs in this process and serves others on a random loopback port.

    It creates a topic when a producer first uses it, and keeps about 5 MB a partition, in memory.
    """

    def __init__(self) -> None:
        self._host = Producer({"test.mock.num.brokers": 1, **QUIET})
        # A producer's question creates the topic. A consumer's does not, so it would wait for it.
        (broker,) = self._host.list_topics(IDENTITY_TOPIC, timeout=SECONDS).brokers.values()
        self.address = f"{broker.host}:{broker.port}"

    def stop(self) -> None:
        self._host.close()


def create_topic(address: str, topic: str) -> None:
    """Create a topic on a real broker, unless it exists."""
    admin = AdminClient({"bootstrap.servers": address, **QUIET})
    creation = admin.create_topics([NewTopic(topic, 3)], request_timeout=SECONDS)[topic]
    wait_until(creation.done, f"Kafka at {address} does not answer.", SECONDS - 1)
    try:
        creation.result()
    except KafkaException as failure:
        error: KafkaError = failure.args[0]
        if error.code() != KafkaError.TOPIC_ALREADY_EXISTS:
            raise LocalError(f"Kafka at {address} did not create {topic}: {error.str()}") from None


class Publisher:
    """Publishes one message at a time, and waits until the broker has it."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._producer = Producer({"bootstrap.servers": address, "linger.ms": 0, **QUIET})

    def publish(self, topic: str, key: str | None, value: bytes | None) -> None:
        reports: list[KafkaError | None] = []

        def report(error: KafkaError | None, _: Message) -> None:
            reports.append(error)

        self._producer.produce(topic, value, key, on_delivery=report)
        failure = f"Kafka at {self._address} did not take a message for {topic}."
        wait_until(lambda: self._producer.flush(0.2) == 0 and bool(reports), failure, SECONDS)
        if reports != [None]:
            raise LocalError(failure)

    def close(self) -> None:
        self._producer.purge()
        self._producer.close()
