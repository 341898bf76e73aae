"""What the reminder job decides on chosen days."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date, timedelta
from itertools import zip_longest

import pytest

from actors.jobs import reminder
from models.reminders import MAX_SHIFT
from tests.support.clients import passport_fields, succeeded
from tests.support.clock import START
from tests.support.inprocess import run_job
from tests.support.reminders import shifted_by
from tests.support.scans import upload_scan

# Far enough ahead that no stage has begun when the tests start.
EXPIRY = START.date() + timedelta(400)
ALL_STAGES = ["Upcoming", "Soon", "Expired"]


@pytest.fixture
def investor(stack):
    """Archived afterwards, so that each test's runs see only its own persons."""
    yield stack.new_investor()
    stack.sql("UPDATE person SET status = 'Archived'")


@pytest.fixture
def run_on(stack):
    def run(day):
        with stack.on_day(day):
            return run_job(reminder.remind, stack.services)

    return run


@pytest.fixture
def stages(stack):
    def sent_for(document):
        query = """SELECT body::json #>> '{Payload,Stage}' FROM outbox
            WHERE topic = 'pin.profile.documents.v1' AND body::json ->> 'AggregateId' = %s
            ORDER BY id"""
        return [stage for (stage,) in stack.sql(query, document["id"])]

    return sent_for


def days(offset, start=EXPIRY):
    return start + timedelta(offset)


def add_visa(user, person_id=None, expiry=EXPIRY):
    return user.add_document(
        person_id or user.self_id, "Custom", title="Visa", expiresAt=str(expiry)
    )


def expiry_of(document):
    return date.fromisoformat(document["expiresAt"])


def verified_passport(stack, user):
    passport = user.add_passport()
    upload_scan(user, user.self_id, passport["id"])
    draft = succeeded(user.post("/verification-requests", {"documentIds": [passport["id"]]}))
    path, reviewer = f"/verification-requests/{draft['id']}", stack.staff("reviewer")
    for caller, move in ((user, "submit"), (reviewer, "take"), (reviewer, "approve")):
        succeeded(caller.post(f"{path}/{move}"))
    return passport


@contextmanager
def corrupt(stack, table, record):
    ((intact,),) = stack.sql(f"SELECT details FROM {table} WHERE id = %s", record["id"])
    write = f"UPDATE {table} SET details = %s WHERE id = %s"
    stack.sql(write, bytes(intact)[:-1], record["id"])
    yield
    stack.sql(write, intact, record["id"])


def test_each_stage_is_sent_once_and_within_its_window(investor, run_on, stages):
    visa = add_visa(investor)
    person = succeeded(investor.get(f"/persons/{investor.self_id}"))

    for offset, count in [(-75, 0), (-60, 1), (-29, 1), (-14, 2), (0, 2), (14, 3), (400, 3)]:
        run_on(days(offset))
        assert stages(visa) == ALL_STAGES[:count], offset
    assert succeeded(investor.get(f"/persons/{investor.self_id}")) == person


def test_documents_with_one_expiry_date_are_reminded_on_different_days(investor, run_on, stages):
    visas = [add_visa(investor) for _ in range(8)]

    counts = set()
    for offset in range(-75, -59):
        run_on(days(offset))
        counts.add(sum(len(stages(visa)) for visa in visas))

    assert {0, 8} < counts


def test_a_birthday_on_29_february_counts_from_the_28th(investor, run_on, stages):
    leapling = investor.add_person(birthDate="1996-02-29")
    passport = investor.add_passport(leapling["id"], issuedAt="2016-03-10")
    last_valid_day = date(2041, 5, 29)
    assert expiry_of(passport) == last_valid_day

    for offset, count in [(-75, 0), (-60, 1), (0, 2), (14, 3)]:
        run_on(days(offset, last_valid_day))
        assert stages(passport) == ALL_STAGES[:count]


def test_an_edited_birth_date_moves_the_reminders(investor, run_on, stages):
    passport = investor.add_passport()
    day = days(-14, expiry_of(passport))

    def run_if_born(birth_date, day):
        succeeded(investor.patch(f"/persons/{investor.self_id}", {"birthDate": birth_date}))
        run_on(day)
        return stages(passport)

    assert run_if_born("1991-01-01", day) == []
    assert run_if_born("1990-01-01", day) == ["Soon"]
    assert run_if_born("1990-02-15", day) == ["Soon", "Upcoming"]
    assert run_if_born("1990-01-01", day) == ["Soon", "Upcoming"]
    assert run_if_born(None, days(100, day)) == ["Soon", "Upcoming"]


