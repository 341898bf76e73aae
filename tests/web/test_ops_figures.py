"""The console's figures count what was done, once."""

from unittest import mock

import pytest

from actors.jobs import reminder
from actors.jobs.reminder import NAME as REMINDER
from tests.support.clients import succeeded
from tests.support.commands import create
from tests.support.ops import OPS, listed, overview
from tests.support.reminders import expiring_soon
from tests.support.scans import Slot, stage_scan, upload_scan


@pytest.fixture
def stack(new_stack):
    stack = new_stack()
    stack.tick()
    return stack


def counts(stack, ops, part, name):
    stack.report()
    (found,) = listed(ops, part, name=name)
    return found["runs"], found["refusals"], found["failures"]


def test_a_late_message_of_a_parked_command_is_no_second_run(stack, ops, investor):
    with stack.without_worker():
        assert [create(investor).status_code for _ in range(5)] == [202] * 5
    stack.run_parked()
    assert len(stack.mailbox.waiting) == 5

    stack.work()

    assert counts(stack, ops, "actors", "createPerson") == (5, 0, 0)


def test_each_event_counts_in_both_directions(stack, ops):
    for _ in range(7):
        stack.new_investor()
    stack.publish_raw(None, b"{")

    published = len(stack.read())

    assert counts(stack, ops, "actors", "identity-users-sync") == (8, 1, 0)
    assert counts(stack, ops, "actors", "relay_outbox") == (published, 0, 0) == (7, 0, 0)


def test_reads_and_snapshots_count_and_the_consoles_own_polling_does_not(stack, ops, investor, crm):
    template = investor.add_template(None, [investor.add_passport()["id"]])
    for _ in range(3):
        succeeded(crm.snapshot(investor.id, template["id"]))
    succeeded(investor.get("/me/access-log"))
    assert stack.user().get("/me/access-log").status_code == 404
    overview(ops)

    assert counts(stack, ops, "operations", "getRequisiteSnapshot") == (3, 0, 0)
    assert counts(stack, ops, "operations", "listMyAccessLog") == (2, 1, 0)
    (objective,) = listed(ops, "objectives", name="crm", requests=3, failures=0)
    assert sum(minute["runs"] for minute in objective["minutes"]) == 3
    assert not listed(ops, "operations", area="admin")


def test_drawing_counts_each_file_and_names_the_flaws(stack, ops, investor):
    _, person_id, document_id = address = Slot(investor).address
    upload_scan(*address)
    other = {"fileId": stage_scan(*address, b"no picture")["fileId"]}
    assert (
        investor.post(f"/persons/{person_id}/documents/{document_id}/scans", other).status_code
        == 422
    )

    assert counts(stack, ops, "actors", "drawScan") == (2, 1, 0)
    assert listed(ops, "scanFlaws", code="UnsupportedType", count=1)


def test_the_ledgers_figures_follow_the_sealing(stack, ops, investor):
    before = overview(ops)
    assert before["backlogs"]["unsealedAudit"]["count"] > 0

    stack.keep_ledger()

    after = overview(ops)
    assert after["backlogs"]["unsealedAudit"]["count"] == 0
    assert after["ledger"]["batch"] == before["ledger"]["batch"] + 1


def test_a_job_says_what_its_last_five_runs_did_from_the_shell_too(stack, ops):
    def runs():
        (job,) = listed(ops, "jobs", name=REMINDER)
        return [(each["done"], each["made"], each["operator"]) for each in job["runs"]]

    expiring_soon(stack.new_investor()), stack.new_investor().add_passport()
    succeeded(ops.post(f"{OPS}/jobs/run", {"name": REMINDER}))
    stack.tick()
    expiring_soon(stack.new_investor())

    told = stack.run("remind", env={"PIN_OPERATOR": "specimen"}).stdout

    assert told.endswith("Went through 3 persons. Reminders sent: 1.\n")
    assert runs() == [(3, 1, "specimen"), (2, 1, None)]
    for _ in range(4):
        stack.run("remind")
    assert [made for _, made, _ in runs()] == [0, 0, 0, 0, 1]


def test_a_job_that_crashes_says_why(stack, ops):
    succeeded(ops.post(f"{OPS}/jobs/run", {"name": REMINDER}))

    with mock.patch.object(reminder, "count_persons", side_effect=ValueError("Меткин")):
        stack.tick()

    ((run,),) = [job["runs"] for job in listed(ops, "jobs", name=REMINDER)]
    assert (run["succeeded"], run["error"]) == (False, "ValueError")


def test_keys_show_each_step_of_two_rotations(stack, ops, investor):
    def keys():
        stack.report()
        return {each["version"]: (each["state"], each["records"]) for each in listed(ops, "keys")}

    stack.keep_ledger()
    for old, new in (1, 2), (2, 3):
        stack.run("keys", "add")
        assert keys() == {old: ("active", None), new: ("added", None)}
        assert listed(ops, "processes", keyVersions=[old, new], activeKey=old)

        stack.run("keys", "activate", new)
        (state, records), active = keys().values()
        assert (state, active) == ("draining", ("active", 0))
        assert records > 0

        stack.run("reencrypt")
        assert keys() == {old: ("retirable", 0), new: ("active", records)}

        stack.run("keys", "retire", old)
        assert keys() == {new: ("active", None)}


def test_a_key_that_this_process_has_yet_to_take_is_not_offered_for_retiring(stack, ops, investor):
    stack.run("keys", "add")
    stack.run("keys", "activate", 2)
    stack.run("keys", "activate", 1)

    assert [each["state"] for each in listed(ops, "keys")] == ["active", "added"]
