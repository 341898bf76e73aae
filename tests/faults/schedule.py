"""The seeded order of faults."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import product
from random import Random

from manage.local.service import PROCESSES

SERVERS = ("postgres", "redis", "kafka")
GAP_SECONDS = (0.5, 3.0)
AWAY_SECONDS = (0.2, 4.0)
# Some outlast a command's lease (5 s), an idle transaction and a Kafka session (10 s each).
LASTING_SECONDS = (2.0, 6.0, 6.0, 12.0)


class Blow(StrEnum):
    KILL = "kill"
    STOP = "stop"
    PAUSE = "pause"
    FLUSH = "flush"
    DEMOTE = "demote"
    FAIL_OVER = "fail over"
    FILL = "fill"
    CUT = "cut"
    CUT_COMMITS = "cut the commits of"


KINDS = (
    *product((Blow.KILL, Blow.STOP, Blow.PAUSE), PROCESSES + SERVERS),
    *product((Blow.FLUSH, Blow.DEMOTE), ["redis"]),
    *product((Blow.FAIL_OVER, Blow.CUT_COMMITS), ["postgres"]),
    *product([Blow.FILL], ("postgres", "redis", "storage")),
    *product([Blow.CUT], SERVERS),
)


@dataclass(frozen=True)
class Fault:
    """`names` are one or both processes of a `part`, or the part itself."""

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
            twins = (part, f"{part}-2") if part in PROCESSES else (part,)
            names = twins if random.random() < 0.3 else (random.choice(twins),)
            lasts = blow in (Blow.PAUSE, Blow.DEMOTE, Blow.FILL)
            seconds = random.choice(LASTING_SECONDS) if lasts else random.uniform(*AWAY_SECONDS)
            yield Fault(blow, part, names, random.uniform(*GAP_SECONDS), seconds)
