"""The seeded order of faults, and the doing of them."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import StrEnum
from itertools import product
from random import Random

from manage.local.service import PROCESSES
from tests.support import faults
from tests.support.waiting import eventually

SERVERS = ("postgres", "redis", "kafka")
AT_ONCE = 3
GAP_SECONDS = (1.0, 4.0)
AWAY_SECONDS = (0.2, 4.0)
# Some outlast a command's lease (5 s), an idle transaction and a Kafka session (10 s each).
PAUSE_SECONDS = (2.0, 6.0, 6.0, 12.0)


class Blow(StrEnum):
    KILL = "kill"
    STOP = "stop"
    PAUSE = "pause"
    FLUSH = "flush"


KINDS = (*product((Blow.KILL, Blow.STOP, Blow.PAUSE), PROCESSES + SERVERS), (Blow.FLUSH, "redis"))


@dataclass(frozen=True)
class Fault:
    """`names` are one or both processes of a `part`, or a server."""

    blow: Blow
    part: str
    names: tuple[str, ...]
    gap: float
    seconds: float

    def __str__(self):
        return f"{self.blow} {' and '.join(self.names)} for {self.seconds:.1f} s"


def schedule(seed):
    """Endless rounds, each with every kind of fault once."""
    random = Random(f"{seed}/faults")
    while True:
        for blow, part in random.sample(KINDS, len(KINDS)):
            twins = (part,) if part in SERVERS else (part, f"{part}-2")
            names = twins if random.random() < 0.3 else (random.choice(twins),)
            is_pause = blow is Blow.PAUSE
            seconds = random.choice(PAUSE_SECONDS) if is_pause else random.uniform(*AWAY_SECONDS)
            yield Fault(blow, part, names, random.uniform(*GAP_SECONDS), seconds)


class Saboteur:
    """Faults of different parts overlap. Everything has healed when the `with` block ends.

    It starts only what it has itself killed or stopped, so nothing hides an exit.
    """

    def __init__(self, stack, journal):
        self.struck = []
        self._stack = stack
        self._journal = journal
        self._pool = ThreadPoolExecutor(AT_ONCE)
        self._under_way = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._pool.shutdown()
        for part in list(self._under_way):
            self._await(part)

    def strike(self, fault):
        time.sleep(fault.gap)
        self._await(fault.part)
        eventually(lambda: sum(not each.done() for each in self._under_way.values()) < AT_ONCE, 180)
        self._under_way[fault.part] = self._pool.submit(self._do, fault)
        self.struck.append(fault)

    def _await(self, part):
        if future := self._under_way.pop(part, None):
            future.result()

    def _do(self, fault):
        victims = [self._stack[name] for name in fault.names]
        require_running(victims)
        self._note(fault)
        if fault.blow is Blow.FLUSH:
            self._flush(fault.seconds)
        elif fault.blow is Blow.PAUSE:
            _pause(victims, fault.seconds)
        else:
            (_kill if fault.blow is Blow.KILL else self._stop)(victims)
            time.sleep(fault.seconds)
            _restart(victims)
        self._note(f"healed: {fault}")

    def _stop(self, victims):
        self._stack.stop(*(each.name for each in victims))
        for each in victims:
            is_clean = each.name in SERVERS or each.exit_code == 0
            assert is_clean, f"{each.name} ended with {each.exit_code} on SIGTERM: see {each.log}"

    def _flush(self, seconds):
        """Many times over, since a message spends only a moment there."""
        with self._stack.redis.connect() as client:
            for _ in range(20):
                client.flushall()
                time.sleep(seconds / 20)

    def _note(self, text):
        with self._journal.open("a") as journal:
            journal.write(f"{time.strftime('%H:%M:%S', time.gmtime())} {text}\n")


def require_running(processes):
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
    require_running(victims)


def _has_started(process):
    return any(record.get("event") == "started" for record in process.records())
