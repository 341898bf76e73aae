"""What an erasure tells its operator and our consumers."""

import json
from uuid import uuid4

import pytest

from tests.support.full_account import fill_account
from tests.support.marks import found_in
from tests.support.problems import refused
from tests.support.restores import ERASURES_TOPIC, ledger_of
from tests.support.stores import Directory
from tests.support.subjects import REASON, erase


def certificate_in(ended):
    return json.loads(ended.stdout.partition("Certificate: ")[2].splitlines()[0])


def check(stack, text):
    return stack.run("certificate", "check", "-", stdin=text, check=False)


def test_it_says_who_when_and_what_and_holds_no_personal_data(stack):
    account = fill_account(stack)

    ended = erase(stack, account.id, "--kyc", "keep", env={"PIN_OPERATOR": "operator-1"})

    certificate = certificate_in(ended)
    told = certificate["erasure"]
    assert (told["ownerUserId"], told["erasedBy"]) == (account.id, "operator-1")
    assert told["erasedAt"].startswith("2027-03-10")
    assert (told["destroyed"]["persons"], told["destroyed"]["documents"]) == (2, 2)
    assert set(told["keptRequestIds"]) == {account.rejected.id, account.approved.id}
    assert json.loads(stack.run("certificate", "show", told["erasureId"]).stdout) == certificate
    stack.keep_ledger()
    ledger = [path.read_bytes() for path in ledger_of(stack).rglob("*") if path.is_file()]
    assert not found_in(
        b"".join([ended.stdout.encode(), *ledger]), [*account.marks.values(), REASON]
    )


def test_it_is_checked_however_it_was_saved(stack, investor):
    certificate = certificate_in(erase(stack, investor.id))
    saved = "\ufeff" + json.dumps(certificate, indent=4, sort_keys=True).replace("\n", "\r\n")

    assert check(stack, saved).stdout.startswith("The ledger has this certificate")
    assert "not a certificate" in check(stack, "{}").stderr


@pytest.mark.parametrize(
    "change",
    [
        {"ownerUserId": "00000000-0000-4000-8000-000000000001"},
        {"erasureId": "00000000-0000-4000-8000-000000000001"},
        {"erasedAt": "2020-01-01T00:00:00Z"},
        {"destroyed": {}},
        {"alsoErased": "everybody"},
    ],
)
def test_a_changed_one_fails_the_check(stack, investor, change):
    certificate = certificate_in(erase(stack, investor.id))
    certificate["erasure"] |= change

    assert check(stack, json.dumps(certificate)).returncode == 1


def test_with_storage_down_the_data_goes_and_the_certificate_follows(stack, investor):
    with Directory(stack).down():
        ended = erase(stack, investor.id)
        refused(investor.get("/me"), 410, "ERASED")
    assert "follows when storage is back" in ended.stdout
    later = next(line for line in ended.stdout.splitlines() if "pin-profile" in line).split()[1:]
    assert "no such erasure" in stack.run(*later, check=False).stderr

    stack.keep_ledger()

    assert check(stack, stack.run(*later).stdout).returncode == 0
    assert stack.run("certificate", "show", uuid4(), check=False).returncode == 1


def test_consumers_hear_once_of_each_subject(stack, investor):
    spouse = investor.add_person()["id"]

    first = certificate_in(erase(stack, investor.id, "--person", spouse))["erasure"]
    for _ in range(2):
        erase(stack, investor.id)

    person, whole = (record.payload for record in stack.read(ERASURES_TOPIC, investor.id))
    assert (person["Id"], person["PersonId"]) == (first["erasureId"], spouse)
    assert (whole["OwnerUserId"], whole["PersonId"]) == (investor.id, None)
