"""The stages in which a stored folder is read. The script and the test go through the same."""

import shutil
from threading import Event

from actors.ledger.keeper import Keeper
from infra.gate import Standing
from tests.support.inprocess import services_of
from tests.support.waiting import eventually

DUMP = "dump.sql"
KEYRING = "test-keyring.json"
READINGS = "readings.json"
STORAGE = "storage"
SETTINGS = {"PIN_DEPLOYMENT": "specimen", "PIN_OPERATOR": "specimen"}


def restore(stack, folder):
    stack.sql((folder / DUMP).read_text("utf-8"))
    stack.disconnect()  # the dump has changed the session's settings
    shutil.copy(folder / KEYRING, stack.env["PIN_KEYS"])
    shutil.copytree(folder / STORAGE, stack.storage, dirs_exist_ok=True)
    stack.run("migrate")


def _catch_up(stack):
    """With the clock's part alone, so that its commands and jobs still wait."""
    with services_of(stack) as services:
        Keeper(services, Event()).step()
    stack.start("identity")
    eventually(lambda: stack.sql("SELECT standing FROM ledger") == [(Standing.OPEN,)])
    stack.stop("identity")


def stages(stack):
    """Bring the stack to each stage in turn, and yield its name.

    The clock starts last, because its jobs delete whatever has grown old since the dump.
    """
    if (stack.storage / "ledger").exists():
        _catch_up(stack)
    stack.start("web", "worker")
    yield "stored"

    stack.run("dlq", "replay", check=False)  # a malformed letter stays
    stack.start("relay", "clock")
    eventually(lambda: not stack.sql("SELECT 1 FROM command WHERE status = 'Pending'"))
    eventually(lambda: not stack.sql("SELECT 1 FROM outbox WHERE published_at IS NULL"))
    eventually(lambda: not stack.sql("SELECT 1 FROM scan WHERE backlog IS NOT NULL"))
    yield "resumed"

    # Between them, these two decrypt every record. Each fails if one is unreadable.
    stack.run("remind")
    stack.run("keys", "activate", stack.run("keys", "add").stdout.strip())
    stack.run("reencrypt")
    yield "re-encrypted"
