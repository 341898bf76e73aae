"""An account's room for scans. Here it is 50 MiB, and a page counts as 4."""

from datetime import timedelta
from unittest import mock

import pytest

from contracts.scan_file import Flaw, Flawed
from infra.drawing import decoder
from tests.support.clients import succeeded
from tests.support.files import pdf
from tests.support.problems import refused
from tests.support.scans import PNG, Slot, stage_scan, upload_scan
from tests.support.stores import Directory
from tests.support.subjects import damage, export

MIB = 1024 * 1024
DAY = timedelta(days=1, minutes=1)


@pytest.fixture(scope="module")
def stack(factory):
    with factory.stepped(env={"PIN_SCAN_QUOTA_MIB": 50}) as shared:
        yield shared


@pytest.fixture
def slot(investor):
    return Slot(investor)


def require_no_room(response):
    problem = refused(response, 409, "LIMIT_REACHED")
    assert (problem["kind"], problem["limit"]) == ("scanMebibytes", 50)
    assert "Remove those that you no longer need" in problem["title"]


def of_a_relative(investor):
    return Slot(investor, investor.add_person()["id"])


def test_unused_links_of_all_persons_count_to_the_byte_and_only_for_their_account(stack, slot):
    other = of_a_relative(slot.user)
    succeeded(slot.announce(20 * MIB))
    succeeded(other.announce(17 * MIB))

    require_no_room(slot.announce(MIB + 1))
    succeeded(slot.announce(MIB))
    require_no_room(other.announce(1))
    succeeded(Slot(stack.new_investor()).announce(20 * MIB))


def test_unused_links_and_removed_scans_free_their_room_a_day_later(stack, slot):
    succeeded(slot.announce(20 * MIB))
    succeeded(slot.remove(upload_scan(*slot.address, PNG.ljust(3 * MIB))))
    require_no_room(slot.announce(20 * MIB))

    with stack.later(DAY):
        stack.tick()
        slot.user = stack.user(slot.user.id)
        succeeded(slot.announce(20 * MIB))
        succeeded(slot.announce(20 * MIB))


def test_the_pages_of_an_archived_document_of_an_archived_person_count(slot):
    old = of_a_relative(slot.user)
    upload_scan(*old.address, pdf(pages=7))
    succeeded(slot.user.post(old.path.replace("/scans", "/archive")))
    succeeded(slot.user.post(f"/persons/{old.person_id}/archive"))

    require_no_room(slot.announce(18 * MIB))
    succeeded(slot.announce(17 * MIB))


def test_beyond_the_quota_nothing_more_is_drawn_and_all_stays_readable(stack, slot):
    content = pdf(pages=13)
    first, second = stage_scan(*slot.address, content), stage_scan(*slot.address, content)
    succeeded(slot.attach(first))

    require_no_room(slot.attach(second))

    assert Directory(stack).parts_of(second) == {"original"}
    assert slot.download(first).content == content
    assert content in export(stack, slot.user.id).files.values()
    succeeded(slot.remove(first))


def test_a_file_that_is_refused_half_way_leaves_no_pages(stack, slot):
    def failing_late(_, keep):
        keep(1, b"page", b"thumbnail")
        raise Flawed(Flaw.TOO_COSTLY)

    upload = stage_scan(*slot.address)
    with mock.patch.object(decoder, "draw", failing_late):
        refused(slot.attach(upload), 422, "SCAN_INVALID")

    assert Directory(stack).parts_of(upload) == {"original"}


def test_a_damaged_row_counts_as_the_largest_file_and_stops_no_upload(stack, slot):
    damage(stack, "scan", "details", succeeded(slot.announce())["fileId"])

    succeeded(slot.announce(20 * MIB))
    require_no_room(slot.announce())
