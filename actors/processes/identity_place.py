"""The identity consumer's place in its topic. After a restore the database's is further back."""

from confluent_kafka import Consumer, TopicPartition

from contracts.identity import TOPIC
from infra.database import Standing, transaction
from infra.kafka import bounds
from infra.logs import log
from models.ledger.position import Position
from models.messaging.offset import IdentityOffset


class Place:
    """`starts` are the offsets from which the partitions are read, in `epoch`."""

    def __init__(self, consumer: Consumer) -> None:
        self._consumer = consumer
        self._awaited: set[int] = set()
        self.starts: dict[int, int] = {}
        self.epoch = -1

    def forget(self) -> None:
        self.starts, self.epoch = {}, -1

    def find(self) -> bool:
        """Return True if the consumer has moved, so that what it has fetched must be dropped."""
        if not self.starts:  # for the lag, which must show while the database is away
            self.starts = {each: start for each, (_, start) in bounds(self._consumer).items()}
        with transaction(read_only=True, needs=Standing.READING):
            position = Position.read()
            stored = None if position.epoch == self.epoch else IdentityOffset.by_partition()
        if stored is not None:
            self._rewind(position, stored)
        elif position.is_open:
            self._awaited = set()
        elif self._awaited:
            self._open_if_read(position)
        return stored is not None

    def reached_end(self, partition: int, offset: int) -> None:
        if self._awaited:
            with transaction(needs=Standing.READING):
                IdentityOffset.note(partition, offset, self.epoch, is_end=True)

    def _rewind(self, position: Position, stored: dict[int, int]) -> None:
        """Never past the group's offset: its operators, or a new topic, may have set that back."""
        consumer, self.starts, self._awaited = self._consumer, {}, set()
        for partition, (oldest, committed) in bounds(consumer).items():
            # Release 0.1.0 kept no offsets, and the group's are right until the first restore.
            wanted = stored.get(partition, oldest if position.epoch else committed)
            if wanted < oldest and not position.is_open:
                log.error("identity events are lost", partition=partition, count=oldest - wanted)
            self.starts[partition] = start = max(oldest, min(wanted, committed))
            consumer.seek(TopicPartition(TOPIC, partition, start))
        if self.starts and not position.is_open:
            self._awaited = set(consumer.list_topics(TOPIC, timeout=2).topics[TOPIC].partitions)
        self.epoch = position.epoch if self._awaited or position.is_open else -1

    def _open_if_read(self, position: Position) -> None:
        """Other processes may be reading the other partitions."""
        with transaction(needs=Standing.READING):
            is_read = IdentityOffset.read_through(position.epoch) >= self._awaited
            is_open = is_read and position.move(standing=Standing.OPEN)
        if is_open:
            log.warning("caught up with identity, and open again")
