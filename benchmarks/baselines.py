"""What the command path is compared with. Each runs as `python -m benchmarks.baselines NAME`."""

import asyncio
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from uuid import uuid4

import psycopg2
from aiohttp.web import Application, Response, patch, run_app
from dramatiq.brokers.redis import RedisBroker

from actors.kit.command import CommandRunner
from actors.ledger.keeper import Keeper
from actors.processes import worker
from actors.registry import COMMAND_ACTORS
from infra.cipher import DOCUMENT_ROOM
from infra.queue import Broker
from manage import opening, processes
from manage.cli import main
from models.kyc import Kyc
from models.privacy import audit
from web.pipeline import runtime
from web.pipeline.threads import Threads

THREADS = 4


class DirectSender:
    """A: the same actor, called inside the web process."""

    def __init__(self, services, *_):
        self._runner = CommandRunner(services, COMMAND_ACTORS)
        self._threads = Threads("commands", THREADS, services.settings.limits.in_flight)

    async def submit(self, invocation, _lane, *, wait):
        return await self._threads.run(partial(self._runner.run, invocation, time.time() + 60))

    def close(self):
        self._threads.close()


def direct():
    runtime.Sender = DirectSender
    main(["web"])


def stock():
    """C: our worker with Dramatiq's own polling consumer."""
    Broker.consumer_class = RedisBroker.consumer_class
    worker.BLOCK_SECONDS = 1.0  # Dramatiq's default
    main(["worker"])


def without_ledger():
    """D: any of our processes with no gate, signatures or batches, and statuses taken on trust."""
    opening.Gate = lambda *_: None
    audit.bound_secret = lambda: None
    Keeper.step = lambda _: 0
    processes.seal_the_rest = lambda _: None
    Kyc.status = property(lambda kyc: kyc._profile.verification_status)
    main(sys.argv[2:])


def floor():
    """B: the statements of `updatePerson` and nothing else: no token, rules or encryption."""
    local, pool = threading.local(), ThreadPoolExecutor(THREADS)

    def rename(owner, person):
        if not hasattr(local, "connection"):
            dsn = os.environ["DATABASE_URL"]
            local.connection = psycopg2.connect(dsn, options="-c search_path=profile")
        with local.connection, local.connection.cursor() as cursor:
            _same_statements(cursor, owner, person)

    async def handle(request):
        await request.read()
        ids = request.headers["Authorization"].split()[1], request.match_info["person"]
        await asyncio.get_running_loop().run_in_executor(pool, rename, *ids)
        return Response(text="{}")

    app = Application()
    app.add_routes([patch("/api/v1/profile/persons/{person}", handle)])
    started = partial(print, '{"event": "started"}', flush=True)
    port = int(os.environ["PORT"])
    run_app(app, host="127.0.0.1", port=port, access_log=None, print=lambda _: started())


def _same_statements(cursor, owner, person):
    command, key, trace = str(uuid4()), os.urandom(32), os.urandom(16).hex()
    values = {"owner": owner, "person": person, "command": command, "key": key, "trace": trace}
    values |= {
        "slot": hash(owner) % 2**31,
        "event": "e" * 380,
        "outcome": os.urandom(DOCUMENT_ROOM),
    }
    cursor.execute("SELECT pg_advisory_xact_lock(1, %(slot)s)", values)
    for query in (
        "SELECT max(name) FROM schema_migration",
        "SELECT * FROM command WHERE id = %(command)s OR idempotency_key = %(key)s"
        " OR (owner_id = %(owner)s AND status = 'Pending')",
        "SELECT * FROM profile WHERE id = %(owner)s",
        "SELECT * FROM person WHERE owner_id = %(owner)s AND erased_at IS NULL",
    ):
        cursor.execute(query, values)
        rows = cursor.fetchall()
    details = [column.name for column in cursor.description].index("details")
    values["details"] = next(row[details] for row in rows if str(row[0]) == person)
    for statement in (
        "UPDATE person SET details = %(details)s, version = version + 1, updated_at = now(),"
        " updated_by = %(owner)s WHERE id = %(person)s",
        "INSERT INTO outbox (topic, key, body, traceparent, created_at)"
        " VALUES ('pin.profile.persons.v1', %(person)s, %(event)s, %(trace)s, now())",
        "SELECT * FROM verification WHERE owner_id = %(owner)s"
        " AND status IN ('Draft', 'Submitted', 'InReview', 'Approved')",
        "INSERT INTO audit (at, owner_id, actor_id, actor_role, action, discloses, record_ids,"
        " fields, trace_id) VALUES (now(), %(owner)s, %(owner)s, 'Owner', 'updatePerson', false,"
        " ARRAY[%(person)s::uuid], '{middleName}', %(trace)s)",
        "INSERT INTO command (id, owner_id, caller_id, operation, idempotency_key, status,"
        " attempts, created_at, key_version, content) VALUES (%(command)s, %(owner)s, %(owner)s,"
        " 'floor', %(key)s, 'Succeeded', 0, now(), 1, %(outcome)s) ON CONFLICT (id)"
        " DO UPDATE SET status = excluded.status WHERE command.status = 'Pending' RETURNING id",
    ):
        cursor.execute(statement, values)


if __name__ == "__main__":
    {"direct": direct, "stock": stock, "floor": floor, "plain": without_ledger}[sys.argv[1]]()
