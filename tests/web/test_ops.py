"""What the ops console reads and does, on a stack whose figures no other module moves."""

from uuid import uuid4

import pytest

from manage.local.service import PROCESSES
from manage.local.system import HOST, free_port
from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.commands import ASYNC, CRASH, create, on_write, outcome, refusal, stopped
from tests.support.marks import found_in
from tests.support.ops import OPS, dead_letter, held_event, listed, overview
from tests.support.rotation import activate_new_key
from tests.support.waiting import eventually

ACTIONS = {"dead-letters/replay": {}, "held-events/retry": {}, "jobs/run": {"name": "prune"}}


@pytest.fixture(scope="module")
def stack(factory):
    with factory.stack() as stack:
        yield stack


def audited(stack, ops):
    return stack.sql("SELECT action FROM audit WHERE actor_id = %s ORDER BY id", ops.id)


def figures(ops, actor):
    found = listed(ops, "actors", name=actor)
    return (found[0]["runs"], found[0]["failures"]) if found else (0, 0)


def test_only_an_operator_reads_and_acts(stack, care, investor):
    for caller, status in (stack.anonymous(), 401), (care.at(""), 403), (investor.at(""), 403):
        assert caller.get(f"{OPS}/overview").status_code == status
        for path, body in ACTIONS.items():
            assert caller.post(f"{OPS}/{path}", body).status_code == status


def test_every_process_keeps_reporting_with_its_keys(stack, ops):
    def seen():
        live = listed(ops, "processes", isGone=False, activeKey=1, keyVersions=[1])
        return {(each["kind"], each["pid"]): each["seenAt"] for each in live}

    eventually(lambda: seen().keys() == {(kind, stack[kind].pid) for kind in PROCESSES})
    first = seen()

    eventually(lambda: all(seen().get(process, "") > at for process, at in first.items()))


def test_figures_add_up_over_two_workers_and_outlive_a_clean_stop(stack, ops, investor):
    def rename(*names):
        for name in names:
            succeeded(investor.patch(f"/persons/{investor.self_id}", {"firstName": name}))

    rename("Один", "Два", "Три")
    with stopped(stack, "worker"):
        assert listed(ops, "processes", kind="worker") == []
        stack.start("worker-2")
        rename("Четыре", "Пять")
        eventually(lambda: listed(ops, "processes", pid=stack["worker-2"].pid))
        stack.stop("worker-2")
        assert listed(ops, "processes", kind="worker") == []

    (actor,) = listed(ops, "actors", name="updatePerson")
    assert (actor["runs"], actor["failures"]) == (5, 0)
    assert sum(minute["runs"] for minute in actor["minutes"]) == 5
    assert 0 < actor["p50Seconds"] <= actor["p99Seconds"]


def test_a_crash_counts_as_a_failure_and_a_refusal_does_not(stack, ops, investor):
    assert create(investor, relation="Self").status_code == 409
    eventually(lambda: figures(ops, "createPerson") == (1, 0))

    with on_write(stack, investor, CRASH):
        create(investor, headers=ASYNC)
        eventually(lambda: figures(ops, "createPerson")[1] > 0)


def test_replaying_one_letter_or_all_is_audited_and_picked_up(stack, ops):
    (named, named_id), (other, other_id) = dead_letter(stack), dead_letter(stack)
    assert overview(ops)["backlogs"]["deadLetters"]["count"] == 2

    assert succeeded(ops.post(f"{OPS}/dead-letters/replay", {"ids": [named_id]})) == {"count": 1}
    named.profile()
    eventually(lambda: [each["id"] for each in listed(ops, "deadLetters")] == [other_id])
    assert other.get("/me").status_code == 404

    assert succeeded(ops.post(f"{OPS}/dead-letters/replay")) == {"count": 1}
    other.profile()
    eventually(lambda: not listed(ops, "deadLetters"))
    assert audited(stack, ops) == [("replayDeadLetters",)] * 2


def test_retrying_held_events_is_audited_and_picked_up(stack, ops, investor):
    event_id = held_event(stack, investor)
    assert listed(ops, "heldEvents", id=event_id, error="MSG_SIZE_TOO_LARGE")

    assert succeeded(ops.post(f"{OPS}/held-events/retry")) == {"count": 1}

    eventually(lambda: overview(ops)["backlogs"]["heldEvents"]["count"] == 0)
    assert len(stack.read(key=investor.self_id)) == 2
    assert audited(stack, ops) == [("retryHeldEvents",)]


