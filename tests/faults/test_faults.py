"""Traffic on real servers while every part of the service fails in every way that we can arrange.

FAULTS_SEED chooses the faults and the clients' dice. FAULTS_RUN=long chooses the long run,
and FAULTS_SECONDS limits the time that its traffic may take.
"""

import os
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest

from tests.faults.announcer import Announcer
from tests.faults.checker import Breach, check
from tests.faults.history import Action
from tests.faults.journal import Journal
from tests.faults.observer import Observer
from tests.faults.rotator import Rotator
from tests.faults.run import RUNS, Conductor
from tests.faults.saboteur import TWO_OF_EACH, Saboteur
from tests.faults.schedule import KINDS
from tests.faults.servers import servers_of
from tests.faults.story_checker import check_story
from tests.faults.traffic import Traffic
from tests.faults.wire import Wire
from tests.support.factory import running
from tests.support.kafka import ApacheKafka

pytestmark = pytest.mark.faults


@pytest.fixture
def wired_kafka(tmp_path):
    """Clients reach it through the wire. Its segments are small, as a restart reads the last."""
    with Wire() as wire:
        settings = {"advertised.listeners": f"PLAINTEXT://{wire.address}"}
        kafka = ApacheKafka(tmp_path, settings | {"log.segment.bytes": 2**22})
        wire.port = kafka.port
        with running(kafka):
            yield kafka, wire


@pytest.fixture
def rig(wired_kafka, live_stack):
    kafka, wire = wired_kafka
    stack = live_stack([], env={"PIN_COMMAND_WAIT": None}, broker=kafka, private_postgres=True)
    with servers_of(stack, wire) as servers:
        try:
            stack.start(*TWO_OF_EACH)
            yield stack, servers
        finally:
            stack.stop(*stack.processes)


def test_whatever_fails_every_promise_is_kept(rig, capsys):
    stack, servers = rig
    seed, run = os.environ.get("FAULTS_SEED", "1"), RUNS[os.environ.get("FAULTS_RUN", "short")]
    run = replace(run, seconds=float(os.environ.get("FAULTS_SECONDS", run.seconds)))
    journal = Journal(stack.folder / "logs")
    with capsys.disabled():
        print(f"\nSeed {seed}. The faults and the progress are in {journal.path}")

    with closing(Announcer(stack.broker.address)) as announcer, journal.kept_on_failure() as kept:
        traffic, saboteur = Traffic(stack, announcer, seed), Saboteur(stack, servers, journal)
        kept["history"] = traffic.history
        with Rotator(stack, journal) as rotator, traffic, saboteur:
            seconds = Conductor(run, traffic, saboteur, rotator, journal).conduct(seed)
        journal.note("everything has healed")
        history, stories, observed = Observer(stack, traffic, announcer).settle()

        findings = check(history, observed) + [f for each in stories for f in check_story(each)]
        kept |= {"history": history, "stories": stories, "findings": findings} | vars(observed)
        tally = _tally(history, stories, observed)
        tally |= {"faults": len(saboteur.struck), "rotations": rotator.done}
        found = {breach: [each for each in findings if each.breach is breach] for breach in Breach}
        counts = {breach: len(each) for breach, each in found.items()}
        journal.note(summary := f"{seconds:.0f} s: {_listed(tally)}; {_listed(counts)}")
        with capsys.disabled():
            print(summary)

        assert not findings, "\n".join(str(each) for some in found.values() for each in some[:10])
        assert journal.new_crashes() == []
        saboteur.require_working()
        # A run that met no trouble would prove nothing.
        assert tally["commands"] >= run.commands
        assert tally["faults"] >= run.faults
        assert tally["rotations"] == len(run.rotations)
        assert {(fault.blow, fault.part) for fault in saboteur.struck} == set(KINDS)
        writes = [*history, *(write for story in stories for write in story.writes)]
        assert {write.action for write in writes if write.success} == set(Action)
        assert all(tally[name] for name in ("refused", "answered 202", "repeated after no outcome"))


def _tally(history, stories, observed):
    commands = [write for write in history if write.action.is_command]
    actions = Counter(write.action for write in history)
    told = Counter(write.action for story in stories for write in story.writes if write.success)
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
        "stories": len(stories),
        "scans": told[Action.ATTACH],
        "decisions": told[Action.APPROVE] + told[Action.REJECT],
        "withdrawals": told[Action.WITHDRAW_CONSENT] + told[Action.RECORD_WITHDRAWAL],
        "erasures": told[Action.ERASE],
    }


def _listed(counts):
    return ", ".join(f"{number} {name}" for name, number in counts.items())
