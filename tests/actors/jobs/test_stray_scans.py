"""Files that no row knows."""

from datetime import timedelta
from uuid import uuid4

import pytest

from actors.registry import JOBS
from tests.support import kyc
from tests.support.inprocess import run_job
from tests.support.restores import Dump, restored
from tests.support.stores import BACK_ENDS, stored_in


@pytest.fixture(params=BACK_ENDS)
def store(request, factory):
    with stored_in(request, factory.stepped) as store:
        yield store


def sweep_after(store, days):
    """Returns the names that are left."""
    store.stack.advance(timedelta(days=days))
    run_job(JOBS["stray-scans"], store.stack.services)
    return set(store.names())


def test_they_go_thirty_days_after_the_last_restore_and_nothing_else_does(store):
    stack = store.stack
    kyc.drafted(stack.new_investor())
    dump = Dump(stack)
    lost = {"fileId": kyc.drafted(stack.new_investor()).file_id}
    plain = f"kept/{uuid4()}{store.separator}{uuid4()}"
    for name in plain, "kept/notes.txt":
        store.put(name, b"Specimen")
    strays = {plain, *store.objects_of(lost)}

    for _ in range(2):
        stack.new_investor()
        restored(stack, dump)
        everything = sweep_after(store, 0)
        assert strays < everything == sweep_after(store, 29)

    assert sweep_after(store, 1) == everything - strays
    assert not stack.sql("SELECT 1 FROM stray_file")


def test_a_row_made_by_hand_does_not_delete_a_known_file(store):
    application = kyc.drafted(store.stack.new_investor())
    store.stack.sql("INSERT INTO stray_file SELECT id, owner_id, '2001-01-01' FROM scan")

    sweep_after(store, 0)

    assert len(store.objects_of({"fileId": application.file_id})) == 3
