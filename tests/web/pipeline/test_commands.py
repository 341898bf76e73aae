"""Idempotency keys and `Prefer: respond-async`, on a healthy service."""

from functools import partial
from uuid import uuid4

import pytest

from manage.local.identity import user_blocked
from tests.support.commands import (
    ASYNC,
    at_once,
    children,
    children_announced,
    create,
    outcome,
    refusal,
    state,
)

REUSED = "PROFILE_IDEMPOTENCY_KEY_REUSED"
EITHER_WAY = pytest.mark.parametrize("prefer", [{}, ASYNC], ids=["waiting", "async"])


@EITHER_WAY
def test_a_repeat_gets_the_first_success_even_after_a_later_change(investor, prefer):
    first = create(investor, key="k")
    investor.patch(f"/persons/{first.json()['id']}", {"firstName": "Другая"})

    again = create(investor, key="k", headers=prefer)

    assert (again.status_code, again.json()) == (201, first.json())
    assert again.headers["ETag"] == first.headers["ETag"]
    assert children(investor) == ["Другая"]


def test_a_repeated_change_is_not_a_conflict_with_itself(investor):
    path = f"/persons/{investor.add_person()['id']}"
    headers = {"Idempotency-Key": "k", "If-Match": '"1"'}

    answers = [investor.patch(path, {"firstName": "Другая"}, headers=headers) for _ in range(2)]

    assert [(each.status_code, each.json()["version"]) for each in answers] == [(200, 2)] * 2


def test_key_order_and_spacing_do_not_make_another_request(investor):
    first = create(investor, key="k")
    respelled = '{ "firstName" : "Проба",\n"relation" : "Child" }'.encode()
    headers = {"Idempotency-Key": "k", "Content-Type": "application/json"}

    assert investor.post("/persons", data=respelled, headers=headers).json() == first.json()


@EITHER_WAY
def test_another_body_route_or_record_under_a_used_key_is_refused(investor, prefer):
    one, other = investor.add_person()["id"], investor.add_person()["id"]
    headers = {"Idempotency-Key": "k"}
    assert investor.patch(f"/persons/{one}", {"firstName": "Одна"}, headers=headers).ok
    headers |= prefer

    answers = [
        investor.patch(f"/persons/{one}", {"firstName": "Другая"}, headers=headers),
        investor.patch(f"/persons/{other}", {"firstName": "Одна"}, headers=headers),
        investor.post(f"/persons/{one}/archive", headers=headers),
    ]

    assert [refusal(answer) for answer in answers] == [(422, REUSED)] * 3
    assert [investor.get(f"/persons/{each}").json()["version"] for each in (one, other)] == [2, 1]


@EITHER_WAY
def test_a_refusal_does_not_use_the_key_up(stack, investor, prefer):
    second_self = partial(create, investor, key="k", headers=prefer, relation="Self")
    assert outcome(stack, investor, second_self())[0] == 409

    investor.post(f"/persons/{investor.self_id}/archive")

    assert outcome(stack, investor, second_self())[0] == 201


def test_without_a_key_a_repeat_is_a_new_command(investor):
    assert create(investor).json()["id"] != create(investor).json()["id"]


@pytest.mark.parametrize("key", ["k" * 256, "ключ".encode()], ids=["long", "not ASCII"])
def test_an_unusable_key_is_refused_by_name(investor, key):
    answer = create(investor, key=key)

    assert answer.status_code == 422
    assert [error["field"] for error in answer.json()["errors"]] == ["Idempotency-Key"]
    assert children(investor) == []


@pytest.mark.parametrize("parked", [0, 5, 10])
def test_ten_identical_creations_at_once_make_one_person(stack, investor, parked):
    ways = [ASYNC] * parked + [{}] * (10 - parked)

    answers = at_once([partial(create, investor, key="k", headers=way) for way in ways])

    first, *others = [outcome(stack, investor, answer) for answer in answers]
    assert first[0] == 201
    assert others == [first] * 9
    assert children(investor) == ["Проба"]
    assert children_announced(stack, investor) == 1


@EITHER_WAY
def test_of_two_bodies_racing_under_one_key_the_loser_leaves_nothing(stack, investor, prefer):
    winners = []
    for key in map(str, range(8)):
        one = partial(create, investor, "Одна", key=key)
        other = partial(create, investor, "Другая", key=key, headers=prefer)

        outcomes = [outcome(stack, investor, answer) for answer in at_once([one, other])]

        won, lost = sorted(outcomes, key=lambda each: each[0])
        assert (won[0], lost[0], lost[1]["code"]) == (201, 422, REUSED)
        winners.append(won[1]["firstName"])
    assert children(investor) == winners
    assert children_announced(stack, investor) == 8


def test_two_accounts_use_one_key_and_never_see_each_other(stack, investor):
    other = stack.new_investor()

    answers = at_once([partial(create, user, key="k") for user in (investor, other)])

    for user, answer in zip((investor, other), answers, strict=True):
        assert user.get(f"/persons/{answer.json()['id']}").status_code == 200
        assert children_announced(stack, user) == 1


@EITHER_WAY
def test_a_blocked_user_cannot_read_an_old_answer_by_repeating(stack, investor, prefer):
    create(investor, key="k")
    stack.publish(user_blocked(investor.id, 2))
    assert investor.profile()["status"] == "Blocked"

    assert refusal(create(investor, key="k", headers=prefer)) == (403, "PROFILE_BLOCKED")


def test_respond_async_answers_202_and_the_outcome_is_at_location(stack, investor):
    accepted = create(investor, headers=ASYNC)

    command_id = accepted.json()["commandId"]
    assert accepted.json() == {"commandId": command_id, "status": "Pending"}
    assert accepted.headers["Location"] == f"/api/v1/profile/commands/{command_id}"
    status, person = outcome(stack, investor, accepted)
    assert (status, state(investor, accepted)["status"]) == (201, "Succeeded")
    assert person == investor.get(f"/persons/{person['id']}").json()


def test_a_refused_async_command_is_failed_with_its_problem(stack, investor):
    accepted = create(investor, headers=ASYNC, relation="Self")

    status, problem = outcome(stack, investor, accepted)

    assert (status, problem["code"]) == (409, "PROFILE_SELF_EXISTS")
    assert state(investor, accepted)["status"] == "Failed"


def test_another_callers_command_looks_like_a_missing_one(stack, investor, care):
    location = create(investor, headers=ASYNC).headers["Location"]

    answers = [
        stack.new_investor().at("").get(location),
        care.at("").get(location),
        investor.get(f"/commands/{uuid4()}"),
    ]

    assert [refusal(answer) for answer in answers] == [(404, "PROFILE_RECORD_NOT_FOUND")] * 3
