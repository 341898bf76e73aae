"""The rules about scans, which are the same on every back end."""

from datetime import datetime, timedelta
from uuid import uuid4

import pytest

from contracts.kit.clock import now
from manage.local.identity import user_blocked
from tests.support.clients import succeeded
from tests.support.problems import invalid_fields, refused
from tests.support.scans import PNG, Slot, stage_scan, upload_scan


@pytest.fixture
def slot(investor):
    return Slot(investor)


def test_links_last_five_minutes(slot):
    scan = upload_scan(*slot.address)
    life = timedelta(minutes=5)
    earliest = now().replace(microsecond=0) + life

    upload, link = slot.announce(), slot.link(scan)

    assert (upload.status_code, link.status_code) == (201, 200)
    for response in (upload, link):
        expires_at = datetime.fromisoformat(response.json()["expiresAt"])
        assert earliest <= expires_at <= now() + life


def test_a_file_id_works_only_for_its_document(stack, investor, slot):
    others = [
        Slot(investor),
        Slot(investor, investor.add_person()["id"]),
        Slot(stack.new_investor()),
    ]
    staged, attached = stage_scan(*slot.address), upload_scan(*slot.address)

    for other in others:
        for file in (staged, attached, {"fileId": str(uuid4())}):
            for call in (other.attach, other.link, other.remove):
                refused(call(file), 404, "RECORD_NOT_FOUND")
        assert other.listed() == []
    assert len(succeeded(slot.attach(staged))["scans"]) == 2


def test_someone_elses_document_is_not_found(stack, slot):
    staged, attached = stage_scan(*slot.address), upload_scan(*slot.address)
    same = Slot(stack.new_investor(), slot.person_id, slot.document)

    for response in (
        same.announce(),
        same.attach(staged),
        same.link(attached),
        same.remove(attached),
    ):
        refused(response, 404, "RECORD_NOT_FOUND")
    assert slot.listed() == [attached]


def test_a_document_holds_ten_scans_and_removing_one_makes_room(slot):
    scans = [upload_scan(*slot.address) for _ in range(10)]
    eleventh = stage_scan(*slot.address)

    assert refused(slot.attach(eleventh), 409, "LIMIT_REACHED")["limit"] == 10
    assert succeeded(slot.remove(scans[0]))["scans"] == scans[1:]
    assert len(succeeded(slot.attach(eleventh))["scans"]) == 10
    upload_scan(*Slot(slot.user).address)


def test_a_removed_scan_does_not_come_back(slot):
    scan = upload_scan(*slot.address)
    succeeded(slot.remove(scan))

    for call in (slot.link, slot.attach, slot.remove):
        refused(call(scan), 404, "RECORD_NOT_FOUND")


def test_scans_leave_the_version_alone_and_publish_nothing(stack, investor, slot):
    def state():
        events = "SELECT id FROM outbox WHERE key IN (%s, %s) ORDER BY id"
        person = succeeded(investor.get(f"/persons/{slot.person_id}"))
        return person, stack.sql(events, slot.person_id, investor.id)

    person, events = state()
    upload = stage_scan(*slot.address)
    answers = [slot.attach(upload), slot.remove(upload)]

    assert events
    assert state() == (person, events)
    assert [answer.headers["ETag"] for answer in answers] == [f'"{person["version"]}"'] * 2


def test_if_match_takes_the_persons_version(slot):
    upload = stage_scan(*slot.address)
    version = slot.document["personVersion"]

    refused(slot.attach(upload, headers={"If-Match": f'"{version - 1}"'}), 412, "VERSION_CONFLICT")
    succeeded(slot.attach(upload, headers={"If-Match": f'"{version}"'}))


def test_a_repeated_request_gets_the_same_upload(slot):
    key = {"Idempotency-Key": "upload"}

    assert succeeded(slot.announce(headers=key)) == succeeded(slot.announce(headers=key))


@pytest.mark.parametrize(
    "wrong",
    [{"fileName": " "}, {"size": 0}, {"size": "1"}],
    ids=str,
)
def test_an_unusable_description_names_its_field(slot, wrong):
    file = {"fileName": "scan", "contentType": "image/png", "size": 1} | wrong

    assert invalid_fields(slot.user.post(f"{slot.path}/uploads", file)) == set(wrong)


@pytest.mark.parametrize("what", ["DOCUMENT", "PERSON"])
def test_scans_of_an_archived_record_can_be_seen_but_not_changed(investor, what):
    slot = Slot(investor, investor.add_person()["id"])
    staged, attached = stage_scan(*slot.address), upload_scan(*slot.address)
    record = (
        slot.path.removesuffix("/scans") if what == "DOCUMENT" else f"/persons/{slot.person_id}"
    )
    succeeded(investor.post(f"{record}/archive"))

    for response in (slot.announce(), slot.attach(staged), slot.remove(attached)):
        refused(response, 409, f"{what}_ARCHIVED")
    assert slot.download(attached).content == PNG


def test_scans_under_review_stay_as_they_are(investor, slot):
    staged, attached = stage_scan(*slot.address), upload_scan(*slot.address)
    draft = investor.post("/verification-requests", {"documentIds": [slot.document["id"]]})
    succeeded(investor.post(f"/verification-requests/{succeeded(draft)['id']}/submit"))

    for response in (slot.announce(), slot.attach(staged), slot.remove(attached)):
        refused(response, 409, "VERIFICATION_IN_PROGRESS")


def test_seeing_and_changing_scans_are_separate_permissions(stack, investor, slot):
    def allowed(permission):
        user = stack.user(investor.id, permissions=[f"profile.documents.{permission}"])
        return Slot(user, slot.person_id, slot.document)

    scan = upload_scan(*allowed("manage-self").address)
    viewer = allowed("view-self")

    for response in (viewer.announce(), viewer.attach(scan), viewer.remove(scan)):
        refused(response, 403, "FORBIDDEN")
    refused(allowed("manage-self").link(scan), 403, "FORBIDDEN")
    assert viewer.download(scan).content == PNG


def test_a_blocked_user_gets_no_link(stack, investor, slot):
    scan = upload_scan(*slot.address)
    stack.publish(user_blocked(investor.id, 2))

    refused(slot.link(scan), 403, "BLOCKED")
    refused(slot.announce(), 403, "BLOCKED")
