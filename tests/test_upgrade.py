"""The last release's processes are running when this one migrates their database."""

import shutil

import pytest

from infra.countries import country_id
from manage.local.identity import user_upserted
from manage.local.service import PROCESSES
from tests.stored.readings import as_known
from tests.support import kyc
from tests.support.clients import passport_fields, succeeded
from tests.support.commands import (
    ASYNC,
    DISK_FULL,
    children,
    create,
    logged,
    on_write,
    outcome,
)
from tests.support.described import undescribed
from tests.support.full_account import decrypt_everything, fill_account, what_is_read
from tests.support.monitoring import values
from tests.support.ops import listed
from tests.support.problems import refused
from tests.support.released import install_released
from tests.support.restores import ERASURES_TOPIC, Dump, await_batch, await_ready, fault_of
from tests.support.rotation import active_in, dump, rows_under
from tests.support.scans import PDF, PNG, Slot, download_scan, stage_scan, upload_scan
from tests.support.stack import PATIENT
from tests.support.stores import Directory
from tests.support.subjects import export
from tests.support.waiting import eventually

pytestmark = pytest.mark.live

REENCRYPTION = "UPDATE job SET due_at = now(), leased_until = %s WHERE name = 're-encrypt'"
KEY_HASHES = "SELECT encode(idempotency_key, 'hex') FROM command WHERE idempotency_key IS NOT NULL"
ATTEMPTS = "SELECT attempts FROM command WHERE status = 'Pending'"


@pytest.fixture
def stack(live_stack, tmp_path):
    """`start` and `spawn` run the last release while PYTHONPATH is set; `run` never does."""
    stack = live_stack([], env={"PYTHONPATH": install_released(tmp_path)}, migrated=False)
    stack.spawn("migrate")
    stack.start(*PROCESSES)
    with undescribed():
        yield stack


def begin_a_rotation(stack):
    """The job is kept from starting, so everything stays under key 1."""
    eventually(lambda: stack.sql(f"{REENCRYPTION} RETURNING 1", "infinity"))
    stack.spawn("keys", "activate", stack.spawn("keys", "add").stdout.strip())
    for name in PROCESSES:
        eventually(lambda name=name: active_in(stack[name]) == 2)


def assert_web_is_shut_out(stack, account):
    user = account.user
    for answer in (
        create(user),
        create(user, headers=ASYNC),
        user.get("/persons"),
        stack.crm().snapshot(user.id, account.own.template_id),
        account.reviewer.get(f"{account.approved.path}/snapshot"),
    ):
        refused(answer, 503, "DATABASE_UNAVAILABLE")


def assert_commands_are_shut_out(stack, account):
    for command in (
        ["reencrypt"],
        ["erase", account.id, "--reason", "A request", "--kyc", "erase", "--yes"],
        ["keys", "retire", "1"],
    ):
        ended = stack.spawn(*command, check=False)
        assert ended.returncode == 1
        assert "PROFILE_DATABASE_UNAVAILABLE" in ended.stderr


def test_old_processes_are_shut_out_nothing_is_lost_and_new_ones_open_everything(stack):
    account = fill_account(stack, for_deals=False)
    waiting, newcomer = stack.new_investor(), stack.user()
    read = what_is_read(stack, account)
    stack.stop("web")
    stack.env["PIN_COMMAND_WAIT"] = "3"  # no new worker will answer it
    stack.start("web")
    stack.env |= PATIENT
    begin_a_rotation(stack)
    with on_write(stack, waiting, DISK_FULL):  # an outage, so the command stays parked
        parked = create(waiting, headers=ASYNC)
        assert stack.run("migrate").stdout.startswith("Applied")
    # An attempt that was under way may still be taken back, and the old relay goes on.
    stored = dump(stack, ["attempts", "not_before", "published_at"])
    [(attempts,)] = stack.sql(ATTEMPTS)

    stack.publish_raw(newcomer.id, b"{")
    stack.publish(user_upserted(newcomer.id))
    stack.sql(REENCRYPTION, None)
    assert_web_is_shut_out(stack, account)
    assert_commands_are_shut_out(stack, account)
    eventually(lambda: values(stack["identity"], "pin_identity_lag_records") == [2])
    eventually(lambda: logged(stack["worker"], "job waits for the end of an outage"))
    assert dump(stack, ["attempts", "not_before", "published_at"]) == stored
    assert stack.sql(ATTEMPTS)[0][0] <= attempts
    assert [name for name in PROCESSES if not stack[name].is_running] == []

    del stack.env["PYTHONPATH"]
    stack.stop("worker", "relay", "identity", "clock")
    stack.start("worker", "relay", "identity", "clock")
    assert_web_is_shut_out(stack, account)  # a new worker does not write for it either
    eventually(lambda: values(stack["clock"], "pin_processes_outdated") == [1, 0, 0, 0, 0])
    stack.stop("web")
    stack.start("web")

    assert outcome(stack, waiting, parked)[0] == 201
    assert (children(waiting), children(account.user)) == (["Проба"], [])
    assert eventually(newcomer.profile)["status"] == "Active"
    assert stack.sql("SELECT reason FROM dead_letter WHERE owner_id = %s", newcomer.id) == [
        ("NotJson",)
    ]
    eventually(lambda: not rows_under(stack, 1))
    stack.run("keys", "retire", 1)
    assert all(cell.clear for cell in decrypt_everything(stack))
    again = what_is_read(stack, account)
    assert as_known(again, read) == read
    assert export(stack, account.id).holds(account.marks.values()) == set(account.marks.values())
    ops, new = stack.staff("ops"), {stack[name].pid for name in PROCESSES}
    eventually(lambda: {each["pid"] for each in listed(ops, "processes")} == new)


