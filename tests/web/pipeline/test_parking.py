"""Commands that get no reply in time wait in PostgreSQL, within limits."""

from functools import partial

import pytest

from tests.support.commands import (
    ASYNC,
    at_once,
    children,
    create,
    outcome,
    refusal,
    state,
)


@pytest.fixture(autouse=True)
def no_worker(stack):
    with stack.without_worker():
        yield


def test_an_unanswered_command_is_pending_until_the_clock_runs_it(stack, investor):
    accepted = create(investor)
    pending = state(investor, accepted)
    assert (pending["status"], pending["httpStatus"], pending["body"]) == ("Pending", None, None)
    assert children(investor) == []

    stack.run_parked()

    assert state(investor, accepted)["httpStatus"] == 201
    assert children(investor) == ["Проба"]


def test_parked_commands_run_in_order_and_a_refused_one_stops_none(stack, investor):
    path = f"/persons/{investor.self_id}"
    accepted = [
        investor.patch(path, {"firstName": "А" + "а" * n}, headers=ASYNC | {"If-Match": tag})
        for n, tag in enumerate(['"1"', '"2"', '"2"', '"3"', '"4"'])
    ]

    assert [outcome(stack, investor, each)[0] for each in accepted] == [200, 200, 412, 200, 200]


def test_a_parked_command_holds_its_key(stack, investor):
    first, repeat = create(investor, key="k"), create(investor, key="k")
    other = create(investor, "Другая", key="k")

    assert repeat.headers["Location"] == first.headers["Location"]
    assert refusal(other) == (422, "PROFILE_IDEMPOTENCY_KEY_REUSED")
    assert outcome(stack, investor, first) == (201, create(investor, key="k").json())
    assert children(investor) == ["Проба"]


def test_an_account_parks_fifty_commands_and_no_more(stack, investor):
    neighbour = stack.new_investor()
    change = partial(investor.patch, "/me/settings", {"locale": "en"}, headers=ASYNC)
    answers = [change() for _ in range(45)] + at_once([change] * 10)
    refused = create(investor, key="k")
    assert create(neighbour).status_code == 202

    assert sorted(answer.status_code for answer in answers) == [202] * 50 + [429] * 5
    assert refusal(refused) == (429, "PROFILE_TOO_MANY_PENDING_COMMANDS")
    assert int(refused.headers["Retry-After"]) > 0
    assert {outcome(stack, investor, each)[0] for each in answers} == {200, 429}
    assert children(investor) == []
    assert outcome(stack, investor, create(investor, key="k"))[0] == 201
