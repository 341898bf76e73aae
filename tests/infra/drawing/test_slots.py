from contextlib import closing
from queue import Queue
from threading import Event
from uuid import uuid4

import pytest

from infra.drawing.slots import Slots


@pytest.fixture
def slots():
    with closing(Slots(3)) as slots:
        yield slots


def test_one_account_never_takes_the_last_slot_and_no_more_run_than_there_are(slots):
    started, ends, heavy = Queue(), {}, uuid4()

    def start(owner_id, name):
        ends[name] = Event()
        return slots.start(
            owner_id, uuid4(), name, lambda: (started.put(name), ends[name].wait(60))
        )

    runs = [start(heavy, name) for name in "abc"]
    assert {started.get(timeout=60) for _ in range(2)} == {"a", "b"}
    runs += [start(uuid4(), "d"), start(uuid4(), "e")]
    assert started.get(timeout=60) == "d"

    ends["d"].set()
    assert started.get(timeout=60) == "e"
    ends["e"].set()
    runs[-1].result(60)
    assert started.empty()
    for end in ends.values():
        end.set()
    assert [run.result(60) for run in runs] == [None] * 5


def test_a_file_is_drawn_once_and_its_failure_is_told_once_to_each_who_waited(slots):
    owner_id, file_id, go = uuid4(), uuid4(), Event()

    def fail():
        go.wait(60)
        raise LookupError

    run = slots.start(owner_id, file_id, "first", fail)
    assert slots.start(owner_id, file_id, "first", fail) is slots.follow(file_id, "second") is run
    go.set()
    run.exception(60)

    assert slots.follow(file_id, "latecomer") is None
    for asker in "first", "second":
        with pytest.raises(LookupError):
            slots.follow(file_id, asker)
        assert slots.follow(file_id, asker) is None