def test_what_the_last_release_decided_and_answered_keeps_its_meaning(stack):
    reviewer, crm = stack.staff("reviewer"), stack.crm()
    users = verified, washed, waiting, outdated = [stack.new_investor() for _ in range(4)]
    approval = kyc.approved(kyc.submitted(verified), reviewer)
    twin = {"type": "PassportCis", "countryId": str(country_id("RU"))}
    twin["fields"] = {"number": "4500777777", "issuedAt": "2015-01-15"}
    twin_id = succeeded(verified.post(f"{approval.person_path}/documents", twin))["id"]
    templates = [
        verified.add_template(document_ids=[approval.passport_id])["id"],
        verified.add_template(document_ids=[approval.passport_id, twin_id])["id"],
        verified.add_template(verified.add_person()["id"])["id"],
    ]

    def snapshots(key):
        keys = [{"Idempotency-Key": f"{key}/{each}"} for each in templates]
        return [
            succeeded(crm.snapshot(verified.id, t, headers=k))
            for t, k in zip(templates, keys, strict=True)
        ]

    issued, child = snapshots("before"), succeeded(create(verified, key="child"))
    fraud = {"rejectionCode": "SuspectedFraud"}
    again = [
        kyc.applied_again(kyc.rejected(kyc.submitted(u), reviewer, **fraud)) for u in users[1:3]
    ]
    succeeded(washed.post(f"{again[0].path}/revoke"))
    ended = kyc.approved(kyc.submitted(outdated), reviewer)
    succeeded(outdated.patch(ended.person_path, {"lastName": "Пробников"}))
    ended_at = ended.current()["completedAt"]
    assert again[0].statuses()[0] == "NotVerified"
    plain_hashes = set(stack.sql(KEY_HASHES))
    slot = Slot(washed)
    cut_short = upload_scan(*slot.address, PDF[:60], content_type="application/pdf")
    unattached = stage_scan(*slot.address)
    assert PNG in map(Directory(stack).get, Directory(stack).names())

    stack.stop(*PROCESSES)
    stack.run("migrate")
    del stack.env["PYTHONPATH"]
    stack.start("web", "worker")
    assert slot.download(cut_short).content == PDF[:60]
    stack.start("clock")

    stored_hashes = set(stack.sql(KEY_HASHES))
    assert (len(stored_hashes), stored_hashes & plain_hashes) == (4, set())
    assert succeeded(create(verified, key="child")) == child
    assert children(verified) == ["Проба"]
    repeated = snapshots("before")
    assert [each["snapshotId"] for each in repeated] == [each["snapshotId"] for each in issued]
    for given in repeated, snapshots("after"):
        assert [each["verificationStatus"] for each in given] == ["Verified", *["NotVerified"] * 2]
        assert [each["person"]["isVerified"] for each in given] == [True, True, False]
        assert [each["isVerified"] for each in given[1]["documents"]] == [True, False]
    succeeded(waiting.post(f"{again[1].path}/revoke"))
    statuses = [user.profile()["verificationStatus"] for user in users]
    assert statuses == ["Verified", "Rejected", "Rejected", "Outdated"]
    assert ended.current() == ended.current() | {"outdatedAt": ended_at, "outdatedReason": None}
    same = {"type": "PassportRu", "fields": passport_fields(number="777777")}
    refused(verified.post(f"{approval.person_path}/documents", same), 409, "DOCUMENT_DUPLICATE")
    eventually(lambda: {cell.sealed[0] for cell in decrypt_everything(stack)} == {2})
    assert all(cell.clear for cell in decrypt_everything(stack))
    eventually(lambda: not stack.sql("SELECT 1 FROM scan WHERE backlog IS NOT NULL"))
    scans = [name for name in Directory(stack).names() if not name.startswith("ledger/")]
    assert [name for name in scans if ".sealed/" not in name] == []
    succeeded(slot.attach(unattached))
    assert [slot.download(each).content for each in (cut_short, unattached)] == [PDF[:60], PNG]
    assert (
        download_scan(verified, approval.person_id, approval.passport_id, approval.file_id).content
        == PNG
    )


