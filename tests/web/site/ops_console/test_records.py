"""Dealing at /ops with what waits: dead letters, held events, and parked and failed commands."""

import re

import pytest
from playwright.sync_api import expect

from manage.local.identity import user_upserted
from tests.support.clients import succeeded
from tests.support.commands import ASYNC, await_relay, children, create, on_write, outcome, stopped
from tests.support.ops import OPS, audited, dead_letter, held_event, listed
from tests.support.ops_console import broken_letters, button, failed_command

pytestmark = pytest.mark.live

LETTERS = "Dead letters from identity"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def stack(factory):
    with factory.live() as stack:
        yield stack


def test_a_dead_letter_appears_and_is_replayed(console, stack):
    user, _ = dead_letter(stack, LastName="Образцов")
    expect(console.problem("1 dead letter")).to_contain_text("ProfileDeadLetters")
    letter = console.row(LETTERS, user.id)
    expect(letter).to_contain_text("PostgreSQL refused SQLSTATE P0001")

    button(letter, "Replay").click()

    expect(letter).to_have_count(0)
    assert user.profile()["lastName"] == "Образцов"


def test_a_broken_event_is_explained_and_dropped_after_a_replay_fails(console, stack):
    user = stack.user()
    broken_letters(stack, 1)
    stack.publish(user_upserted(user.id, version="first"))
    expect(console.row(LETTERS, "NotJson")).to_contain_text("The event is not JSON")
    letter = console.row(LETTERS, user.id)
    expect(letter).to_contain_text("A field is missing or invalid BadFields field Version")
    (stored,) = listed(console.client, "deadLetters", ownerId=user.id)
    expect(letter).to_contain_text(stored["id"])
    expect(letter).to_contain_text(f"{stored['partition']} / {stored['offset']}")

    for failed in "1 replay failed", "2 replays failed":
        button(letter, "Replay").click()
        expect(letter).to_contain_text(re.compile(rf"{failed}, last \d+\ss ago"))
    button(letter, "Drop").click()
    button(console.dialog, "Keep").click()
    assert len(audited(stack, console.client)) == 2
    button(letter, "Drop").click()
    console.confirm("never applied")

    expect(console.row(LETTERS)).to_have_text([re.compile("NotJson")])
    assert len(audited(stack, console.client)) == 3


def test_expired_events_can_only_be_dropped(console, stack):
    broken_letters(stack, 1)
    stack.sql("UPDATE dead_letter SET reason = 'Expired'")
    expect(console.problem("expired unread")).to_contain_text("ProfileIdentityEventsLost")
    expect(console.problem("dead letter")).to_have_count(0)
    expect(console.row(LETTERS).get_by_role("button")).to_have_text(["Drop"])

    button(console.row(LETTERS), "Drop").click()
    console.confirm("once identity has published its users again")

    console.finds_all_well()


def test_letters_past_fifty_are_paged_and_only_those_shown_are_dropped(console, stack):
    broken_letters(stack, 53)
    letters = console.part(LETTERS)
    expect(letters).to_contain_text("1–50 of 53")
    oldest = stack.sql("SELECT id::text FROM dead_letter ORDER BY created_at, id LIMIT 50")

    button(letters, "Next").click()
    expect(letters).to_contain_text("51–53 of 53")
    button(letters, "Drop these 3").click()
    broken_letters(stack, 1)  # it comes while the question is open
    expect(console.page.locator(".letters")).to_contain_text("51–54 of 54")
    console.confirm("Drop 3 dead letters?")

    expect(letters).to_contain_text("51–51 of 51")
    assert set(oldest) < set(stack.sql("SELECT id::text FROM dead_letter"))
    button(console.row(LETTERS), "Drop").click()
    console.confirm("Drop 1 dead letter?")
    expect(console.row(LETTERS)).to_have_count(50)


