"""The checker passes a true account of events, and fails each kind of false one."""

from dataclasses import replace
from itertools import islice

import pytest

from models.orm.base import VERSIONS_IN_EPOCH
from tests.faults.checker import Breach, check
from tests.faults.history import (
    Action,
    Attempt,
    AuditRecord,
    Delivery,
    Observed,
    Outcome,
    Record,
    Write,
)
from tests.faults.schedule import KINDS, schedule

CONFLICT = Outcome(412, code="PROFILE_VERSION_CONFLICT")


def told(trace, at, outcome, status=None):
    return Attempt(trace, at, at + 1, status or outcome.status, outcome)


def write(mark, action, *attempts, **facts):
    return Write(mark, "account", action, attempts=attempts, **facts)


def renaming(mark, *attempts, **facts):
    return write(mark, Action.UPDATE_PERSON, *attempts, target="child", **facts)


# The first answer is lost; the repeat gets the first success again.
CREATED = write(
    "Created",
    Action.CREATE_PERSON,
    Attempt("created", 0, 1, None),
    told("created-again", 2, Outcome(201, "child", 1)),
)
PARKED = renaming("Parked", told("parked", 4, Outcome(200, "child", 2), status=202))
RENAMED = renaming("Renamed", told("renamed", 6, Outcome(200, "child", 3)))
REFUSED = renaming(
    "Refused", told("refused", 8, CONFLICT), must_be_refused=True, fair_refusals={CONFLICT.code}
)
NAMED = write("Named", Action.CREATE_TEMPLATE, told("named", 10, Outcome(201, "template", 1)))
ISSUED = write(
    "Issued",
    Action.SNAPSHOT,
    told("issued", 12, Outcome(200, "snapshot")),
    told("issued-again", 14, Outcome(200, "snapshot")),
    target="template",
)
HISTORY = (CREATED, PARKED, RENAMED, REFUSED, NAMED, ISSUED)

CHILD = Record("child", "person", "Renamed", version=3)
TEMPLATE = Record("template", "template", "Named", version=1, usage_count=1)
AUDIT = (
    *map(AuditRecord, ("created", "parked", "renamed", "named")),
    AuditRecord("issued", ("snapshot",)),
    AuditRecord("issued-again", ("snapshot",)),
)
FIRST = Delivery("message-1", "created", "child", 1)
SECOND = Delivery("message-2", "parked", "child", 2)
THIRD = Delivery("message-3", "renamed", "child", 3)
EVENTS = (FIRST, SECOND, THIRD)


def breaches(*changed_writes, records=(CHILD, TEMPLATE), audit=AUDIT, deliveries=EVENTS, **left):
    history = {each.mark: each for each in (*HISTORY, *changed_writes)}
    findings = check(list(history.values()), Observed(records, audit, deliveries, **left))
    return {finding.breach for finding in findings}


def child(**fields):
    return {"records": (replace(CHILD, **fields), TEMPLATE)}


def template(**fields):
    return {"records": (CHILD, replace(TEMPLATE, **fields))}


def test_a_true_history_passes():
    assert breaches() == set()


def test_a_repeated_delivery_passes_even_after_later_versions():
    assert breaches(deliveries=(FIRST, SECOND, SECOND, THIRD, FIRST)) == set()


def test_a_write_dropped_without_a_trace_is_lost():
    audit = AUDIT[:2] + AUDIT[3:]
    as_before = child(label="Parked", version=2)
    assert breaches(**as_before, audit=audit, deliveries=(FIRST, SECOND)) == {Breach.LOST}


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param({"records": (TEMPLATE,)}, id="record"),
        pytest.param(child(label="Parked"), id="value"),
        pytest.param(template(version=0), id="version"),
        pytest.param(template(usage_count=0), id="usage"),
        pytest.param({"audit": AUDIT[1:]}, id="audit record"),
        pytest.param({"deliveries": (FIRST, THIRD)}, id="event in the middle"),
        pytest.param({"deliveries": (FIRST, SECOND)}, id="last event"),
    ],
)
def test_a_write_missing_from_one_place_is_lost(damage):
    assert breaches(**damage) == {Breach.LOST}


def test_a_parked_command_without_an_outcome_is_lost():
    assert breaches(renaming("Stuck", Attempt("stuck", 20, 21, 202))) == {Breach.LOST}


def test_an_archiving_that_does_not_show_is_lost():
    attempt = told("archived", 20, Outcome(200, "child", 4))
    archived = write("Archived", Action.ARCHIVE_PERSON, attempt, target="child")
    audit, event = (*AUDIT, AuditRecord("archived")), Delivery("message-4", "archived", "child", 4)
    found = breaches(archived, **child(version=4), audit=audit, deliveries=(*EVENTS, event))
    assert found == {Breach.LOST}


def test_a_creation_applied_for_both_of_its_attempts_is_doubled():
    assert breaches(
        records=(CHILD, TEMPLATE, Record("twin", "person", "Created", version=1)),
        audit=(AuditRecord("created-again"), *AUDIT),
        deliveries=(*EVENTS, Delivery("message-4", "created-again", "twin", 1)),
    ) == {Breach.DOUBLED}


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(
            {"records": (CHILD, TEMPLATE, Record("twin", "document", "Created"))}, id="record"
        ),
        pytest.param(template(version=2), id="version"),
        pytest.param(template(usage_count=2), id="usage"),
        pytest.param({"audit": (AuditRecord("created-again"), *AUDIT)}, id="audit record"),
        pytest.param({"audit": (*AUDIT, AuditRecord("issued-again", ("other",)))}, id="snapshot"),
        pytest.param({"deliveries": (*EVENTS, replace(THIRD, message_id="new"))}, id="MessageId"),
    ],
)
def test_a_write_seen_twice_in_one_place_is_doubled(damage):
    assert breaches(**damage) == {Breach.DOUBLED}