def test_the_last_releases_erasures_are_entered_and_reach_a_backup_from_before_them(stack):
    whole, parent = stack.new_investor(), stack.new_investor()
    kept, standing = (
        kyc.approved(kyc.submitted(user), stack.staff("reviewer")) for user in (whole, parent)
    )
    spouse = parent.add_person()["id"]
    backup = Dump(stack)
    for subject in [whole.id, "--kyc", "keep"], [parent.id, "--person", spouse]:
        stack.spawn("erase", *subject, "--reason", "A request", "--yes")
    stack.stop(*PROCESSES)
    plain_files = shutil.copytree(stack.storage, stack.folder / "before")

    stack.run("migrate")
    del stack.env["PYTHONPATH"]
    stack.start(*PROCESSES)
    await_batch(stack)
    eventually(lambda: len(stack.read(ERASURES_TOPIC)) == 2)
    eventually(lambda: not stack.sql("SELECT 1 FROM verification WHERE NOT is_decision_sealed"))
    assert (standing.statuses(), fault_of(stack)) == (("Verified", "Approved"), None)

    stack.stop(*PROCESSES)
    backup.restore()
    shutil.copytree(plain_files, stack.storage, dirs_exist_ok=True)
    stack.run("migrate")
    stack.start(*PROCESSES)
    await_ready(stack)

    refused(whole.get("/me"), 410, "ERASED")
    refused(parent.get(f"/persons/{spouse}"), 404, "RECORD_NOT_FOUND")
    assert f"scans/{kept.file_id}.png" in export(stack, whole.id).files
    assert (standing.statuses(), fault_of(stack)) == (("Verified", "Approved"), None)


def test_what_the_last_release_stored_untidily_is_saved_found_and_stays_approved(stack):
    owner, managed, stranger = stack.new_investor(), stack.user(), stack.new_investor()
    external = {"ContactsManagedBy": "External", "LastName": " Тест\u006fв", "MiddleName": "-"}
    stack.publish(user_upserted(managed.id, **external))
    eventually(managed.profile)
    own = f"/persons/{owner.self_id}"
    form = {"lastName": "Пр\u006fбников", "firstName": "Тестоff", "middleName": "нет"}
    succeeded(owner.patch(own, form))
    typed = {"number": "сер. KA № 4820571", "personalNumber": "n/a", "issuedAt": "2020-01-15"}
    passport = {"type": "PassportCis", "countryId": str(country_id("UZ")), "fields": typed}
    zeros = passport | {"fields": typed | {"number": "0000000"}}
    ids = [succeeded(owner.post(f"{own}/documents", each))["id"] for each in (passport, zeros)]
    contacts = {"contacts": {"email": "тест@example.org", "address": "-"}}
    template = owner.add_template(document_ids=ids, **contacts)
    approvals = [
        kyc.approved(application, stack.staff("reviewer"))
        for application in (kyc.submitted(owner, *ids), kyc.submitted(managed))
    ]
    person = succeeded(owner.get(own))
    documents = succeeded(stack.crm().snapshot(owner.id, template["id"]))["documents"]
    assert [each["fields"]["number"] for each in documents] == ["CEPKA4820571", "0000000"]

    stack.stop(*PROCESSES)
    stack.run("migrate")
    del stack.env["PYTHONPATH"]
    stack.start("web", "worker", "identity")

    assert as_known(succeeded(owner.patch(own, form)), person) == person
    saved = succeeded(owner.patch(f"/requisite-templates/{template['id']}", contacts))
    assert (saved["version"], saved["contacts"]) == (1, template["contacts"])
    for each, sent in zip(documents, (passport, zeros), strict=True):
        for fields in {}, sent["fields"], each["fields"]:
            path = f"{own}/documents/{each['id']}"
            assert succeeded(owner.patch(path, {"fields": fields}))["changedFields"] == []
    tidy = passport | {"fields": typed | {"number": "KA4820571"}}
    for each in passport, tidy:
        refused(owner.post(f"{own}/documents", each), 409, "DOCUMENT_DUPLICATE")

    mended = succeeded(owner.patch(own, {"lastName": "Пробников", "middleName": None}))
    assert (mended["lastName"], mended["middleName"]) == ("Пробников", None)
    theirs = f"/persons/{managed.self_id}"
    for name in {"lastName": external["LastName"], "middleName": "-"}, {"lastName": "Тестов"}:
        assert succeeded(managed.patch(theirs, name))["lastName"] == external["LastName"]
    stack.publish(user_upserted(managed.id, 2, **external))
    eventually(lambda: succeeded(managed.get(theirs))["lastName"] == "Тестов")
    assert [each.statuses() for each in approvals] == [("Verified", "Approved")] * 2
    deal = succeeded(stack.crm().snapshot(owner.id, template["id"]))
    assert deal["verificationStatus"] == "Verified"

    stack.run("reencrypt")
    refused(owner.post(f"{own}/documents", tidy), 409, "DOCUMENT_DUPLICATE")
    copy = succeeded(stranger.post(f"/persons/{stranger.self_id}/documents", tidy))["id"]
    reviewer = stack.staff("reviewer")
    request = kyc.taken(kyc.submitted(stranger, copy), reviewer)
    shown = succeeded(reviewer.get(f"{request.path}/snapshot"))["documents"]
    assert [each["otherAccounts"] for each in shown] == [0, 1]