def test_a_held_event_is_explained_and_sent_again(console, stack, investor):
    held_event(stack, investor)
    investor.patch(f"/persons/{investor.self_id}", {"birthDate": "1990-01-01"})
    held = console.row("Held events", investor.self_id)
    expect(held).to_contain_text("The event is too large for the topic MSG_SIZE_TOO_LARGE")
    expect(held.get_by_role("cell").last).to_have_text("1 event")
    expect(button(console.page, "Create topics")).to_have_count(0)

    stack.sql("UPDATE outbox SET error = 'UNKNOWN_TOPIC_OR_PART' WHERE error IS NOT NULL")
    expect(held).to_contain_text("The topic does not exist")
    expect(button(console.problem("ProfileEventsRefused"), "Create topics")).to_be_visible()
    button(console.part("Held events"), "Retry now").click()

    expect(held).to_have_count(0)
    expect(console.part("Outbox")).to_contain_text("0 to publish")


def test_a_parked_command_says_why_it_waits_and_is_cancelled(console, stack, investor):
    with stopped(stack, "worker", "clock"):
        unwanted, wanted = (create(investor, name, headers=ASYNC) for name in ("Первая", "Вторая"))
        parked = console.row("Parked commands", unwanted.json()["commandId"])
        expect(parked).to_contain_text("No clock is running")

        button(parked, "Cancel").click()
        console.confirm("The user's change is lost")
        expect(parked).to_have_count(0)

    assert outcome(stack, investor, unwanted)[1]["code"] == "PROFILE_COMMAND_CANCELLED"
    assert outcome(stack, investor, wanted)[0] == 201
    assert children(investor) == ["Вторая"]
    assert audited(stack, console.client) == [("cancelCommand",)]


def test_commands_that_wait_for_a_lock_say_so(console, stack, investor):
    with on_write(stack, investor, "RAISE EXCEPTION 'held' USING ERRCODE = 'lock_not_available'"):
        with stopped(stack, "worker"):
            first, second = (create(investor, headers=ASYNC) for _ in range(2))
        rows = [
            console.row("Parked commands", each.json()["commandId"]) for each in (first, second)
        ]

        expect(rows[0]).to_contain_text("A lock was held too long SQLSTATE 55P03")
        expect(rows[1]).to_contain_text("Behind its user's earlier command")

    expect(console.part("Parked commands")).to_have_count(0)


def test_commands_and_held_events_past_fifty_are_paged(console, stack):
    def turns_the_page(part):
        expect(console.part(part)).to_contain_text("1–50 of 52")
        button(console.part(part), "Next").click()
        expect(console.row(part)).to_have_count(2)

    users = [stack.new_investor() for _ in range(2)]
    with stopped(stack, "worker", "clock"):
        ids = [create(user, headers=ASYNC).json()["commandId"] for user in users * 26]
        turns_the_page("Parked commands")
        succeeded(console.client.post(f"{OPS}/commands/cancel", {"ids": ids}))
    stack.sql("UPDATE command SET cause = 'KeyError' WHERE id::text = ANY(%s)", ids)
    turns_the_page("Failed commands")

    hold = "published_at = NULL, error = 'POLICY_VIOLATION', held_until = 'infinity'"
    keys = [stack.new_investor().self_id for _ in range(52)]
    await_relay(stack)
    firsts = "SELECT min(id) FROM outbox WHERE key::text = ANY(%s) GROUP BY key"
    stack.sql(f"UPDATE outbox SET {hold} WHERE id IN ({firsts})", keys)
    turns_the_page("Held events")
    button(console.part("Held events"), "Retry now").click()
    expect(console.part("Held events")).to_have_count(0)


def test_a_failed_command_shows_its_cause_and_is_dismissed(console, stack, investor):
    failed = console.row("Failed commands", failed_command(stack, investor))
    expect(failed).to_contain_text("PostgreSQL refused SQLSTATE P0001 4 attempts")
    expect(console.row("Actors", "createPerson")).to_contain_text("4 × PostgreSQL refused")
    expect(console.problem("ProfileSetAside")).to_be_visible()

    button(failed, "Dismiss").click()
    console.confirm("is not run again")

    expect(console.part("Failed commands")).to_have_count(0)
    assert audited(stack, console.client) == [("dismissCommands",), ("acknowledgeFinding",)]