def test_a_week_of_downtime_loses_no_reminder(investor, run_on, stages):
    visas = [add_visa(investor) for _ in range(7)]

    # The last week of the window for `Soon` is missed, and about half of them begin in it.
    for offset in (-29, -21, -13, -12):
        run_on(days(offset))

    assert [stages(visa) for visa in visas] == [["Upcoming", "Soon"]] * 7


def test_after_a_long_gap_only_the_current_stage_is_sent(investor, run_on, stages):
    visa = add_visa(investor)

    run_on(days(14))
    run_on(days(15))

    assert stages(visa) == ["Expired"]


def test_a_replaced_document_falls_silent_and_its_successor_starts_afresh(investor, run_on, stages):
    old = investor.add_passport()
    run_on(days(-60, expiry_of(old)))
    body = {"type": "PassportRu", "fields": passport_fields(), "replacesDocumentId": old["id"]}
    new = succeeded(investor.post(f"/persons/{investor.self_id}/documents", body))

    for offset in (-60, -14):
        run_on(days(offset, expiry_of(old)))

    assert (stages(old), stages(new)) == (["Upcoming"], ["Upcoming", "Soon"])


def test_an_archived_person_is_passed_over_until_restored(investor, run_on, stages):
    spouse = investor.add_person()["id"]
    theirs, mine = add_visa(investor, spouse), add_visa(investor)
    endless = investor.add_document(investor.self_id, "Custom", title="Diploma")
    succeeded(investor.post(f"/persons/{spouse}/archive"))

    run_on(days(-60))
    assert (stages(theirs), stages(mine), stages(endless)) == ([], ["Upcoming"], [])

    succeeded(investor.post(f"/persons/{spouse}/restore"))
    run_on(days(-14))
    assert stages(theirs) == ["Soon"]


@pytest.mark.parametrize("table", ["person", "document"])
def test_one_corrupt_record_costs_only_its_own_person(stack, investor, run_on, stages, table):
    spouse = investor.add_person()
    broken = add_visa(investor, spouse["id"])
    sound = [add_visa(investor), add_visa(stack.new_investor())]

    with corrupt(stack, table, spouse if table == "person" else broken):
        progress = run_on(days(-14))
    assert [stages(visa) for visa in (broken, *sound)] == [[], ["Soon"], ["Soon"]]
    assert (progress.done, progress.failed) == (3, 1)

    assert run_on(days(-13)).failed == 0
    assert stages(broken) == ["Soon"]


@pytest.mark.parametrize("shift", [0, 6, MAX_SHIFT])
def test_verification_lapses_on_a_russian_passports_secret_day(stack, investor, run_on, shift):
    with shifted_by(shift):
        secret_day = days(-shift, expiry_of(verified_passport(stack, investor)))

    run_on(days(-1, secret_day))
    assert investor.profile()["verificationStatus"] == "Verified"

    run_on(secret_day)
    mine = succeeded(investor.get("/verification"))
    assert (mine["status"], mine["request"]["outdatedReason"]) == ("Outdated", "DocumentExpired")


def test_damage_to_the_secret_day_does_not_keep_a_passport_verified(stack, investor, run_on):
    passport = verified_passport(stack, investor)
    stack.sql("UPDATE document SET reminders = reminders || 'x' WHERE id = %s", passport["id"])

    run_on(expiry_of(passport))

    assert investor.profile()["verificationStatus"] == "Outdated"


def test_a_corrupt_document_does_not_keep_an_expired_passport_verified(stack, investor, run_on):
    visa = add_visa(investor)
    last_valid_day = expiry_of(verified_passport(stack, investor))

    with corrupt(stack, "document", visa):
        run_on(days(1, last_valid_day))

    assert investor.profile()["verificationStatus"] == "Outdated"


def test_a_run_goes_through_every_batch(investor, run_on, stages, monkeypatch):
    monkeypatch.setattr(reminder, "BATCH", 2)
    visas = [add_visa(investor, investor.add_person()["id"]) for _ in range(5)]

    progress = run_on(days(-14))

    assert (progress.done, progress.total) == (5, 5)
    assert [stages(visa) for visa in visas] == [["Soon"]] * 5


def test_five_runs_at_once_send_each_reminder_once(stack, investor, stages):
    visas = [add_visa(user) for user in (investor, *(stack.new_investor() for _ in range(5)))]

    # In turns, so that each surely acts on what it saw before the others wrote.
    with stack.on_day(days(-60)):
        list(zip_longest(*(reminder.remind.run(stack.services) for _ in range(5))))
    with stack.on_day(days(-14)), ThreadPoolExecutor(5) as pool:
        list(pool.map(run_job, [reminder.remind] * 5, [stack.services] * 5))

    assert [stages(visa) for visa in visas] == [["Upcoming", "Soon"]] * 6