def test_a_repeat_that_gets_another_success_is_doubled():
    again = told("renamed-again", 7, Outcome(200, "child", 4))
    assert breaches(replace(RENAMED, attempts=(*RENAMED.attempts, again))) == {Breach.DOUBLED}


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(child(label="Refused"), id="value"),
        pytest.param(template(status="Archived"), id="status"),
        pytest.param({"audit": (*AUDIT[:3], AuditRecord("refused"), *AUDIT[3:])}, id="audit"),
        pytest.param({"deliveries": (*EVENTS, Delivery("new", "refused", "x", 1))}, id="event"),
    ],
)
def test_a_refusal_that_left_anything_behind_is_found(damage):
    assert breaches(**damage) == {Breach.REFUSAL_APPLIED}


def test_a_write_told_both_yes_and_no_is_found():
    both = replace(RENAMED, attempts=(*RENAMED.attempts, told("renamed-again", 7, CONFLICT)))
    assert breaches(both) == {Breach.REFUSAL_APPLIED}


def test_swapped_events_are_out_of_order():
    assert breaches(deliveries=(FIRST, THIRD, SECOND, THIRD)) == {Breach.OUT_OF_ORDER}


@pytest.mark.parametrize(("sent_at", "expected"), [(6, {Breach.OUT_OF_ORDER}), (4.5, set())])
def test_a_command_may_pass_a_parked_one_only_if_sent_before_its_202(sent_at, expected):
    found = breaches(
        renaming("Parked", told("parked", 4, Outcome(200, "child", 3), status=202)),
        renaming("Renamed", told("renamed", sent_at, Outcome(200, "child", 2))),
        **child(label="Parked"),
        audit=(AUDIT[0], AUDIT[2], AUDIT[1], *AUDIT[3:]),
        deliveries=(FIRST, replace(SECOND, trace="renamed"), replace(THIRD, trace="parked")),
    )
    assert found == expected


@pytest.mark.parametrize(
    "odd",
    [
        pytest.param(replace(REFUSED, fair_refusals=()), id="refused for no reason"),
        pytest.param(replace(RENAMED, must_be_refused=True), id="let through"),
        pytest.param(renaming("Unanswered", Attempt("silence", 20, 21, 503)), id="no answer"),
        pytest.param(
            replace(RENAMED, attempts=(Attempt("crash", 5.5, 6, 500), *RENAMED.attempts)), id="500"
        ),
        pytest.param(renaming("Renamed", told("renamed", 6, Outcome(200, "child", 2))), id="stale"),
    ],
)
def test_a_wrong_answer_is_unexpected(odd):
    assert breaches(odd) == {Breach.UNEXPECTED}


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param({"records": (CHILD, TEMPLATE, Record("x", "document", "X"))}, id="record"),
        pytest.param({"audit": (*AUDIT, AuditRecord("x"))}, id="audit record"),
        pytest.param({"deliveries": (*EVENTS, Delivery("x", "x", "x", 1))}, id="event"),
        pytest.param(child(documents_count=1), id="payload"),
        pytest.param(
            {"deliveries": (FIRST, SECOND, replace(THIRD, message_id="message-1"))}, id="MessageId"
        ),
    ],
)
def test_what_no_write_explains_is_unexpected(damage):
    assert breaches(**damage) == {Breach.UNEXPECTED}


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        pytest.param(2 * VERSIONS_IN_EPOCH, set(), id="the epoch's first"),
        pytest.param(2 * VERSIONS_IN_EPOCH + 1, {Breach.LOST, Breach.DOUBLED}, id="its second"),
    ],
)
def test_a_version_may_jump_only_to_the_start_of_an_epoch(version, expected):
    found = breaches(
        renaming("Renamed", told("renamed", 6, Outcome(200, "child", version))),
        **child(version=version),
        deliveries=(FIRST, SECOND, replace(THIRD, version=version)),
    )
    assert found == expected


def test_a_version_that_no_write_made_is_doubled_after_a_failover_too():
    assert breaches(**template(version=VERSIONS_IN_EPOCH)) == {Breach.DOUBLED}


def test_what_still_waits_is_stalled():
    assert breaches(backlog={"parked commands": 0}) == set()
    assert breaches(backlog={"parked commands": 0, "dead letters": 1}) == {Breach.STALLED}


@pytest.mark.parametrize("status", [202, 429, 503])
def test_an_account_that_takes_no_last_write_is_stalled(status):
    last = renaming("Last", Attempt("last", 20, 21, status), is_last=True)
    assert breaches(last) == {Breach.STALLED}


def test_what_does_not_open_or_verify_is_lost():
    assert breaches(damage=("`audit verify` failed",)) == {Breach.LOST}


def test_a_file_in_the_clear_is_found():
    assert breaches(clear_files=("kept/scan",)) == {Breach.EXPOSED}


def test_a_seed_fixes_the_faults_and_one_round_has_every_kind():
    first, again, other = (list(islice(schedule(seed), len(KINDS))) for seed in (1, 1, 2))
    assert first == again != other
    assert {(fault.blow, fault.part) for fault in first} == set(KINDS)
