"""Things to do to a process or a server. Each takes a `manage.local.process.Process`."""

import os
import signal
import subprocess
from contextlib import suppress

from tests.support.waiting import eventually


def kill(process):
    """SIGKILL it and its children, and wait until they are gone."""
    family = _signal_family(process, signal.SIGKILL) if process.is_running else []
    process.wait_stopped()
    # PostgreSQL will not start while one of its old children holds the shared memory.
    eventually(lambda: not alive(family))


def pause(process):
    """Freeze it and its children: connections stay open, and nothing answers."""
    _signal_family(process, signal.SIGSTOP)


def resume(process):
    _signal_family(process, signal.SIGCONT)


def descendants(pid):
    """The ids of the live processes below `pid`."""
    parents = _parents()
    family = [pid]
    for member in family:
        family.extend(child for child, parent in parents.items() if parent == member)
    return family[1:]


def alive(pids):
    return set(pids) & _parents().keys()


def _signal_family(process, number):
    # PostgreSQL's children leave its process group. Frozen first, it cannot start new ones.
    os.kill(process.pid, signal.SIGSTOP)
    family = [*descendants(process.pid), process.pid]
    for pid in family:
        with suppress(ProcessLookupError):
            os.kill(pid, number)
    return family


def _parents():
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    rows = map(str.split, table.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}