def test_running_a_job_is_audited_and_picked_up(stack, ops):
    eventually(lambda: listed(ops, "jobs", name="prune"))
    asked_at = overview(ops)["at"]

    succeeded(ops.post(f"{OPS}/jobs/run", {"name": "prune"}))

    def has_run():
        (job,) = listed(ops, "jobs", name="prune", succeeded=True, isRunning=False) or [None]
        return job and asked_at < job["lastStartedAt"] <= job["lastFinishedAt"] < job["nextRunAt"]

    eventually(has_run)
    assert len(audited(stack, ops)) == 1


def test_an_unknown_job_or_letter_is_refused_and_leaves_no_record(stack, ops):
    job = ops.post(f"{OPS}/jobs/run", {"name": "no-such-job"})
    letter = ops.post(f"{OPS}/dead-letters/replay", {"ids": [str(uuid4())]})

    assert refusal(job) == refusal(letter) == (404, "PROFILE_RECORD_NOT_FOUND")
    assert audited(stack, ops) == []


def test_the_overview_holds_no_personal_data(stack, ops):
    marks = ["Меткин", "Sealedmark", "mark@specimen.example", "Отдел меток"]
    applicant = stack.new_investor(LastName=marks[0], Email=marks[2])
    kyc.submitted(applicant, issuedBy=marks[3])
    held_event(stack, applicant)
    dead_letter(stack, LastName=marks[1], Email=marks[2])

    answer = ops.get(f"{OPS}/overview")

    backlogs = answer.json()["backlogs"]
    assert all(backlogs[name]["count"] for name in ("deadLetters", "heldEvents", "kycSubmitted"))
    assert found_in(answer.content, marks) == set()


def test_a_new_key_shows_in_every_process_with_the_progress_of_re_encryption(new_stack):
    stack = new_stack(["web", "worker", "identity", "clock"])
    ops, _ = stack.staff("ops"), stack.new_investor()

    activate_new_key(stack)

    eventually(lambda: len(listed(ops, "processes", activeKey=2, keyVersions=[1, 2])) == 4)
    eventually(lambda: listed(ops, "keys", version=1, isActive=False, holdsData=False))
    assert listed(ops, "keys", version=2, isActive=True)
    (job,) = eventually(lambda: listed(ops, "jobs", name="re-encrypt", succeeded=True))
    assert job["done"] == job["total"] > 0


def test_it_reads_and_acts_while_redis_and_kafka_are_down(new_stack):
    stack = new_stack(["web", "identity"])
    ops, user = stack.staff("ops"), stack.new_investor()
    assert set(eventually(lambda: overview(ops)["queues"]).values()) == {0}
    stack.stop("identity")
    stack.env["KAFKA_BOOTSTRAP_SERVERS"] = f"{HOST}:{free_port()}"
    stack.start("web", "relay")
    stack.kill("redis")

    accepted = create(user, headers=ASYNC)

    during = overview(ops)
    assert (during["queues"], during["identityLag"]) == (None, None)
    assert during["backlogs"]["parked"]["count"] == 1
    stack.start("clock")
    assert outcome(user, accepted)[0] == 201
    after = overview(ops)["backlogs"]
    assert (after["parked"]["count"], after["outbox"]["count"]) == (0, 2)
    eventually(lambda: listed(ops, "jobs", name="prune"))
    for path, body in ACTIONS.items():
        succeeded(ops.post(f"{OPS}/{path}", body))
    assert len(audited(stack, ops)) == len(ACTIONS)


def test_an_old_request_is_overdue_unless_a_reviewer_is_at_work_on_it(new_stack):
    stack = new_stack(["web", "worker", "identity"])
    ops, application = stack.staff("ops"), kyc.submitted(stack.new_investor())
    stack.sql("UPDATE verification SET submitted_at = now() - interval '49 hours'")

    def overdue():
        return overview(ops)["backlogs"]["kycOverdue"]["count"]

    eventually(lambda: overdue() == 1)
    kyc.taken(application, stack.staff("reviewer"))
    eventually(lambda: overdue() == 0)
    kyc.idle_for(stack, application, 61)
    eventually(lambda: overdue() == 1)
