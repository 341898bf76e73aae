"""The clean-up of scans, on both back ends."""

import re
from datetime import timedelta

import pytest

from actors.jobs.scan_cleanup import clean_up_scans
from tests.support.clients import succeeded
from tests.support.inprocess import run_job
from tests.support.problems import refused
from tests.support.programs import ROOT
from tests.support.scans import PNG, Slot, send_bytes, stage_scan, upload_scan
from tests.support.stores import BACK_ENDS, Bucket, Directory, stored_in
from tests.support.subjects import erase

DRAWN = {"original", "page-1", "thumbnail-1"}


@pytest.fixture(scope="module", params=BACK_ENDS)
def store(request, factory):
    with stored_in(request, factory.stepped) as store:
        yield store


@pytest.fixture
def slot(store):
    return Slot(store.stack.new_investor())


@pytest.fixture
def clean_up(store):
    """Runs the job as if so many hours had passed."""

    def run(hours):
        with store.stack.later(timedelta(hours=hours)):
            return run_job(clean_up_scans, store.stack.services)

    return run


def is_known(store, file):
    return bool(store.stack.sql("SELECT 1 FROM scan WHERE id = %s", file["fileId"]))


def age(store, file, hours):
    gap = timedelta(hours=hours)
    earlier = "created_at = created_at - %s, sweep_due_at = sweep_due_at - %s"
    store.stack.sql(f"UPDATE scan SET {earlier} WHERE id = %s", gap, gap, file["fileId"])


def test_unattached_and_removed_files_go_after_a_day(store, slot, clean_up):
    unattached, removed = stage_scan(*slot.address), upload_scan(*slot.address)
    never_sent = succeeded(slot.announce())
    succeeded(slot.remove(removed))

    clean_up(hours=23)
    assert store.parts_of(unattached) == {"original"}
    assert store.parts_of(removed) == DRAWN

    clean_up(hours=25)
    for file in (unattached, removed, never_sent):
        assert (store.parts_of(file), is_known(store, file)) == (set(), False)


def test_the_day_counts_from_the_removal(store, slot, clean_up):
    scan = upload_scan(*slot.address)
    age(store, scan, hours=20)
    succeeded(slot.remove(scan))

    clean_up(hours=23)

    assert store.parts_of(scan) == DRAWN


def test_an_attached_scan_loses_only_a_late_copy_in_the_clear(store, slot, clean_up):
    scan = upload_scan(*slot.address)
    store.put(f"staged/{slot.user.id}{store.separator}{scan['fileId']}", PNG)

    clean_up(hours=25)
    assert store.parts_of(scan) == DRAWN
    assert slot.download(scan).content == PNG

    succeeded(slot.remove(scan))
    clean_up(hours=25)
    assert store.parts_of(scan) == set()


def test_a_file_whose_attaching_was_refused_goes_too(store, slot, clean_up):
    upload = stage_scan(*slot.address)
    refused(slot.attach(upload, headers={"If-Match": '"99"'}), 412, "VERSION_CONFLICT")

    clean_up(hours=25)

    assert store.parts_of(upload) == set()


def test_an_upload_cannot_be_attached_in_its_last_hour(store, slot):
    in_time, too_late = stage_scan(*slot.address), stage_scan(*slot.address)
    age(store, in_time, hours=22.5)
    age(store, too_late, hours=23.5)

    succeeded(slot.attach(in_time))
    refused(slot.attach(too_late), 404, "RECORD_NOT_FOUND")


def test_a_kyc_snapshot_holds_its_files_and_no_others(store, slot, clean_up):
    held = upload_scan(*slot.address)
    draft = slot.user.post("/verification-requests", {"documentIds": [slot.document["id"]]})
    for move in ("submit", "revoke"):
        succeeded(slot.user.post(f"/verification-requests/{succeeded(draft)['id']}/{move}"))
    added_later = upload_scan(*slot.address)
    for scan in (held, added_later):
        succeeded(slot.remove(scan))

    clean_up(hours=24 * 365)

    assert (store.parts_of(held), is_known(store, held)) == (DRAWN, True)
    assert store.parts_of(added_later) == set()


def test_a_file_deleted_while_it_may_still_be_written_is_looked_for_again(store, slot, clean_up):
    upload = stage_scan(*slot.address)
    (written,) = store.objects_of(upload).items()
    store.stack.sql("UPDATE scan SET sweep_due_at = now() WHERE id = %s", upload["fileId"])
    clean_up(hours=0)
    assert store.parts_of(upload) == set()
    refused(send_bytes(upload, PNG), 404, "RECORD_NOT_FOUND")

    store.put(*written)
    clean_up(hours=2)
    assert store.parts_of(upload) == set()

    # A drawing may be under way for as long as the upload can be attached.
    store.put(*written)
    clean_up(hours=25)
    assert (store.parts_of(upload), is_known(store, upload)) == (set(), False)


def test_a_file_that_cannot_be_deleted_does_not_hold_back_the_others(store, slot, clean_up):
    if isinstance(store, Bucket):
        pytest.skip("the test's bucket cannot refuse one object")
    stuck, other = succeeded(slot.announce()), stage_scan(*slot.address)
    obstacle = store.stack.storage / "kept" / f"{slot.user.id}_{stuck['fileId']}.sealed"
    obstacle.symlink_to(store.stack.folder)

    assert clean_up(hours=25).failed == 1
    assert (is_known(store, stuck), store.parts_of(other)) == (True, set())

    obstacle.unlink()
    assert clean_up(hours=27).failed == 0
    assert not is_known(store, stuck)


def test_with_storage_down_the_run_fails_and_forgets_no_file(store, slot, clean_up):
    uploads = [stage_scan(*slot.address) for _ in range(2)]

    with store.down():
        assert clean_up(hours=25).failed == 1
    assert all(is_known(store, upload) for upload in uploads)

    assert not clean_up(hours=27).failed
    assert [store.parts_of(upload) for upload in uploads] == [set(), set()]


def test_the_clock_has_a_worker_delete_what_is_due(store, slot):
    upload = stage_scan(*slot.address)
    age(store, upload, hours=25)

    store.stack.tick()

    assert not is_known(store, upload)
    assert store.parts_of(upload) == set()


def test_an_unmounted_folder_is_not_made_anew_by_a_restarted_worker(new_stack):
    store = Directory(new_stack())
    slot = Slot(store.stack.new_investor())
    upload_scan(*slot.address)

    with store.down():
        store.stack.start()
        refused(slot.announce(), 503, "STORAGE_UNAVAILABLE")
        assert not store.stack.storage.exists()

    succeeded(slot.announce())


def test_the_runbooks_check_of_an_erasure_passes_only_once_the_files_are_gone(store, clean_up):
    runbook = (ROOT / "docs/runbooks/erasure.md").read_text()
    (check,) = re.findall(r"SELECT count[^;]+profile\.scan[^;]+", runbook)
    slot = Slot(store.stack.new_investor())
    scan = upload_scan(*slot.address)
    check = check.replace("USER", slot.user.id)
    erase(store.stack, slot.user.id)

    with store.down():
        assert clean_up(hours=0).failed == 1
    assert store.stack.sql(check) == [(1,)]

    assert not clean_up(hours=2).failed
    assert (store.stack.sql(check), store.parts_of(scan)) == ([(0,)], set())
