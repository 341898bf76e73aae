"""Traffic on real servers while every part of the service is killed, stopped and frozen.

FAULTS_SEED chooses the faults and the clients' dice. FAULTS_RUN=long chooses the long run,
and FAULTS_SECONDS limits the time that its traffic may take.
"""

import os
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass

import pytest

from manage.local.service import PROCESSES
from tests.faults.announcer import Announcer
from tests.faults.checker import Breach, check
from tests.faults.history import Action
from tests.faults.observer import settle
from tests.faults.schedule import KINDS, SERVERS, Saboteur, require_running, schedule
from tests.faults.traffic import Traffic

pytestmark = pytest.mark.faults

TWO_OF_EACH = [name for kind in PROCESSES for name in (kind, f"{kind}-2")]


@dataclass(frozen=True)
class Run:
    """It goes on until it has had both its commands and its faults, or its time is up."""

    commands: int
    faults: int
    seconds: int


RUNS = {"short": Run(500, len(KINDS), 600), "long": Run(20_000, 100, 3600)}


def test_whatever_dies_nothing_is_lost_doubled_or_reordered(apache_kafka, live_stack, capsys):
    seed, run = os.environ.get("FAULTS_SEED", "1"), RUNS[os.environ.get("FAULTS_RUN", "short")]
    limit = float(os.environ.get("FAULTS_SECONDS", run.seconds))
    env = {"PIN_COMMAND_WAIT": None}
    stack = live_stack(TWO_OF_EACH, env=env, broker=apache_kafka, private_postgres=True)
    journal = stack.folder / "logs" / "faults.log"
    print(f"Seed {seed}. The faults are listed in {journal}, beside the processes' logs.")

    started = time.monotonic()
    with closing(Announcer(apache_kafka.address)) as announcer:
        with Traffic(stack, announcer, seed) as traffic, Saboteur(stack, journal) as saboteur:
            for fault in schedule(seed):
                saboteur.strike(fault)
                is_enough = traffic.commands >= run.commands and len(saboteur.struck) >= run.faults
                if is_enough or time.monotonic() - started > limit:
                    break
        seconds = time.monotonic() - started
        require_running(stack[name] for name in (*TWO_OF_EACH, *SERVERS))
        history, observed = settle(stack, traffic, announcer)

    findings = check(history, observed)
    tally = _tally(history, observed) | {"faults": len(saboteur.struck)}
    breaches = {breach: [each for each in findings if each.breach is breach] for breach in Breach}
    with capsys.disabled():
        print(f"\nseed {seed}, {seconds:.0f} s:", _listed(tally), end="; ")
        print(_listed({breach: len(found) for breach, found in breaches.items()}))

    assert not findings, "\n".join(str(each) for found in breaches.values() for each in found[:10])
    # A process outlives an error that it did not expect, so only its log tells of one.
    assert [line for line in stack.logs().splitlines() if ' crashed"' in line] == []
    require_running(stack[name] for name in (*TWO_OF_EACH, *SERVERS))
    # A run that met no trouble would prove nothing.
    assert tally["commands"] >= run.commands
    assert tally["faults"] >= run.faults
    assert {(fault.blow, fault.part) for fault in saboteur.struck} == set(KINDS)
    assert {write.action for write in history if write.success} == set(Action)
    assert all(tally[name] for name in ("refused", "answered 202", "repeated after no outcome"))


def _tally(history, observed):
    commands = [write for write in history if write.action.is_command]
    actions = Counter(write.action for write in history)
    return {
        "commands": len(commands),
        "refused": sum(write.is_refused for write in commands),
        "answered 202": sum(any(a.status == 202 for a in write.attempts) for write in commands),
        "repeated after no outcome": sum(not write.attempts[0].is_conclusive for write in commands),
        "snapshots": actions[Action.SNAPSHOT],
        "identity events": actions[Action.SYNC_USER],
        "accounts": len({write.account for write in history}),
        "events": len(set(observed.deliveries)),
        "redeliveries": len(observed.deliveries) - len(set(observed.deliveries)),
    }


def _listed(counts):
    return ", ".join(f"{number} {name}" for name, number in counts.items())
