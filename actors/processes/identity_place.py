"""The identity consumer's place in its topic. After a restore the database's is further back."""

from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition

from infra.database import Standing, transaction
from infra.kafka import committed_offsets
from infra.logs import log
from models.ledger.position import Position
from models.messaging.dead_letter import DeadLetter
from models.messaging.offset import IdentityOffset


class Place:
    """`starts` are the offsets from which the partitions are read, in `epoch`.

    It asks nothing of a partition's leader, so one that is down holds back no other partition.
    """

    def __init__(self, consumer: Consumer, topic: str) -> None:
        self._consumer = consumer
        self._topic = topic
        self._awaited: set[int] = set()
        self._due: dict[int, int] = {}  # the next offset, where one has been read before
        self._noted: dict[int, int] = {}
        self.starts: dict[int, int] = {}
        self.epoch = -1

    def forget(self) -> None:
        self.starts, self.epoch = {}, -1

    def find(self) -> bool:
        """Return True if the consumer has moved, so that what it has fetched must be dropped."""
        if not self.starts:  # for the lag, which must show while the database is away
            self.starts = committed_offsets(self._consumer)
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

    def arrive(self, partition: int, offset: int) -> None:
        """The client skips expired records in silence. A gap that compaction left is no loss."""
        due = self._due.get(partition, offset)
        if offset > due and (count := min(offset, self._oldest(partition)) - due) > 0:
            with transaction(needs=Standing.READING):
                DeadLetter.keep_gap(partition, due)
                self.note(partition, offset)
            advice = "have identity publish its users again"
            log.error("identity events are lost", partition=partition, count=count, advice=advice)
        self._due[partition] = offset

    def note(self, partition: int, next_offset: int) -> None:
        IdentityOffset.note(partition, next_offset, self.epoch)
        self._noted[partition] = next_offset

    def passed(self, partition: int, offset: int) -> None:
        self._due[partition] = offset + 1

    def reached_end(self, partition: int, offset: int) -> None:
        """Tombstones and the like leave no note, and must not seem lost once they expire."""
        if self._awaited or self._noted.get(partition) != offset:
            with transaction(needs=Standing.READING):
                IdentityOffset.note(partition, offset, self.epoch, is_end=bool(self._awaited))

    def _oldest(self, partition: int) -> int:
        """As of the last fetch."""
        place = TopicPartition(self._topic, partition)
        return self._consumer.get_watermark_offsets(place, cached=True)[0]

    def _rewind(self, position: Position, stored: dict[int, int]) -> None:
        """Never past the group's offset: its operators, or a new topic, may have set that back."""
        consumer, self.starts, self._awaited = self._consumer, {}, set()
        self._due, self._noted = {}, stored
        for partition, committed in committed_offsets(consumer).items():
            # Release 0.1.0 kept no offsets, and the group's are right until the first restore.
            wanted = stored.get(partition, OFFSET_BEGINNING if position.epoch else committed)
            if wanted >= 0:
                self._due[partition] = wanted
            self.starts[partition] = start = max(OFFSET_BEGINNING, min(wanted, committed))
            consumer.seek(TopicPartition(self._topic, partition, start))
        if self.starts and not position.is_open:
            found = consumer.list_topics(self._topic, timeout=2).topics[self._topic]
            self._awaited = set(found.partitions)
        self.epoch = position.epoch if self._awaited or position.is_open else -1

    def _open_if_read(self, position: Position) -> None:
        """Other processes may be reading the other partitions."""
        with transaction(needs=Standing.READING):
            is_read = IdentityOffset.read_through(position.epoch) >= self._awaited
            is_open = is_read and position.move(standing=Standing.OPEN)
        if is_open:
            log.warning("caught up with identity, and open again")
