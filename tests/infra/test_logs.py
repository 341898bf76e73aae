"""Logs are JSON lines without values, whoever writes them and however a process fails."""

import json
import subprocess
import sys

import pytest

from tests.support.stack import clean_environment

pytestmark = pytest.mark.live

MARK = "Marked4509123456"
PRELUDE = f"""
import asyncio, logging, threading, uuid, warnings
from infra.logs import configure_logs, log
configure_logs("specimen")
mark = {MARK!r}
library = logging.getLogger("library")

def fail(*_):
    try:
        {{}}[mark]
    except KeyError as error:
        raise ValueError(mark) from error

def caught():
    try:
        fail()
    except ValueError as error:
        return error
"""
# What a program does with a value, and a word that its log must still hold.
PROGRAMS = {
    "error": ("log.error('failed', error=caught())", "KeyError"),
    "exc_info": ("log.error('failed', exc_info=caught())", "failed"),
    "nested error": ("log.error('failed', errors=[caught()])", "ValueError"),
    "object": ("log.info('read', row=mark.encode())", "bytes"),
    "group": ("log.error('failed', error=ExceptionGroup(mark, [caught()]))", "KeyError"),
    "library arguments": ("library.warning('bad row %s', mark)", "bad row %s"),
    "library text": ("library.warning(f'bad row {mark}')", "library:"),
    "library error": ("library.error(caught(), exc_info=caught())", "ValueError"),
    "warning": ("warnings.warn(mark)", "py.warnings"),
    "crash": ("fail()", "process crashed"),
    "thread": ("threading.Thread(target=fail).start()", "thread crashed"),
    "finalizer": ("type('Row', (), {'__del__': fail})()", "ValueError"),
    "event loop": (
        "async def main(): asyncio.get_running_loop().call_soon(fail, mark); await asyncio.sleep(0)"
        "\nasyncio.run(main())",
        "ValueError",
    ),
}


def logged(program):
    result = subprocess.run(
        [sys.executable, "-c", PRELUDE + program],
        env=clean_environment(),
        capture_output=True,
        text=True,
        timeout=60,
    )
    return result.stdout + result.stderr


@pytest.mark.parametrize(("program", "kept"), PROGRAMS.values(), ids=PROGRAMS)
def test_a_value_never_reaches_the_log_and_the_cause_does(program, kept):
    output = logged(program)

    assert MARK not in output
    assert kept in output
    assert json.loads(output)["process"] == "specimen"


def test_a_line_has_its_level_time_and_ids_and_stays_one_line():
    output = logged("log.debug('unseen'); log.info('two\\nlines', id=uuid.UUID(int=1), count=2)")

    record = json.loads(output)
    assert record.pop("at").endswith("Z")
    assert record == {
        "process": "specimen",
        "level": "info",
        "event": "two\nlines",
        "id": "00000000-0000-0000-0000-000000000001",
        "count": 2,
    }
