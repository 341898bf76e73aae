"""The console's verdict follows what clients get."""

from contextlib import closing
from datetime import timedelta
from functools import partial
from unittest import mock

import pytest

from contracts.errors import DatabaseUnavailable, ManagedExternally
from infra import tally
from infra.database import db
from infra.metrics import PROBLEMS, SCANS_REFUSED, WRITES_REFUSED, count_incident
from infra.tally import Ending
from manage.local.identity import user_blocked
from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.commands import ASYNC, CRASH, DISK_FULL, create, on_write, refusal, trigger
from tests.support.ops import OPS, audited, findings, listed, overview

SECOND, MINUTE = timedelta(seconds=1), timedelta(minutes=1)
DAMAGE = "UPDATE person SET details = set_byte(details, 20, get_byte(details, 20) # 1)"


@pytest.fixture
def stack(new_stack):
    stack = new_stack()
    stack.tick()
    return stack


@pytest.fixture
def found(stack, ops):
    """The findings by alert. No process runs here, and latency depends on the machine."""

    def read(*, slow=False):
        stack.report()
        ignored = ("ProfileProcessMissing", "ProfileJobOverdue", "ProfileLedgerBehind")
        return {
            each["alert"]: each
            for each in findings(ops)
            if each["alert"] not in ignored and (slow or not each["alert"].endswith("Slow"))
        }

    return read


def answered(times, ending=Ending.OK, seconds=0.01, area="self-service", name="getPerson"):
    tally.add(area, name, ending, "PROFILE_OVERLOADED", seconds, times)


def acknowledge(ops, finding):
    named = {key: finding[key] for key in ("alert", "subject")}
    return succeeded(ops.post(f"{OPS}/findings/acknowledge", named))["count"]


def test_a_failing_operation_is_named_with_its_error(stack, found, investor):
    person = f"/persons/{investor.add_person()['id']}"
    assert found() == {}
    stack.sql(DAMAGE)

    assert investor.get(person).status_code == 500

    now = found()
    assert list(now) == ["ProfileCryptoErrors", "ProfileServerErrors"]
    failing = now["ProfileServerErrors"]
    assert failing["title"] == "getPerson: 1 of 1 request failed in 5 minutes"
    assert failing["severity"] == "critical"
    assert failing["effect"].startswith("Investors get this error")
    assert "PROFILE_RECORD_UNREADABLE" in failing["effect"]


def test_failures_fade_only_once_the_operation_works_again(stack, found):
    answered(3, Ending.FAILED)
    stack.report()
    stack.advance(2 * MINUTE)
    assert list(found()) == ["ProfileServerErrors"]

    answered(1)
    assert found() == {}

    answered(1, Ending.FAILED)
    stack.report()
    stack.advance(11 * SECOND)
    answered(1)
    assert list(found()) == ["ProfileRequestsFailing"]
    stack.advance(MINUTE)
    assert found() == {}


def test_one_failure_among_many_is_a_warning_and_a_flood_of_401s_hides_none(found):
    answered(1, Ending.FAILED), answered(19)
    assert found()["ProfileRequestsFailing"]["severity"] == "warning"

    answered(1, Ending.FAILED), answered(1000, Ending.TURNED_AWAY)
    assert list(found()) == ["ProfileServerErrors"]


def test_an_acknowledged_finding_returns_when_it_happens_again(stack, ops, found):
    answered(1, Ending.FAILED)
    assert acknowledge(ops, found()["ProfileServerErrors"]) == 1
    answered(100)
    assert found()["ProfileRequestsFailing"]["isAcknowledged"]

    stack.advance(SECOND)
    answered(1, Ending.FAILED)

    assert not found()["ProfileRequestsFailing"]["isAcknowledged"]
    assert audited(stack, ops) == [("acknowledgeFinding",)]


def test_what_still_holds_or_was_never_found_cannot_be_acknowledged(stack, ops):
    for subject in "worker", "Меткин":
        assert acknowledge(ops, {"alert": "ProfileProcessMissing", "subject": subject}) == 0

    assert not any(each["isAcknowledged"] for each in findings(ops))
    assert audited(stack, ops) == []


