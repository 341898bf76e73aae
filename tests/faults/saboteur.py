"""Doing the faults."""

import time
from concurrent.futures import ThreadPoolExecutor

from manage.local.service import PROCESSES
from tests.faults.schedule import SERVERS, Blow
from tests.support import faults
from tests.support.waiting import eventually

AT_ONCE = 3
TWO_OF_EACH = [name for kind in PROCESSES for name in (kind, f"{kind}-2")]


class Saboteur:
    """Faults of different parts overlap. Everything has healed when the `with` block ends.

    It starts only what it has itself killed or stopped, so nothing hides an exit.
    """

    def __init__(self, stack, servers, journal):
        self.struck = []
        self._stack, self._servers, self._journal = stack, servers, journal
        self._pool = ThreadPoolExecutor(AT_ONCE)
        self._under_way = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._pool.shutdown()
        self.require_working()

    def strike(self, fault):
        time.sleep(fault.gap)
        self._await(fault.part)
        eventually(lambda: sum(not each.done() for each in self._under_way.values()) < AT_ONCE, 180)
        self._under_way[fault.part] = self._pool.submit(self._do, fault)
        self.struck.append(fault)

    def require_working(self):
        """Whatever no fault is at must be running."""
        for part in [part for part, fault in self._under_way.items() if fault.done()]:
            self._await(part)
        names = (*TWO_OF_EACH, *SERVERS)
        spared = (name for name in names if name.partition("-")[0] not in self._under_way)
        _require_running(self._stack[name] for name in spared)

    def _await(self, part):
        if future := self._under_way.pop(part, None):
            future.result()

    def _do(self, fault):
        victims = [self._stack[name] for name in fault.names if name != "storage"]
        _require_running(victims)
        self._journal.note(fault)
        if fault.blow is Blow.PAUSE:
            _pause(victims, fault.seconds)
        elif fault.blow in (Blow.KILL, Blow.STOP):
            (_kill if fault.blow is Blow.KILL else self._stop)(victims)
            time.sleep(fault.seconds)
            _restart(victims)
        else:
            getattr(self._servers, f"{fault.blow.name.lower()}_{fault.part}")(fault.seconds)
        self._journal.note(f"healed: {fault}")

    def _stop(self, victims):
        self._stack.stop(*(each.name for each in victims))
        for each in victims:
            is_clean = each.name in SERVERS or each.exit_code == 0
            assert is_clean, f"{each.name} ended with {each.exit_code} on SIGTERM: see {each.log}"


def _require_running(processes):
    for each in processes:
        assert each.is_running, f"{each.name} exited by itself: {each.failure()}"


def _pause(victims, seconds):
    for each in victims:
        faults.pause(each)
    time.sleep(seconds)
    for each in victims:
        faults.resume(each)


def _kill(victims):
    for each in victims:
        faults.kill(each)


def _restart(victims):
    for each in victims:
        each.launch()
    for each in victims:
        if each.name in SERVERS:
            each.wait_ready()
        else:  # not `wait_ready`: a consumer is not ready while Kafka is away
            eventually(lambda each=each: not each.is_running or _has_started(each))
    _require_running(victims)


def _has_started(process):
    return any(record.get("event") == "started" for record in process.records())
