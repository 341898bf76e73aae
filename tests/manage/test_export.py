"""The archive that answers an access request."""

import shutil
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest.mock import ANY
from uuid import uuid4

import pytest

from manage.local.system import HOST
from tests.support.clients import succeeded
from tests.support.full_account import fill_account, leave_erasure, new_mark
from tests.support.scans import PDF, PNG, Slot, stage_scan, upload_scan
from tests.support.subjects import Archive, damage, erase, export
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def account(stack):
    account = fill_account(stack)
    succeeded(stack.staff("care").get(f"/users/{account.id}"))
    return account


def attempt(stack, user_id, out, *options, **how):
    return stack.run("export-subject", user_id, "--out", out, *options, check=False, **how)


def test_the_archive_holds_the_whole_account_and_no_other(stack, account):
    mark = new_mark()
    stack.new_investor(LastName=mark)
    reason = leave_erasure(stack, account.user)
    archive = export(stack, account.id)
    data, held = archive.data, {reason, *account.marks.values()}

    assert archive.holds([mark, *held]) == held
    assert data["profile"] == account.user.profile()
    templates = succeeded(account.user.get("/requisite-templates"))["items"]
    assert [each | {"warnings": ANY} for each in data["templates"]] == templates
    for person, part in zip(data["persons"], (account.own, account.spouse), strict=True):
        [document] = person["documents"]
        assert document["fields"] == part.snapshot["documents"][0]["fields"]
        assert archive.files[document["scans"][0]["path"]].startswith(PNG)
    rejected, approved = data["verificationRequests"]
    assert (rejected["status"], rejected["comment"]) == ("Rejected", account.marks["comment"])
    assert approved["documents"][0]["fields"]["number"] == account.own.passport_number
    received = [(each["role"], each["service"]) for each in data["disclosures"]]
    assert received[:3] == [("Service", "crm"), ("Service", "crm"), ("Care", None)]


def test_staff_are_not_named(stack, account):
    export(stack, account.id, env={"PIN_OPERATOR": "on-call-operator"})
    assert not export(stack, account.id).holds([account.reviewer.id, "on-call-operator"])


def test_one_persons_archive_holds_nothing_of_the_other(stack, account):
    marks = set(account.marks.values())
    hers = {mark for name, mark in account.marks.items() if name.startswith("spouse")}
    his = marks - hers - {account.marks["dead_letter"]}
    for part, other, own in (account.spouse, account.own, hers), (account.own, account.spouse, his):
        archive = export(stack, account.id, "--person", part.person_id)
        assert archive.holds(marks) == own
        ids = other.person_id, other.passport_id, other.file_id, other.template_id
        assert not archive.holds([*ids, other.snapshot["snapshotId"]])
        assert part.snapshot["snapshotId"] in archive.data["disclosures"][0]["recordIds"]


def test_a_template_that_changed_hands_brings_nothing_of_its_first_person(stack, crm):
    name, address = new_mark(), new_mark()
    user = stack.new_investor(LastName=name)
    template = user.add_template(contacts={"address": address})
    succeeded(crm.snapshot(user.id, template["id"], headers={"Idempotency-Key": "deal"}))
    spouse_id = user.add_person()["id"]
    handed = {"personId": spouse_id, "contacts": None}
    succeeded(user.patch(f"/requisite-templates/{template['id']}", handed))
    assert not export(stack, user.id, "--person", spouse_id).holds([name, address, user.self_id])


def test_archived_records_and_scans_not_yet_cleaned_up_are_included(stack, investor):
    slot = Slot(investor, investor.add_person()["id"])
    upload_scan(*slot.address, name="attached")
    succeeded(
        slot.remove(upload_scan(*slot.address, name="removed", content_type="application/pdf"))
    )
    stage_scan(*slot.address, name="staged")
    template = investor.add_template(slot.person_id)
    person = f"/persons/{slot.person_id}"
    document = f"{person}/documents/{slot.document['id']}"
    for path in f"/requisite-templates/{template['id']}", document, person:
        succeeded(investor.post(f"{path}/archive"))

    archive = export(stack, investor.id)
    person = archive.data["persons"][1]
    records = person, *person["documents"], *archive.data["templates"]
    assert [record["status"] for record in records] == ["Archived"] * 3
    scans = person["documents"][0]["scans"]
    assert [
        (each["fileName"], each["state"], archive.files.get(each["path"])) for each in scans
    ] == [
        ("attached", "Attached", PNG),
        ("removed", "Removed", PDF),
        ("staged", "Uploading", None),
    ]


