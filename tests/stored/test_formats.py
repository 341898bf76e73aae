"""Whatever an earlier release has stored, this one reads."""

import json
from pathlib import Path

import pytest

from tests.stored.make import require_everything_filled
from tests.stored.readings import after_breaks, as_known, ask
from tests.stored.stages import READINGS, SETTINGS, restore, stages
from tests.support.restores import fault_of

FOLDERS = sorted(Path(__file__).parent.glob("[0-9]*"), key=lambda folder: int(folder.name))


@pytest.mark.live
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_format_is_migrated_and_read_whole(live_stack, folder):
    readings = json.loads((folder / READINGS).read_text("utf-8"))
    stack = live_stack([], env=SETTINGS, migrated=False)
    restore(stack, folder)
    if folder == FOLDERS[-1]:
        require_everything_filled(stack)
    for stage in stages(stack):
        for reading in readings.pop(stage):
            known = after_breaks(int(folder.name), reading["ask"], reading["answer"])
            assert as_known(ask(stack, reading["ask"]), known) == known, (stage, reading["ask"])
    assert not readings
    assert {path.suffix for path in stack.storage.glob("kept/*")} == {".sealed"}
    assert not list(stack.storage.glob("staged/*"))
    assert fault_of(stack) is None


def test_the_first_format_is_still_here():
    assert FOLDERS[0].name == "1"
