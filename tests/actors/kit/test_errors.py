"""An outage waits, a conflict is repeated, and one record's lasting error is set aside."""

from contextlib import closing, contextmanager
from datetime import timedelta

import pytest
from prometheus_client import REGISTRY

from actors.kit.command import MAX_ATTEMPTS
from contracts.errors import Outage
from manage.local.identity import user_upserted
from tests.support.commands import (
    ASYNC,
    LASTING,
    account_locked,
    children,
    create,
    logged,
    on_write,
    outcome,
    state,
    trigger,
)

# The same error as from `statement_timeout`, without the wait.
TIME_OUT = "PERFORM pg_cancel_backend(pg_backend_pid()); PERFORM pg_sleep(1)"
STEP = timedelta(seconds=25)


@pytest.fixture(autouse=True)
def no_earlier_trouble(stack):
    stack.advance(timedelta(minutes=2))


def raising(code):
    return f"RAISE EXCEPTION USING ERRCODE = '{code}'"


def keep_trying(stack, times):
    for _ in range(times):
        stack.advance(STEP)
        stack.run_parked()


def failed_commands():
    return REGISTRY.get_sample_value("pin_set_aside_total", {"of": "command"})


def on_child(stack, user, action):
    child = f"NEW.owner_id = '{user.id}' AND NEW.relation = 'Child'"
    return trigger(stack, "INSERT ON person", child, action)


@pytest.mark.parametrize("code", ["54000", "55000", "XX001"])
def test_a_lasting_error_fails_a_parked_command_in_sight_and_the_account_moves_on(
    stack, investor, code
):
    before = failed_commands()
    with on_child(stack, investor, raising(code)) as runs:
        failing = create(investor)
        following = create(investor, relation="Spouse", headers=ASYNC)

        assert outcome(stack, investor, following)[0] == 201
        assert runs() == 1 + MAX_ATTEMPTS

    assert state(investor, failing)["httpStatus"] == 500
    assert failed_commands() == before + 1
    told = {"command_id": failing.json()["commandId"], "account_id": investor.id}
    assert logged(stack, "parked command failed", cause=f"SQLSTATE {code}", **told)


@pytest.mark.parametrize("code", ["08006", "57P01", "53300", "53100", "58030", "25006", "42501"])
def test_an_outage_of_any_length_fails_no_command(stack, investor, code):
    with on_write(stack, investor, raising(code)) as runs:
        accepted = create(investor)
        keep_trying(stack, 8)
        assert runs() > 8

    assert outcome(stack, investor, accepted)[0] == 201


@pytest.mark.parametrize("code", ["40001", "40P01", "55P03", "57014"])
def test_a_passing_conflict_is_repeated_and_uses_no_attempt(stack, investor, code):
    for_a_while = f"IF currval(TG_NAME::text) <= {MAX_ATTEMPTS + 1} THEN {raising(code)}; END IF"
    with on_write(stack, investor, for_a_while) as runs:
        assert outcome(stack, investor, create(investor))[0] == 201
        assert runs() == MAX_ATTEMPTS + 2

    assert children(investor) == ["Проба"]


@pytest.mark.parametrize(("action", "code"), [(TIME_OUT, "57014"), (raising("40P01"), "40P01")])
def test_a_time_out_or_conflict_that_lasts_for_one_command_fails_it(stack, investor, action, code):
    with on_child(stack, investor, action):
        failing = create(investor)
        following = create(investor, relation="Spouse", headers=ASYNC)

        keep_trying(stack, 7)

    assert state(investor, following)["status"] == "Succeeded"
    assert logged(
        stack,
        "parked command failed",
        command_id=failing.json()["commandId"],
        cause=f"SQLSTATE {code}",
    )


def test_time_outs_that_meet_every_account_fail_no_command(stack):
    users = [stack.new_investor() for _ in range(2)]
    with trigger(stack, "INSERT ON audit", "true", TIME_OUT) as runs:
        accepted = [create(user) for user in users]
        keep_trying(stack, 12)
        assert runs() > 24

    assert [outcome(stack, *each)[0] for each in zip(users, accepted, strict=True)] == [201, 201]


def test_a_command_outwaits_its_accounts_lock_while_others_go_on(stack, investor):
    other = stack.new_investor()
    with account_locked(stack, investor):
        accepted, others = create(investor), create(other, headers=ASYNC)
        keep_trying(stack, 8)

        assert state(other, others)["status"] == "Succeeded"

    assert outcome(stack, investor, accepted)[0] == 201


def letters_of(stack, user):
    return stack.sql("SELECT count(*) FROM dead_letter WHERE owner_id = %s", user.id)[0][0]


def test_a_lasting_error_makes_a_dead_letter_and_the_next_user_appears(stack):
    user = stack.user()
    with on_write(stack, user, LASTING):
        stack.publish(user_upserted(user.id))

        assert stack.new_investor().profile()["status"] == "Active"
    assert letters_of(stack, user) == 1


def assert_waits(stack, user, times):
    for _ in range(times):
        with pytest.raises(Outage):
            stack.publish(user_upserted(user.id))
        stack.advance(STEP)


def test_an_event_that_times_out_for_a_minute_lets_the_others_pass(stack):
    user = stack.user()
    with on_write(stack, user, TIME_OUT):
        assert_waits(stack, user, 3)

        stack.publish(user_upserted(user.id))

    assert letters_of(stack, user) == 1


@contextmanager
def table_locked(stack):
    with closing(stack.connect()) as holder:
        holder.cursor().execute("LOCK stray_file")
        yield


def test_an_event_outwaits_time_outs_while_the_whole_server_is_in_trouble(stack):
    user = stack.user()
    with on_write(stack, user, TIME_OUT), table_locked(stack):
        assert_waits(stack, user, 8)

    stack.publish(user_upserted(user.id))

    assert (user.profile()["status"], letters_of(stack, user)) == ("Active", 0)