@pytest.mark.parametrize(
    ("area", "name", "seconds", "alert"),
    [
        ("self-service", "self-service", 0.3, "ProfileSelfServiceSlow"),
        ("internal", "crm", 0.2, "ProfileSnapshotSlow"),
    ],
)
def test_latency_is_held_to_the_customers_objective(stack, ops, found, area, name, seconds, alert):
    timed = partial(answered, area=area, name="getRequisiteSnapshot")
    timed(990, seconds=seconds), timed(10, seconds=seconds + 0.01)
    assert found(slow=True) == {}
    assert listed(ops, "objectives", name=name, isMet=True, requests=1000, slow=10)

    timed(1, seconds=5)

    assert list(found(slow=True)) == [alert]
    assert listed(ops, "objectives", name=name, isMet=False, slow=11)


def test_the_crms_quick_reads_hide_no_slow_snapshots(ops, found):
    answered(20, seconds=1, area="internal", name="getRequisiteSnapshot")
    answered(3000, area="internal", name="another")

    assert list(found(slow=True)) == ["ProfileSnapshotSlow"]
    assert listed(ops, "objectives", name="crm", isMet=False, requests=3020, slow=20)


def test_failures_that_come_seldom_but_keep_coming_do_not_fade(stack, found):
    for _ in range(4):
        answered(1, Ending.FAILED), stack.report(), stack.advance(MINUTE * 1.5)
        answered(1), stack.report(), stack.advance(MINUTE * 1.5)

    assert list(found()) == ["ProfileServerErrors"]


def test_a_process_of_another_release_is_named(stack, found):
    stack.sql(
        "INSERT INTO process VALUES "
        "(gen_random_uuid(), 'identity', 'specimen', 1, now(), now(), 1, '{1}', NULL, 0, 0)"
    )

    assert found()["ProfileProcessOutdated"]["effect"].startswith("New users get no profile")


def test_one_process_without_keys_is_not_told_as_everyones_outage(stack, ops):
    stack.report()
    stack.sql("UPDATE process SET kind = 'relay', lacks = '{keys}'")

    (keyless,) = findings(ops, subject="keys")

    assert " for relay " in keyless["title"]
    assert keyless["effect"].endswith("Other processes go on.")


def test_a_count_that_runs_out_of_time_hides_nothing_else(stack, ops, found):
    stack.publish_raw(None, b"{")

    def too_slow():
        db.execute_sql("SET LOCAL statement_timeout = 1")
        db.execute_sql("SELECT pg_sleep(1)")

    with mock.patch("models.ops.census.count_unpadded", too_slow):
        figures = overview(ops)
        assert list(found()) == ["ProfileDeadLetters"]

    assert (figures["upgrade"], len(figures["deadLetters"])) == (None, 1)


def test_a_good_run_from_the_shell_ends_a_jobs_failure(stack, found):
    stack.sql("UPDATE job SET succeeded = false WHERE name = 'document-expiry-reminder'")
    assert list(found()) == ["ProfileJobFailing"]

    stack.run("remind")

    assert found() == {}


def test_a_few_slow_requests_are_a_problem_only_if_they_last(stack, found):
    answered(1, seconds=1)
    assert found(slow=True) == {}
    stack.advance(6 * MINUTE)

    answered(1, seconds=1)

    assert list(found(slow=True)) == ["ProfileSelfServiceSlow"]


@pytest.mark.parametrize(
    ("counter", "labels", "harmless", "minutes", "alert"),
    [
        (WRITES_REFUSED, ("storage", "full"), 0, 10, "ProfileFilesNotWritten"),
        (WRITES_REFUSED, ("spool", "other"), 5, 10, "ProfileFilesNotWritten"),
        (SCANS_REFUSED, ("TooCostly",), 3, 15, "ProfileScansTooCostly"),
        (PROBLEMS, (ManagedExternally.code,), 20, 10, "ProfileManagedExternallySpike"),
    ],
)
def test_incidents_have_their_alerts_limits(
    stack, found, counter, labels, harmless, minutes, alert
):
    for _ in range(harmless):
        count_incident(counter, *labels)
    assert found() == {}

    count_incident(counter, *labels)
    stack.report()

    stack.advance((minutes - 1) * MINUTE)
    assert list(found()) == [alert]
    stack.advance(2 * MINUTE)
    assert found() == {}


