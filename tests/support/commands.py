"""Sending commands, and making PostgreSQL stall or refuse them, as no request can."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from threading import Barrier
from unittest import mock
from uuid import UUID, uuid4

from infra import database
from tests.support.clients import succeeded
from tests.support.waiting import eventually

ASYNC = {"Prefer": "respond-async"}
CRASH = "RAISE EXCEPTION 'broken'"
DISK_FULL = "RAISE EXCEPTION 'full' USING ERRCODE = 'disk_full'"
LASTING = "RAISE EXCEPTION 'too large' USING ERRCODE = 'program_limit_exceeded'"
GATE = 77
WAIT_AT_GATE = f"SET LOCAL lock_timeout = 0; PERFORM pg_advisory_xact_lock_shared({GATE})"


def create(user, name="Проба", *, key=None, headers=None, relation="Child"):
    headers = (headers or {}) | ({"Idempotency-Key": key} if key else {})
    return user.post("/persons", {"relation": relation, "firstName": name}, headers=headers)


def children(user):
    """The first names of the user's children, oldest record first."""
    persons = succeeded(user.get("/persons"))["items"]
    return [person["firstName"] for person in persons if person["relation"] == "Child"]


def state(user, accepted):
    assert accepted.status_code == 202, accepted.text
    return succeeded(user.at("").get(accepted.headers["Location"]))


def outcome(stack, user, response):
    """The final status and body of a write, whether it was answered at once or parked."""
    if response.status_code != 202:
        return response.status_code, response.json()
    stack.until(lambda: state(user, response)["status"] != "Pending")
    final = state(user, response)
    return final["httpStatus"], final["body"]


def refusal(response):
    return response.status_code, response.json().get("code")


def at_once(calls):
    """Start every call at the same moment, and give their results in order."""
    start = Barrier(len(calls))

    def run(call):
        start.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def logged(source, event, **fields):
    """The matching lines of a live process, or of a stepped stack."""
    wanted = {"event": event, **fields}.items()
    return [record for record in source.records() if wanted <= record.items()]


@contextmanager
def trigger(stack, event, when, action, *, at_commit=False):
    """Run `action` for each row that `event` ("INSERT ON audit") touches. Yields a run counter."""
    name = f"fault_{uuid4().hex}"
    timing = "DEFERRABLE INITIALLY DEFERRED" if at_commit else ""
    stack.sql(f"""
        CREATE SEQUENCE {name};
        CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN PERFORM nextval('{name}'); {action}; RETURN NULL; END $$;
        CREATE CONSTRAINT TRIGGER {name} AFTER {event} {timing}
            FOR EACH ROW WHEN ({when}) EXECUTE FUNCTION {name}()
    """)
    try:
        yield lambda: stack.sql(f"SELECT last_value * is_called::int FROM {name}")[0][0]
    finally:
        # Dropping it would need a lock on the table, and could deadlock with the service.
        stack.sql(f"""
            CREATE OR REPLACE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$
                BEGIN RETURN NULL; END $$
        """)


def on_write(stack, user, action, **options):
    """Run `action` late in each transaction that changes the user's account."""
    return trigger(stack, "INSERT ON audit", f"NEW.owner_id = '{user.id}'", action, **options)


@contextmanager
def closed_gate(stack):
    """Whatever runs WAIT_AT_GATE waits until the block ends."""
    with closing(stack.connect()) as connection:
        connection.cursor().execute(f"SELECT pg_advisory_xact_lock({GATE})")
        yield


@contextmanager
def account_locked(stack, user):
    """Someone holds the account's lock. This process gives up on a lock sooner than it would."""
    key = database._lock_key(database.Lock.ACCOUNT, UUID(user.id))
    impatient = f"{database.SETTINGS}; SET LOCAL lock_timeout = '50ms'"
    with closing(stack.connect()) as holder, mock.patch.object(database, "SETTINGS", impatient):
        holder.cursor().execute("SELECT pg_advisory_xact_lock(%s, %s)", key)
        yield
        holder.rollback()


@contextmanager
def stopped(stack, *names):
    stack.stop(*names)
    try:
        yield
    finally:
        stack.start(*names)


@contextmanager
def paused(stack, *names):
    for name in names:
        stack.pause(name)
    try:
        yield
    finally:
        for name in names:
            stack.resume(name)


def first_deliveries(stack, key):
    """The versions of one key's events, in the order in which each first reached the topic."""
    return list(dict.fromkeys(record.payload["Version"] for record in stack.read(key=key)))


def await_relay(stack):
    eventually(lambda: not stack.sql("SELECT 1 FROM outbox WHERE published_at IS NULL LIMIT 1"))


def children_announced(stack, user):
    query = """
        SELECT count(*) FROM outbox WHERE body::json #>> '{Payload,OwnerUserId}' = %s
            AND body::json #>> '{Payload,Relation}' = 'Child'
    """
    return stack.sql(query, user.id)[0][0]


def last_audited(stack, action):
    """Who did it last, in which role, and to which records."""
    query = "SELECT actor_id, actor_role, record_ids::text[] FROM audit WHERE action = %s"
    return stack.sql(query + " ORDER BY id DESC LIMIT 1", action)[0]
