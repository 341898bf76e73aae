"""The figures at /ops: what was done, by jobs too, and how far a rotation has come."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from manage.local.identity import user_upserted
from models.scan import Backlog
from tests.support import reminders
from tests.support.clients import succeeded
from tests.support.commands import ASYNC, create, outcome, stopped
from tests.support.ops_console import Operator, button, damaged
from tests.support.rotation import activate_new_key, key_file, rows_under
from tests.support.scans import PNG, Slot, stage_scan, upload_scan

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def stack(factory):
    with factory.live() as stack:
        yield stack


def count(console, part, name):
    named = console.row(part).filter(has=console.page.get_by_text(name, exact=True))
    return named.get_by_role("cell").nth(1)


def test_each_write_event_read_and_snapshot_counts_once(browser, live_stack):
    stack = live_stack()
    investor, crm = stack.new_investor(), stack.crm()
    template = investor.add_template(document_ids=[investor.add_passport()["id"]])
    with stopped(stack, "worker"):
        accepted = [create(investor, headers=ASYNC) for _ in range(5)]
        assert [outcome(stack, investor, each)[0] for each in accepted] == [201] * 5
    # They come after the five old messages in the worker's queue.
    investor.add_template()
    for _ in range(7):
        succeeded(investor.get("/persons")), succeeded(crm.snapshot(investor.id, template["id"]))
    for version in range(1, 3000):
        stack.publish(user_upserted(investor.id, version))
    stack.until(lambda: stack.sql("SELECT count(*) FROM identity_message") == [(3000,)])

    console = Operator(browser, stack)
    with console.context:
        expect(count(console, "Actors", "identity-users-sync")).to_have_text("3,000")
        expect(count(console, "Actors", "createRequisiteTemplate")).to_have_text("2")
        expect(count(console, "Actors", "createPerson")).to_have_text("5")
        expect(count(console, "Requests", "listPersons")).to_have_text("7")
        expect(count(console, "Requests", "getRequisiteSnapshot")).to_have_text("7")
        expect(console.part("CRM")).to_contain_text("Requests 7 Errors 0")
        expect(console.part("CRM")).to_contain_text("99% within 200 ms")
        expect(console.part("Self-service")).to_contain_text("99% within 300 ms")


def test_the_reminder_job_says_what_it_did_and_so_does_remind(console, stack, investor):
    reminders.expiring_soon(investor)
    ((persons,),) = stack.sql("SELECT count(*) FROM person")
    job = console.job("document-expiry-reminder")
    expect(job).to_contain_text("Reminds of documents that expire")

    button(job, "Run now").click()
    expect(job).to_contain_text(f"Persons checked: {persons}, reminders sent: 1")

    reminders.expiring_soon(investor), reminders.expiring_soon(investor)
    stack.run("remind", env={"PIN_OPERATOR": "anna"})
    last = job.locator("summary")
    expect(last).to_contain_text(f"Persons checked: {persons}, reminders sent: 2")
    expect(last).to_contain_text("from a shell, by anna")
    last.click()
    expect(job.get_by_text("reminders sent: 1")).to_be_visible()


def test_scans_that_are_drawn_and_refused_are_counted(console, investor):
    slot = Slot(investor)
    upload_scan(*slot.address)

    slot.attach(stage_scan(*slot.address, content=PNG[:40]))

    expect(console.part("Scans")).to_contain_text("1 drawn in an hour 1 refused: damaged")


def test_the_upgrade_is_shown_while_something_is_left(console, stack, investor):
    scan = upload_scan(*Slot(investor).address)
    expect(console.part("Upgrade")).to_have_count(0)

    with stopped(stack, "clock"):
        stack.sql("UPDATE scan SET backlog = %s WHERE id = %s", Backlog.DRAW, scan["fileId"])
        left = console.row("Upgrade", "Scans without pages")
        expect(left.get_by_role("cell").nth(1)).to_have_text("1")
        expect(console.problem("ProfileUpgradeUnfinished")).to_be_visible()
        button(left, "Run now").click()

    expect(console.part("Upgrade")).to_have_count(0)
    expect(console.job("encrypt-scans")).to_contain_text("Steps done: 1")


def key(console, version):
    return console.part("Master keys").get_by_role("listitem").filter(has_text=f"v{version} ")


def test_a_rotation_is_led_from_the_new_key_to_retiring_the_old(console, stack, investor):
    keys, old = console.part("Master keys"), key_file(stack).read().active
    new = old + 1
    # As where the platform has yet to give one process the new secret.
    with stopped(stack, "relay"):
        shared = stack.env["PIN_KEYS"]
        stack.env["PIN_KEYS"] = shutil.copy(shared, stack.folder / "copy.json")
        stack.start("relay")
        stack.env["PIN_KEYS"] = shared

        stack.run("keys", "add")

        expect(key(console, new)).to_contain_text(re.compile(r"Missing in relay \d+@[^,]+$"))
        expect(key(console, new)).to_contain_text(f"web {stack['web'].pid}@")
        expect(keys).to_contain_text(f"wait until every process has key {new}")
        stack.stop("relay")
    expect(key(console, new)).to_contain_text("added, not yet active Held by every process (5)")
    expect(keys).to_contain_text(f"pin-profile keys activate {new}")

    stack.run("keys", "activate", new)
    expect(key(console, old)).to_contain_text("can be retired 0 records")
    expect(keys).to_contain_text(f"pin-profile keys retire {old}")

    stack.run("keys", "retire", old, "--yes")
    expect(keys.get_by_role("listitem")).to_have_count(1)
    expect(keys).to_contain_text("All data is under the active key.")


def test_progress_follows_the_data_through_two_rotations(console, stack, investor):
    keys = console.part("Master keys")
    persons = [investor.add_person(relation="Child")["id"] for _ in range(5)]

    def shows_moved(old, new):
        ((ledger,),) = stack.sql("SELECT key_version FROM ledger")
        left, done = (len(rows_under(stack, each)) + (ledger == each) for each in (old, new))
        percent = 100 * done // (left + done)
        expect(keys).to_contain_text(f"Re-encrypted: {percent}%, {done} of {left + done} records")
        return percent

    first = key_file(stack).read().active
    with stopped(stack, "clock"):
        second = activate_new_key(stack)
        with damaged(stack, persons[0]):  # so the command ends short of the end
            stack.run("reencrypt", check=False)
            assert 50 < shows_moved(first, second) < 100
        stack.run("reencrypt")
        expect(keys).to_contain_text(f"pin-profile keys retire {first}")
        stack.run("keys", "retire", first, "--yes")

        third = activate_new_key(stack)

        assert shows_moved(second, third) < 10
        expect(keys).to_contain_text("pin-profile reencrypt")
        stack.run("reencrypt")
        stack.run("keys", "retire", second, "--yes")
