"""`Idempotent-Replayed` marks an answer that an earlier request got first."""

from unittest import mock

from tests.support.clients import succeeded
from tests.support.commands import ASYNC, at_once, children, create
from tests.support.problems import refused


def marks(*responses):
    return [response.headers.get("Idempotent-Replayed") for response in responses]


def test_only_a_repeat_is_marked(investor):
    first, repeat = create(investor, key="k"), create(investor, key="k")

    assert succeeded(repeat) == succeeded(first)
    assert marks(first, repeat, create(investor), create(investor)) == [None, "true", None, None]


def test_of_several_requests_at_once_one_is_the_first(investor):
    answers = at_once([lambda: create(investor, key="k")] * 5)

    assert sorted(marks(*answers), key=str) == [None] + ["true"] * 4


def test_a_refusal_is_never_marked_and_nor_is_the_success_after_it(investor):
    answers = [create(investor, key="k", relation="Self") for _ in range(2)]
    answers += [create(investor, key="k"), create(investor, "Другая", key="k")]

    assert [each.status_code for each in answers] == [409, 409, 201, 422]
    assert marks(*answers) == [None] * 4


def test_a_repeat_is_marked_while_the_first_is_parked_and_when_no_worker_replies(stack, investor):
    with stack.without_worker():
        first, pending = create(investor, key="k"), create(investor, key="k")
        stack.run_parked()
        done = create(investor, key="k"), create(investor, key="k", headers=ASYNC)

    assert [each.status_code for each in (first, pending, *done)] == [202, 202, 201, 201]
    assert marks(first, pending, *done) == [None, "true", "true", "true"]


def test_a_first_answer_is_not_marked_when_its_message_is_delivered_twice(stack, investor):
    run = stack.mailbox.run
    with mock.patch.object(stack.mailbox, "run", lambda message: [run(message), run(message)]):
        first = create(investor, key="k")

    assert (first.status_code, *marks(first)) == (201, None)
    assert children(investor) == ["Проба"]


def test_a_first_answer_is_not_marked_when_the_workers_reply_is_lost(stack, investor):
    with mock.patch.object(stack.mailbox, "reply"):
        first = create(investor, key="k")

    assert (first.status_code, *marks(first)) == (201, None)


def test_a_repeated_snapshot_is_marked_unless_it_is_refused(investor, crm):
    spouse = investor.add_person()["id"]
    template = investor.add_template(spouse)["id"]

    def snapshot(**headers):
        return crm.snapshot(investor.id, template, headers=headers)

    keyed = {"Idempotency-Key": investor.id}
    assert marks(snapshot(**keyed), snapshot(**keyed), snapshot()) == [None, "true", None]
    succeeded(investor.delete(f"/persons/{spouse}/consent"))
    refused(late := snapshot(**keyed), 409, "CONSENT_WITHDRAWN")
    assert marks(late) == [None]
