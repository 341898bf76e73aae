"""Record today's stored format: `python -m tests.stored.make 2` writes the folder `2`."""

import json
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from infra.keyring import Keyring
from manage.local.postgres import Postgres
from tests.stored.readings import ask
from tests.stored.stages import DUMP, KEYRING, READINGS, SETTINGS, STORAGE, restore, stages
from tests.stored.story import Story
from tests.support.factory import Factory, running
from tests.support.full_account import decrypt_everything, sealed_columns
from tests.support.stack import clean_environment

TEST_KEYS = Keyring(1, 1, {n: b"A PUBLIC TEST KEY, NO SECRET: #%d" % n for n in (1, 2, 3)})

# Comments, psql's own commands, and a setting that older servers do not know.
NOT_PORTABLE = re.compile(r"^(--|\\(un)?restrict |SET transaction_timeout ).*\n+", re.MULTILINE)


def record(stack, folder):
    keyring = Path(stack.env["PIN_KEYS"])
    keyring.write_text(TEST_KEYS.encode())
    for version in 1, 2:
        stack.run("keys", "activate", version)
    stack.run("keys", "retire", "1")
    story = Story(stack)
    story.tell()
    stack.kill("web")  # a process that stops in good order takes its heartbeat with it
    require_everything_filled(stack)

    (folder / DUMP).write_text(dump(stack), "utf-8")
    (folder / KEYRING).write_text(keyring.read_text())
    shutil.copytree(stack.storage, folder / STORAGE)
    return story.questions


def read_back(stack, folder, questions):
    """From a restore, since that moves the versions of whatever is changed next."""
    restore(stack, folder)
    readings = {
        stage: [{"ask": each, "answer": ask(stack, each)} for each in questions[stage]]
        for stage in stages(stack)
    }
    text = json.dumps(readings, ensure_ascii=False, indent=1)
    (folder / READINGS).write_text(text + "\n", "utf-8")


def require_everything_filled(stack):
    tables = stack.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'profile'")
    empty = [table for (table,) in tables if not stack.sql(f'SELECT 1 FROM "{table}" LIMIT 1')]
    filled = {(cell.table, cell.column) for cell in decrypt_everything(stack)}
    empty += map(".".join, sealed_columns() - filled)
    if empty:
        sys.exit(f"Empty: {', '.join(sorted(empty))}. Fill them in tests/stored/story.py.")


def dump(stack):
    options = "--schema=profile", "--inserts", "--no-owner", "--no-privileges", "--encoding=UTF8"
    command = [stack.postgres.binaries / "pg_dump", *options, stack.env["DATABASE_URL"]]
    text = subprocess.check_output(command, env=clean_environment(), encoding="utf-8")
    return NOT_PORTABLE.sub("", text).replace(f"'{socket.gethostname()}'", "'specimen'")


def main(name):
    target = Path(__file__).with_name(name)
    if target.exists():
        sys.exit(f"{target} exists. A released format is never recorded again.")
    with tempfile.TemporaryDirectory() as scratch:

        def new_folder(prefix):
            return Path(tempfile.mkdtemp(prefix=prefix, dir=scratch))

        server, folder = new_folder("postgres"), Path(scratch, name)
        folder.mkdir()
        with running(Postgres(server / "server", server / "postgres.log")) as postgres:
            factory = Factory(postgres, new_folder)
            with factory.live([], env=SETTINGS) as stack:
                questions = record(stack, folder)
            with factory.live([], env=SETTINGS, migrated=False) as stack:
                read_back(stack, folder, questions)
        shutil.copytree(folder, target)
    print(f"Wrote {target}.")


if __name__ == "__main__":
    if len(sys.argv) != 2 or not sys.argv[1].isdigit():
        sys.exit(__doc__)
    main(sys.argv[1])
