"""The servers of a run, and what can go wrong with them while they go on running.

Each fault lasts `seconds`, and has healed when its method returns.
"""

import socket
import time
from contextlib import contextmanager

from manage.local.system import HOST
from tests.support import faults
from tests.support.disk import own_disk
from tests.support.replica import configure, replicated
from tests.support.waiting import eventually

# A full disk fails only the statements that need a new page, so this fails every other one.
# A sequence is the switch, since setting it takes no lock and shows in open transactions.
FILLABLE = """
    CREATE SCHEMA faults;
    CREATE SEQUENCE faults.is_full MINVALUE 0;
    CREATE FUNCTION faults.refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF random() < 0.5 THEN RAISE disk_full USING MESSAGE = 'No space left on device'; END IF;
        RETURN NULL;
    END $$;
"""
REFUSING = """
    CREATE TRIGGER full_disk BEFORE INSERT OR UPDATE ON "{}"
    WHEN (pg_sequence_last_value('faults.is_full') = 1) EXECUTE FUNCTION faults.refuse()
"""
CUT = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'pin-profile'
"""


@contextmanager
def servers_of(stack, wire):
    """Start the stack's processes inside this block, and stop them there."""
    stack.sql(FILLABLE)
    for (table,) in stack.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'profile'"):
        stack.sql(REFUSING.format(table))
    # The replica must find its place again, and soon, after each restart of the primary.
    configure(stack.postgres, "wal_keep_size", "128MB")
    configure(stack.postgres, "wal_retrieve_retry_interval", "200ms")
    with replicated(stack, synchronous=True) as pair, own_disk(stack.storage) as disk:
        yield Servers(stack, pair, disk, wire)


class Servers:
    def __init__(self, stack, pair, disk, wire):
        self._stack, self._pair, self._disk, self._wire = stack, pair, disk, wire

    def fail_over_postgres(self, seconds):
        # After a restart or a cut commit, the primary shows rows that the replica may still lack.
        self._pair.await_replay()
        faults.kill(self._pair.primary)
        time.sleep(seconds)
        self._pair.promote()
        self._pair.rejoin()

    def fill_postgres(self, seconds):
        self._stack.sql("SELECT setval('faults.is_full', 1)")
        time.sleep(seconds)
        self._stack.sql("SELECT setval('faults.is_full', 0)")

    def cut_postgres(self, seconds):
        _keep_on(lambda: self._stack.sql(CUT), seconds, 5)

    def cut_commits_postgres(self, seconds):
        """With the replica frozen, a commit is on the primary's disk and its answer waits."""

        def cut():
            return self._stack.sql(CUT + "AND wait_event = 'SyncRep'")

        faults.pause(self._pair.replica)
        try:
            eventually(cut)
            _keep_on(cut, seconds, 20)
        finally:
            faults.resume(self._pair.replica)

    def flush_redis(self, seconds):
        """Many times over, since a message spends only a moment there."""
        with self._stack.redis.connect() as client:
            _keep_on(client.flushall, seconds, 20)

    def demote_redis(self, seconds):
        """Its primary is a port of ours on which nothing listens."""
        with self._stack.redis.connect() as client, socket.socket() as silent:
            silent.bind((HOST, 0))
            client.replicaof(*silent.getsockname())
            time.sleep(seconds)
            client.replicaof("NO", "ONE")

    def fill_redis(self, seconds):
        with self._stack.redis.connect() as client:
            client.config_set("maxmemory-policy", "noeviction")
            client.config_set("maxmemory", 1)
            time.sleep(seconds)
            client.config_set("maxmemory", 0)

    def cut_redis(self, seconds):
        with self._stack.redis.connect() as client:
            _keep_on(lambda: client.client_kill_filter(user="default", skipme=True), seconds, 10)

    def cut_kafka(self, seconds):
        before = self._wire.cuts
        self._wire.cutting.set()
        try:
            time.sleep(seconds)
            eventually(lambda: self._wire.cuts > before)
        finally:
            self._wire.cutting.clear()

    def fill_storage(self, seconds):
        self._disk.fill()
        time.sleep(seconds)
        self._disk.heal()


def _keep_on(act, seconds, times):
    for _ in range(times):
        act()
        time.sleep(seconds / times)
