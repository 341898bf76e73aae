"""Attaching draws the file: its verdict, its pages, and the commands around a slow one."""

import re
from contextlib import contextmanager
from datetime import timedelta
from io import BytesIO
from threading import Event
from unittest import mock

import pytest
from PIL import Image

from infra.drawing import decoder
from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.commands import create, outcome, state
from tests.support.files import blank_png, corners, pdf, saved, sheet
from tests.support.problems import refused
from tests.support.scans import JPEG, PNG, Slot, follow, stage_scan, upload_scan
from tests.support.subjects import damage

LONG = PNG + b"long"


@pytest.fixture
def slot(investor):
    return Slot(investor)


@pytest.mark.parametrize(
    "hint",
    [{}, *({"contentType": each} for each in (None, "", "image/jpg", "image/heic", "a\r\nb", [5]))],
    ids=str,
)
def test_the_content_decides_whatever_the_label(slot, hint):
    file = {"fileName": "IMG_1.HEIC", "size": len(JPEG)} | hint
    upload = succeeded(slot.user.post(f"{slot.path}/uploads", file))
    assert follow("PUT", upload["url"], data=JPEG).status_code == 200

    (scan,) = succeeded(slot.attach(upload))["scans"]

    assert upload["headers"]["Content-Type"] in ("image/heic", "application/octet-stream")
    assert (scan["fileName"], scan["contentType"]) == ("IMG_1.HEIC", "image/jpeg")
    assert slot.download(scan).headers["Content-Disposition"].endswith("IMG_1.HEIC.jpg")


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (lambda: b"Only some text.", "UnsupportedType"),
        (lambda: pdf(password=b"1234"), "PasswordProtected"),
        (lambda: pdf()[:300], "Damaged"),
        (lambda: pdf(pages=51), "TooManyPages"),
        (lambda: blank_png(20_000, 20_000), "TooLarge"),
    ],
)
def test_a_file_that_cannot_be_shown_is_refused_and_examined_once(slot, content, code):
    upload = stage_scan(*slot.address, content())

    with mock.patch.object(decoder, "draw", wraps=decoder.draw) as draw:
        answers = [refused(slot.attach(upload), 422, "SCAN_INVALID") for _ in range(2)]

    assert [[each["code"] for each in answer["errors"]] for answer in answers] == [[code]] * 2
    assert (draw.call_count, slot.listed()) == (1, [])
    refused(slot.link(upload), 404, "RECORD_NOT_FOUND")


def test_the_owner_and_the_reviewer_get_the_pages_and_nobody_gets_the_key(slot, reviewer):
    scan = upload_scan(*slot.address, saved(sheet(), "TIFF", sheet(300, 600).rotate(180)))
    draft = succeeded(slot.user.post(kyc.REQUESTS, {"documentIds": [slot.document["id"]]}))
    path = f"{kyc.REQUESTS}/{draft['id']}"
    succeeded(slot.user.post(f"{path}/submit"))
    succeeded(reviewer.post(f"{path}/take"))
    own, snapshot = slot.link(scan), reviewer.get(f"{path}/snapshot")

    for link in succeeded(own), succeeded(snapshot)["documents"][0]["scans"][0]:
        pages = link["pages"]
        assert [(page["width"], page["height"]) for page in pages] == [(320, 200), (300, 600)]
        served = [follow("GET", page["url"]) for page in pages]
        assert {each.headers["Content-Type"] for each in served} == {"image/jpeg"}
        assert [corners(each.content).index("black") for each in served] == [0, 3]
        small = follow("GET", pages[1]["thumbnailUrl"]).content
        assert Image.open(BytesIO(small)).size == (120, 240)
    assert not re.search(r'"[\w+/]{43}="', own.text + snapshot.text)


@contextmanager
def slow_drawing(stack):
    """In this block a `LONG` file is never finished, and whoever attaches it gets 202."""
    released, draw = Event(), decoder.draw

    def held(content, keep):
        content = b"".join(content)
        assert content != LONG or released.wait(60)
        return draw([content], keep)

    with mock.patch.object(decoder, "draw", held):
        try:
            yield
        finally:
            released.set()
            stack.mailbox.finish_drawing()


def not_awaiting(stack):
    return mock.patch.object(stack.mailbox, "awaits_drawing", False)


def attach_long(stack, slot, **options):
    upload = stage_scan(*slot.address, LONG)
    with not_awaiting(stack):
        accepted = slot.attach(upload, **options)
    assert state(slot.user, accepted)["status"] == "Pending"
    return accepted


