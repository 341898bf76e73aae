"""Plays identity: announces users and renames them, whether or not Kafka is there."""

import json
import time
from collections import Counter
from uuid import uuid4

from confluent_kafka import Producer

from infra.kafka import REBOOTSTRAP_MILLISECONDS
from manage.local.broker import IDENTITY_TOPIC, QUIET
from manage.local.identity import user_upserted
from tests.faults.caller import traceparent
from tests.faults.history import Action, Attempt, Outcome, Write

# It never gives an event up, and soon finds the broker again.
SETTINGS = {
    "enable.idempotence": True,
    "message.timeout.ms": 0,
    "reconnect.backoff.max.ms": 1000,
    "metadata.recovery.rebootstrap.trigger.ms": REBOOTSTRAP_MILLISECONDS,
    "topic.metadata.refresh.interval.ms": 2000,
}


class Announcer:
    """Identity manages these users' names, so each event must make one version of their Self."""

    def __init__(self, address):
        self._producer = Producer({"bootstrap.servers": address, **SETTINGS, **QUIET})
        self._versions = Counter()
        self._sent = []
        self._acknowledged = set()
        self.last_names = {}

    def announce(self, account_id, mark, copies=1):
        """Call from one thread at a time, so that a user's versions go out in order."""
        self._versions[account_id] += 1
        event = user_upserted(
            account_id, self._versions[account_id], LastName=mark, ContactsManagedBy="External"
        )
        trace = uuid4().hex
        for _ in range(copies):
            self._producer.produce(
                IDENTITY_TOPIC,
                json.dumps(event),
                account_id,
                headers={"traceparent": traceparent(trace)},
                on_delivery=lambda error, _: error or self._acknowledged.add(mark),
            )
        self._sent.append((mark, account_id, trace, time.monotonic()))
        self.last_names[account_id] = mark
        self._producer.poll(0)

    def introduce(self, account_id):
        """A user who manages their own name, and of whom nothing more will be said."""
        self._producer.produce(IDENTITY_TOPIC, json.dumps(user_upserted(account_id)), account_id)

    def flush(self, seconds):
        self._producer.flush(seconds)

    def close(self):
        self._producer.purge()
        self._producer.close()

    def writes(self, self_ids):
        """An event counts as answered once the broker has acknowledged it."""
        for mark, account_id, trace, at in self._sent:
            told = (200, Outcome(200)) if mark in self._acknowledged else (None, None)
            attempts = (Attempt(trace, at, at, *told),)
            yield Write(mark, account_id, Action.SYNC_USER, self_ids[account_id], attempts=attempts)