def test_a_parked_command_that_crashes_shows_though_its_request_succeeded(stack, found, investor):
    with on_write(stack, investor, CRASH):
        assert create(investor, headers=ASYNC).status_code == 202
        stack.run_parked()

    failing = found()["ProfileActorFailing"]
    assert failing["subject"] == "createPerson"
    assert "SQLSTATE P0001" in failing["effect"]


def test_errors_of_an_outage_are_reported_after_it_with_their_own_time(stack, ops):
    answered(2, Ending.FAILED)
    stack.sql("ALTER TABLE process RENAME TO away")
    with pytest.raises(Exception, match="DATABASE_UNAVAILABLE"):
        stack.report()
    stack.sql("ALTER TABLE away RENAME TO process")
    failed_by = overview(ops)["at"]
    stack.advance(3 * MINUTE)

    stack.report()

    (operation,) = listed(ops, "operations", name="getPerson", failures=2)
    assert operation["errors"][0]["lastAt"] < failed_by


def test_a_locked_table_hides_nothing_else(stack, ops, found):
    answered(1, Ending.FAILED)
    with closing(stack.connect()) as holder:
        holder.cursor().execute("LOCK verification")
        now = found()

    assert list(now) == ["ProfileDependencyDown", "ProfileServerErrors"]
    assert "a table is locked" in now["ProfileDependencyDown"]["title"]


def test_a_database_that_takes_no_reports_is_not_well(stack, ops, found):
    with trigger(stack, "INSERT OR UPDATE ON process", "true", DISK_FULL):
        with pytest.raises(DatabaseUnavailable):
            stack.report()
        (finding,) = findings(ops, alert="ProfileDependencyDown", severity="critical")

    assert "writes to it fail" in finding["title"]
    assert found() == {}


def test_a_web_that_has_yet_to_report_does_not_say_that_there_is_none(ops):
    missing = {each["subject"] for each in findings(ops, alert="ProfileProcessMissing")}

    assert missing == {"worker", "relay", "identity", "clock"}


def test_with_neither_worker_nor_clock_it_says_that_writes_are_not_applied(stack, ops):
    def effect():
        return findings(ops, alert="ProfileProcessMissing", subject="worker")[0]["effect"]

    stack.report()
    assert effect().startswith("Writes are not being applied")

    stack.sql("UPDATE process SET kind = 'clock'")
    assert effect().startswith("Writes go on through the clock")


def test_a_process_is_gone_only_if_another_was_heard_all_along(stack, ops, found):
    def add_worker(pid):
        stack.sql(
            "INSERT INTO process VALUES "
            "(gen_random_uuid(), 'worker', 'specimen', %s, now(), now(), 1, '{1}', NULL, 0, 0)",
            pid,
        )
        stack.sql("UPDATE process SET migration = %s", db.migration)

    def go_on(beats):
        for _ in range(beats):
            stack.advance(2 * SECOND)
            stack.sql("UPDATE process SET seen_at = now() WHERE pid > 1")
            stack.report()

    add_worker(1), add_worker(2), stack.report()
    stack.advance(20 * MINUTE)  # PostgreSQL has heard nobody
    stack.report()
    assert len(listed(ops, "processes", isGone=False)) == 3

    stack.sql("UPDATE process SET seen_at = now()")
    go_on(4)
    assert [each["pid"] for each in listed(ops, "processes", isGone=True)] == [1]
    assert found()["ProfileProcessSilent"]["subject"] == "worker"

    add_worker(3)
    assert found() == {}
    assert listed(ops, "processes", pid=1, isReplaced=True)


def test_the_upgrades_work_is_counted_until_it_is_done(stack, ops, found, investor):
    kyc.submitted(investor)
    stack.sql("UPDATE verification SET is_decision_sealed = false")
    assert overview(ops)["upgrade"]["clearDecisions"] == 1
    assert list(found()) == ["ProfileUpgradeUnfinished"]

    stack.tick()

    assert found() == {}


def test_findings_are_worded_in_the_readers_language(ops):
    verdict = succeeded(ops.get(f"{OPS}/verdict", headers={"Accept-Language": "ru"}))

    assert "Нет ни одного процесса relay" in [each["title"] for each in verdict["findings"]]


def test_a_blocked_operator_gets_no_verdict(stack, ops):
    stack.publish(user_blocked(ops.id, 1))

    assert refusal(ops.get(f"{OPS}/verdict"))[0] == 403