def test_a_long_file_gets_202_and_other_commands_pass_it(stack, slot):
    user, version = slot.user, {"If-Match": f'"{slot.document["personVersion"]}"'}
    with slow_drawing(stack):
        accepted = attach_long(stack, slot, headers=version)
        succeeded(create(user))
        succeeded(user.patch(f"/persons/{slot.person_id}", {"middleName": "Пробович"}))
        user.add_document(slot.person_id, "Custom", title="Licence")
        for _ in range(6):  # more than a failing command is given
            with stack.later(timedelta(seconds=1)):
                stack.sql("UPDATE command SET not_before = now() WHERE status = 'Pending'")
                stack.run_parked()
        assert state(user, accepted)["status"] == "Pending"

    status, document = outcome(stack, user, accepted)
    assert (status, len(document["scans"])) == (200, 1)


def test_a_submission_and_all_after_it_wait_for_a_long_file(stack, slot, reviewer):
    user = slot.user
    draft = succeeded(user.post(kyc.REQUESTS, {"documentIds": [slot.document["id"]]}))
    path = f"{kyc.REQUESTS}/{draft['id']}"
    with slow_drawing(stack):
        sent = [attach_long(stack, slot)]
        # A sleep would hold a thread that other accounts need.
        with mock.patch("actors.kit.command.time.sleep") as sleep, not_awaiting(stack):
            sent += [user.post(f"{path}/{move}") for move in ("submit", "revoke")]
        assert not sleep.called
        stack.run_parked()
        assert [state(user, each)["status"] for each in sent] == ["Pending"] * 3

    attached, submitted, revoked = (outcome(stack, user, each) for each in sent)
    assert (attached[0], submitted[1]["status"], revoked[1]["status"]) == (
        200,
        "Submitted",
        "Revoked",
    )


def test_a_repeat_of_a_waiting_attachment_gets_the_same_command(stack, slot):
    upload = stage_scan(*slot.address, LONG)
    headers = {"If-Match": f'"{slot.document["personVersion"]}"', "Idempotency-Key": "attach"}
    with slow_drawing(stack), not_awaiting(stack):
        first = slot.attach(upload, headers=headers)
        succeeded(slot.user.patch(f"/persons/{slot.person_id}", {"middleName": "Пробович"}))
        again = slot.attach(upload, headers=headers)

    assert (again.status_code, again.json()) == (202, first.json())
    assert outcome(stack, slot.user, again)[0] == 200


def test_one_damaged_scan_does_not_hide_a_request(stack, investor, reviewer):
    application = kyc.taken(kyc.submitted(investor), reviewer)
    damage(stack, "scan", "details", application.file_id)

    (scan,) = succeeded(reviewer.get(f"{application.path}/snapshot"))["documents"][0]["scans"]

    assert (scan["pages"], scan["problem"]) == ([], "Damaged")
    refused(follow("GET", scan["url"]), 500, "RECORD_UNREADABLE")


def test_with_no_worker_the_clock_draws_the_file(stack, slot):
    good, unsent = stage_scan(*slot.address), succeeded(slot.announce())
    with stack.without_worker():
        accepted = [slot.attach(good), slot.attach(unsent)]
    stack.mailbox.waiting.clear()

    assert [outcome(stack, slot.user, each)[0] for each in accepted] == [200, 422]


def test_a_drawing_whose_process_died_is_taken_up_when_its_lease_ends(stack, slot):
    upload = stage_scan(*slot.address)
    busy = "UPDATE scan SET busy_until = now() + interval '25 seconds' WHERE id = %s"
    stack.sql(busy, upload["fileId"])

    accepted = slot.attach(upload)
    stack.run_parked()
    stack.mailbox.finish_drawing()
    assert stack.sql("SELECT is_aside FROM command WHERE status = 'Pending'") == [(True,)]

    stack.advance(timedelta(seconds=25))
    assert outcome(stack, slot.user, accepted)[0] == 200


def test_a_decoder_that_cannot_start_fails_the_command_and_not_the_file(stack, slot):
    upload = stage_scan(*slot.address, LONG)

    with mock.patch.object(decoder, "COMMAND", ["false"]):
        accepted = slot.attach(upload)
        for _ in range(12):
            stack.sql("UPDATE command SET not_before = now() WHERE status = 'Pending'")
            stack.run_parked()
            stack.mailbox.finish_drawing()
        assert state(slot.user, accepted)["httpStatus"] == 500

    succeeded(slot.attach(upload))
