"""Apache Kafka as one KRaft node, and a reader for any broker's topics."""

import json
import shutil
import socket
from contextlib import closing
from dataclasses import dataclass
from uuid import uuid4

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, TopicPartition
from confluent_kafka.admin import AdminClient

from manage.local.broker import QUIET
from manage.local.process import Process
from manage.local.system import HOST, free_port
from tests.support.faults import kill
from tests.support.programs import CACHE, missing, program
from tests.support.waiting import eventually

JARS = CACHE / "kafka" / "libs"
CLUSTER_ID = "cGluLXByb2ZpbGUtdGVzdA"


class ApacheKafka(Process):
    """Creates no topic by itself. `settings` add to or replace the broker's properties."""

    def __init__(self, folder, settings=None):
        if not JARS.is_dir():
            missing("Apache Kafka")
        self.folder = folder
        self.port = free_port()
        self.address = f"{HOST}:{self.port}"
        self.properties = folder / "server.properties"
        self._java = [program("java"), "-Xmx512m", "-XX:TieredStopAtLevel=1", "-cp", JARS / "*"]
        lines = (self._settings() | (settings or {})).items()
        self.properties.write_text("".join(f"{name}={value}\n" for name, value in lines))
        command = [*self._java, "kafka.Kafka", self.properties]
        super().__init__("kafka", command, folder / "kafka.log")

    def launch(self):
        if not (self.folder / "data").exists():
            arguments = ["format", "--cluster-id", CLUSTER_ID, "--config", self.properties]
            Process("format", [*self._java, "kafka.tools.StorageTool", *arguments], self.log).run()
        super().launch()

    def is_ready(self):
        with socket.socket() as probe:
            is_listening = probe.connect_ex((HOST, self.port)) == 0
        return is_listening and "Kafka Server started" in self.output()

    def reset(self):
        """Forget every topic and group: their names are fixed, so stacks take turns here."""
        if self.is_running and self._delete_everything():
            return
        kill(self)
        shutil.rmtree(self.folder / "data", ignore_errors=True)
        self.start()

    def ask(self, request, *arguments):
        """Call a method of the admin client, and give its results as a list."""
        admin = AdminClient({"bootstrap.servers": self.address, **QUIET})
        answers = getattr(admin, request)(*arguments)
        return [answer.result(60) for answer in answers.values()]

    def _delete_everything(self):
        admin = AdminClient({"bootstrap.servers": self.address, **QUIET})
        groups = [group.group_id for group in admin.list_consumer_groups().result(30).valid]
        deletions = admin.delete_consumer_groups(groups) if groups else {}
        # A killed consumer stays in its group, and would hold the next stack's partitions.
        if any(deletion.exception(30) for deletion in deletions.values()):
            return False

        def topics():
            return [name for name in admin.list_topics(timeout=30).topics if name[:2] != "__"]

        if names := topics():
            for deletion in admin.delete_topics(names).values():
                deletion.result(30)
        return eventually(lambda: not topics())

    def _settings(self):
        self.controller = controller = f"{HOST}:{free_port()}"
        return {
            "process.roles": "broker,controller",
            "node.id": 1,
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{controller}",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": f"1@{controller}",
            "log.dirs": self.folder / "data",
            "auto.create.topics.enable": "false",
            "group.initial.rebalance.delay.ms": 0,
            "offsets.topic.num.partitions": 1,
            "offsets.topic.replication.factor": 1,
        }


class SecondBroker(ApacheKafka):
    """Node 2 of the cluster of `first`, which remembers it until its data is deleted."""

    def __init__(self, folder, first):
        joined = {"process.roles": "broker", "controller.quorum.voters": f"1@{first.controller}"}
        super().__init__(folder, joined | {"node.id": 2})

    def _settings(self):
        return super()._settings() | {"listeners": f"PLAINTEXT://{self.address}"}


@dataclass(frozen=True)
class Record:
    partition: int
    key: str | None
    value: bytes | None
    headers: dict[str, bytes]

    @property
    def event(self):
        return json.loads(self.value)

    @property
    def payload(self):
        return self.event["Payload"]


def read_topic(address, topic):
    """Everything that the topic holds now, in order within each partition."""
    settings = {
        "bootstrap.servers": address,
        "group.id": f"reader-{uuid4()}",  # required, but never joined
        "enable.auto.commit": False,
        "enable.partition.eof": True,
        "fetch.wait.max.ms": 10,
    }
    with closing(Consumer(settings | QUIET)) as consumer:
        partitions = set(consumer.list_topics(topic, timeout=30).topics[topic].partitions)
        consumer.assign([TopicPartition(topic, each, OFFSET_BEGINNING) for each in partitions])
        return list(_read_to_end(consumer, partitions))


def _read_to_end(consumer, unfinished):
    while unfinished:
        message = consumer.poll(30)
        assert message is not None, "the broker stopped answering"
        if error := message.error():
            assert error.code() == KafkaError._PARTITION_EOF, error
            unfinished.discard(message.partition())
        else:
            key = message.key() and message.key().decode()
            yield Record(message.partition(), key, message.value(), dict(message.headers() or ()))
