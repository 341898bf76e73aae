"""Scans that release 0.1.0 stored in the clear. In `test_upgrade.py` it makes them itself."""

from datetime import timedelta
from unittest import mock
from uuid import UUID

import pytest
from msgspec.structs import replace

from actors.jobs import old_scans
from actors.jobs.old_scans import encrypt_scans
from actors.jobs.scan_cleanup import clean_up_scans
from infra.database import transaction
from infra.storage.scans import ScanFiles
from models.scan_record import ScanRecord
from models.verification import Verification
from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.commands import logged
from tests.support.files import pdf
from tests.support.inprocess import run_job
from tests.support.scans import PDF, PNG, Slot, follow, stage_scan, upload_scan
from tests.support.stores import BACK_ENDS, Bucket, stored_in
from tests.support.subjects import erase, export

DRAWN = {"original", "page-1", "thumbnail-1"}


@pytest.fixture(scope="module", params=BACK_ENDS)
def store(request, factory):
    with stored_in(request, factory.stepped) as store:
        yield store


@pytest.fixture
def slot(store):
    return Slot(store.stack.new_investor())


def make_old(store, user, file, content=PNG, areas=("staged", "kept")):
    """Leave the scan as `migrate` finds it."""
    with transaction():
        record = ScanRecord.locked(UUID(user.id), UUID(file["fileId"]))
        ScanFiles(store.stack.services.storage, record.file()).delete()
        record.scan.amend(key=None, pages=[])
        for request in record._requests():
            request.write(Verification.sealed_evidence, replace(request.evidence, scan_keys={}))
            request.update_later()
    store.stack.sql("UPDATE scan SET backlog = 'Encrypt' WHERE id = %s", file["fileId"])
    for area in areas:
        store.put(f"{area}/{user.id}{store.separator}{file['fileId']}", content)
    return file


def convert(store):
    store.stack.advance(timedelta(seconds=1))
    return run_job(encrypt_scans, store.stack.services)


def test_an_old_scan_opens_at_once_and_the_clock_has_it_encrypted_and_drawn(store, slot):
    scan = make_old(store, slot.user, upload_scan(*slot.address))
    store.put("partial/unfinished", PNG)
    early = succeeded(slot.link(scan))
    assert (follow("GET", early["url"]).content, early["pages"]) == (PNG, [])

    store.stack.tick()

    assert store.parts_of(scan) == DRAWN
    # In a bucket that name was never ours.
    assert ("partial/unfinished" in store.names()) is isinstance(store, Bucket)
    assert follow("GET", early["url"]).content == PNG
    assert follow("GET", succeeded(slot.link(scan))["pages"][0]["url"]).ok
    assert (slot.listed(), convert(store)) == ([scan], None)


def test_one_that_cannot_be_drawn_is_encrypted_and_stays_downloadable(store, slot):
    scan, locked = upload_scan(*slot.address, PDF), pdf(password=b"1234")
    make_old(store, slot.user, scan, locked)

    assert convert(store).failed == 0

    link = succeeded(slot.link(scan))
    assert (link["pages"], link["problem"]) == ([], "PasswordProtected")
    assert (store.parts_of(scan), slot.download(scan).content) == ({"original"}, locked)


def test_an_old_upload_can_be_attached_before_the_job_or_after(store, slot):
    first, second = (
        make_old(store, slot.user, stage_scan(*slot.address), areas=["staged"]) for _ in range(2)
    )
    unsent = make_old(store, slot.user, succeeded(slot.announce()), areas=[])

    succeeded(slot.attach(first))
    assert convert(store).failed == 0
    succeeded(slot.attach(second))

    assert [store.parts_of(each) for each in (first, second, unsent)] == [DRAWN, DRAWN, set()]
    assert [slot.download(each).content for each in (first, second)] == [PNG, PNG]


@pytest.mark.parametrize("is_erased_first", [True, False])
def test_a_request_kept_through_an_erasure_opens_its_old_scan(store, is_erased_first):
    stack = store.stack
    user = stack.new_investor()
    application = kyc.approved(kyc.submitted(user), stack.staff("reviewer"))
    other = make_old(store, user, upload_scan(user, application.person_id, application.passport_id))
    shown = make_old(store, user, {"fileId": application.file_id})

    if not is_erased_first:
        convert(store)
    erase(stack, user.id, "--kyc", "keep")
    assert PNG in export(stack, user.id).files.values()
    stack.tick()

    assert (store.parts_of(shown) <= DRAWN, store.parts_of(other)) == (True, set())
    assert PNG in export(stack, user.id).files.values()


class Killed(BaseException): ...


@pytest.mark.parametrize(
    "before",
    [
        (ScanRecord, "give_key"),
        (ScanFiles, "delete_plain"),
        (old_scans, "_move"),
        (old_scans, "examination"),
    ],
    ids=lambda step: step[1],
)
def test_a_run_that_is_killed_at_any_step_loses_nothing(store, slot, before):
    scan = make_old(store, slot.user, upload_scan(*slot.address))

    with mock.patch.object(*before, side_effect=Killed), pytest.raises(Killed):
        convert(store)
    assert slot.download(scan).content == PNG

    assert convert(store).failed == 0
    assert (store.parts_of(scan), slot.download(scan).content) == (DRAWN, PNG)


def test_a_download_that_the_job_overtakes_still_gets_the_file(store, slot):
    scan, read_plain = make_old(store, slot.user, upload_scan(*slot.address)), ScanFiles.read_plain

    def overtaken(files, area):
        patch.stop()
        assert run_job(encrypt_scans, store.stack.services).done == 2
        return read_plain(files, area)

    (patch := mock.patch.object(ScanFiles, "read_plain", overtaken)).start()

    assert slot.download(scan).content == PNG


def test_what_reviewers_wait_for_is_first_and_no_drawing_delays_an_encryption(store, slot):
    others = [make_old(store, slot.user, upload_scan(*slot.address)) for _ in range(2)]
    waiting = kyc.submitted(store.stack.new_investor())
    urgent = make_old(store, waiting.user, {"fileId": waiting.file_id})

    with mock.patch.object(old_scans, "_move", wraps=old_scans._move) as move:
        convert(store)

    steps = [(str(scan.id) == urgent["fileId"], to) for (scan, to), _ in move.call_args_list]
    assert steps == [(True, "Draw"), (True, None), *[(False, "Draw")] * 2, *[(False, None)] * 2]
    assert [store.parts_of(each) for each in others] == [DRAWN] * 2


def test_a_lost_file_is_named_holds_back_no_other_and_is_converted_once_it_is_back(store, slot):
    lost, other = (upload_scan(*slot.address) for _ in range(2))
    make_old(store, slot.user, lost, areas=[])
    make_old(store, slot.user, other)

    assert (convert(store).failed, store.parts_of(other)) == (1, DRAWN)
    assert logged(store.stack, "record set aside", record_id=lost["fileId"])

    make_old(store, slot.user, lost)
    assert (convert(store).failed, store.parts_of(lost)) == (0, DRAWN)


def test_the_clean_up_leaves_the_only_copy(store, slot):
    scan = make_old(store, slot.user, upload_scan(*slot.address))

    with store.stack.later(timedelta(hours=25)):
        run_job(clean_up_scans, store.stack.services)

    assert slot.download(scan).content == PNG
    convert(store)