def test_problems_are_mended_from_their_own_lines(console, stack, investor):
    dead_letter(stack), dead_letter(stack), held_event(stack, investor)
    # Neither running nor soon due, or its hourly run could mend it before the click.
    resting = "runner_id = NULL, leased_until = NULL, due_at = now() + interval '1 hour'"
    failed = "succeeded = false, finished_at = now()"
    stack.sql(f"UPDATE job SET {failed}, {resting} WHERE name = 'prune'")
    remedies = {
        "2 dead letters": "Replay all",
        "Kafka refused 1 event": "Retry now",
        "The job prune failed": "Run now",
    }

    for problem, remedy in remedies.items():
        button(console.problem(problem), remedy).click()
        expect(console.problem(problem)).to_have_count(0)

    console.finds_all_well()


def test_no_personal_data_reaches_the_page(console, stack):
    user, answers = stack.new_investor(LastName="Sealedmark"), []
    dead_letter(stack, LastName="Sealedmark"), broken_letters(stack, 1), held_event(stack, user)
    failed_command(stack, user, "Sealedmark")
    with stopped(stack, "worker", "clock"):
        create(user, "Sealedmark", headers=ASYNC)
        for part in "Held events", "Parked commands", "Failed commands":
            expect(console.row(part)).to_have_count(1)
        expect(console.row(LETTERS)).to_have_count(2)
        for path in "verdict", "overview":
            with console.page.expect_response(f"**/ops/{path}*") as answer:
                pass
            answers.append(answer.value.text())

        assert "Sealedmark" not in console.page.content() + "".join(answers)
        button(console.part("Held events"), "Retry now").click()
        expect(console.row("Held events")).to_have_count(0)


def test_markup_stays_text(console, stack):
    broken_letters(stack, 1)
    stack.sql("UPDATE dead_letter SET reason = %s, field = %s", MARKUP, MARKUP)
    expect(console.row(LETTERS)).to_contain_text(f"{MARKUP} field {MARKUP}")

    button(console.row(LETTERS), "Drop").click()

    expect(console.dialog).to_contain_text(MARKUP)
    expect(console.page.locator("main img, dialog img")).to_have_count(0)


def test_the_job_is_finished_by_keyboard_alone(console, stack):
    broken_letters(stack, 3)
    rows, heading = console.row(LETTERS), console.verdict.get_by_role("heading")
    expect(rows).to_have_count(3)

    console.tab_to(button(console.problem("3 dead letters"), "Show"))
    console.press("Enter")
    expect(console.part(LETTERS).get_by_role("heading")).to_be_focused()
    console.tab_to(button(rows.nth(1), "Drop"))
    console.press("Enter")
    expect(button(console.dialog, "Keep")).to_be_focused()
    console.press("Escape")
    expect(button(rows.nth(1), "Drop")).to_be_focused()

    console.press("Enter", "Tab", "Enter")
    expect(rows).to_have_count(2)
    expect(rows.nth(1)).to_be_focused()
    console.press("Tab", "Tab", "Enter", "Tab", "Enter")
    expect(rows).to_have_count(1)
    expect(rows).to_be_focused()
    console.press("Tab", "Tab", "Enter", "Tab", "Enter")
    expect(rows).to_have_count(0)
    expect(heading).to_be_focused()

    console.press("j", "Tab")
    expect(button(console.job("audit-verify"), "Run now")).to_be_focused()


def test_refreshes_keep_the_focus_and_follow_the_language(console, stack):
    run = button(console.job("prune"), "Run now")
    run.focus()

    dead_letter(stack)
    console.sees(LETTERS)
    expect(run).to_be_focused()

    button(console.page, "Русский").click()
    console.tab_to(button(console.problem("Не применено событий identity: 1"), "Повторить все"))
    console.press("Enter")
    console.finds_all_well()
    console.sees("Всё в порядке")