def test_a_hostile_file_name_stays_text(stack, investor):
    slot = Slot(investor)
    names = "../../data.json", "/etc/x", 'C:\\x "$(y)".png'
    scans = [upload_scan(*slot.address, name=name) for name in names]
    archive = export(stack, investor.id)
    assert set(archive.files) == {"data.json", *(f"scans/{scan['fileId']}.png" for scan in scans)}
    exported = archive.data["persons"][0]["documents"][0]["scans"]
    assert [scan["fileName"] for scan in exported] == [scan["fileName"] for scan in scans]


def test_the_file_is_private_and_the_export_is_on_record(stack, investor, care, tmp_path):
    out = tmp_path / "subject.zip"
    assert attempt(stack, investor.id, out, env={"PIN_OPERATOR": "on-call"}).returncode == 0
    assert list(tmp_path.iterdir()) == [out]
    assert stat.S_IMODE(out.stat().st_mode) == 0o600
    [seen] = succeeded(investor.get("/me/access-log"))["items"]
    assert (seen["action"], seen["role"]) == ("exportSubject", "Operator")
    last = succeeded(care.get(f"/users/{investor.id}/audit"))["items"][0]
    assert (last["action"], last["actorId"]) == ("exportSubject", "on-call")


def test_an_existing_file_or_link_is_refused_before_anything_is_read(stack, investor, tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.write_text("mine")
    link.symlink_to(tmp_path / "nowhere")
    for out in file, link:
        assert "exists already" in attempt(stack, investor.id, out).stderr
    assert "Cannot write --out" in attempt(stack, investor.id, tmp_path / "no" / "folder").stderr
    assert (file.read_text(), link.is_symlink(), link.exists()) == ("mine", True, False)
    assert succeeded(investor.get("/me/access-log"))["items"] == []


@pytest.mark.live
def test_a_file_that_appears_meanwhile_is_not_overwritten(stack, investor, tmp_path):
    out = tmp_path / "subject.zip"
    with ThreadPoolExecutor() as pool, closing(stack.connect()) as connection:
        connection.cursor().execute("LOCK audit IN SHARE MODE")
        running = pool.submit(stack.spawn, "export-subject", investor.id, "--out", out, check=False)
        held = "SELECT 1 FROM pg_locks WHERE relation = 'audit'::regclass AND NOT granted"
        eventually(lambda: stack.sql(held))
        out.write_text("mine")
    assert running.result().returncode == 1
    assert out.read_text() == "mine"


def test_storage_that_is_down_leaves_no_file(stack, account, tmp_path):
    with socket.socket() as deaf:
        deaf.bind((HOST, 0))
        s3 = {
            "PIN_STORAGE_URL": "s3://scans",
            "PIN_S3_ENDPOINT": f"http://{HOST}:{deaf.getsockname()[1]}",
            "PIN_S3_ACCESS_KEY": "specimen",
            "PIN_S3_SECRET_KEY": "specimen",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        unmounted = {"PIN_STORAGE_URL": (stack.folder / "empty").as_uri()}
        for env in s3, unmounted:
            result = attempt(stack, account.id, tmp_path / "subject.zip", env=env)
            assert result.returncode == 1
            assert "PROFILE_STORAGE_UNAVAILABLE" in result.stderr
            assert not list(tmp_path.iterdir())


def test_damage_is_named_and_the_rest_is_exported_only_on_request(stack, tmp_path):
    account, out = fill_account(stack), tmp_path / "subject.zip"
    damage(stack, "document", "details", account.spouse.passport_id)
    shutil.rmtree(stack.storage / "kept" / f"{account.id}_{account.own.file_id}.sealed")
    gaps = f"document {account.spouse.passport_id}, scans/{account.own.file_id}.png"

    assert gaps in attempt(stack, account.id, out).stderr
    assert not out.exists()
    assert gaps in attempt(stack, account.id, out, "--incomplete").stdout
    data = Archive.read(out).data
    assert [len(person["documents"]) for person in data["persons"]] == [1, 0]
    assert data["unreadable"] == [f"document {account.spouse.passport_id}"]


def test_an_unknown_or_erased_subject_gives_no_file(stack, investor, account, tmp_path):
    out = tmp_path / "subject.zip"
    assert "PROFILE_NOT_FOUND" in attempt(stack, uuid4(), out).stderr
    foreign = attempt(stack, investor.id, out, "--person", account.own.person_id)
    assert "PROFILE_RECORD_NOT_FOUND" in foreign.stderr
    erase(stack, investor.id)
    assert "PROFILE_ERASED" in attempt(stack, investor.id, out).stderr
    assert not list(tmp_path.iterdir())
