"""What the ops console reads of real processes."""

import pytest

from manage.local.service import PROCESSES
from manage.local.system import HOST, free_port
from tests.support.clients import succeeded
from tests.support.commands import ASYNC, CRASH, create, on_write, outcome, stopped
from tests.support.ops import ACTIONS, OPS, audited, listed, overview
from tests.support.rotation import activate_new_key
from tests.support.waiting import eventually

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def stack(factory):
    with factory.live() as stack:
        yield stack


def figures(ops, actor):
    found = listed(ops, "actors", name=actor)
    return (found[0]["runs"], found[0]["failures"]) if found else (0, 0)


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


def test_a_new_key_shows_in_every_process_with_the_progress_of_re_encryption(live_stack):
    stack = live_stack(["web", "worker", "identity", "clock"])
    ops, _ = stack.staff("ops"), stack.new_investor()

    activate_new_key(stack)

    eventually(lambda: len(listed(ops, "processes", activeKey=2, keyVersions=[1, 2])) == 4)
    eventually(lambda: listed(ops, "keys", version=1, isActive=False, holdsData=False))
    assert listed(ops, "keys", version=2, isActive=True)
    (job,) = eventually(lambda: listed(ops, "jobs", name="re-encrypt", succeeded=True))
    assert job["done"] == job["total"] > 0


def test_it_reads_and_acts_while_redis_and_kafka_are_down(live_stack):
    stack = live_stack(["web", "identity"])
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
    assert outcome(stack, user, accepted)[0] == 201
    after = overview(ops)["backlogs"]
    assert (after["parked"]["count"], after["outbox"]["count"]) == (0, 2)
    eventually(lambda: listed(ops, "jobs", name="prune"))
    for path, body in ACTIONS.items():
        succeeded(ops.post(f"{OPS}/{path}", body))
    assert len(audited(stack, ops)) == len(ACTIONS)
