"""docs/crm.md, followed as a CRM developer would."""

import json
import re

import pytest

from contracts import errors
from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.guide import DOCS, run_guide
from tests.support.stack import PERSONS_TOPIC

PAGE = (DOCS / "crm.md").read_text(encoding="utf-8")


@pytest.fixture
def application(investor, reviewer):
    return kyc.approved(kyc.submitted(investor, number="123456"), reviewer)


@pytest.fixture
def apply():
    """The consumer that the page shows."""
    _, source = re.findall(r"```python\n(.+?)```", PAGE, re.DOTALL)
    exec(source, names := {})
    return names["apply"]


def rename(application):
    succeeded(application.user.patch(application.person_path, {"lastName": "Пробников"}))


def verification_records(stack, user):
    return [record.value for record in stack.read(kyc.VERIFICATION_TOPIC, user.id)]


def test_every_call_answers_as_shown(stack, investor, crm, application):
    investor.add_template(document_ids=[application.passport_id])
    values = {"token": crm.token, "userId": investor.id, "otherUserId": stack.new_investor().id}

    run_guide(PAGE, stack, values, before={"Retry": lambda _: rename(application)})

    (template,) = succeeded(investor.get("/requisite-templates"))["items"]
    assert template["usageCount"] == 1


def test_the_listed_refusals_are_real():
    coded = [each for each in vars(errors).values() if hasattr(each, "code")]
    problems = [each for each in coded if hasattr(each, "status")]
    rows = re.findall(r"^\| (\d{3}) \| (.+?) \|", PAGE, re.MULTILINE)
    listed = {(int(status), code) for status, cell in rows for code in re.findall(r"\w+", cell)}

    assert listed
    assert listed <= {(problem.status, problem.code) for problem in problems}


def test_the_consumer_follows_real_events_and_is_not_fooled_by_repeats(stack, application, apply):
    user, person_id = application.user, application.person_id
    rename(application)
    submitted, approved, outdated = verification_records(stack, user)
    assert len(stack.read(PERSONS_TOPIC, person_id)) >= 4
    persons = [record.value for record in stack.read(PERSONS_TOPIC, person_id)]
    versions, verified = {}, {}

    for value in (submitted, approved, submitted, *persons, persons[0]):
        apply(value, versions, verified)
    assert (verified, versions[person_id]) == ({application.id: user.id}, 4)

    for value in (outdated, approved):
        apply(value, versions, verified)
    assert verified == {}


def test_the_consumer_follows_a_second_application(stack, reviewer, application, apply):
    user, versions, approvals = application.user, {}, {}
    passport_id = kyc.second_passport(user)

    for decide, rejection in (
        (kyc.rejected, {}),
        (kyc.rejected, {"rejectionCode": "SuspectedFraud"}),
        (kyc.approved, {}),
    ):
        decide(kyc.applied_again(application, passport_id), reviewer, **rejection)
        for value in verification_records(stack, user):
            apply(value, versions, approvals)
        assert (user.id in approvals.values()) == (application.statuses()[0] == "Verified")


def test_the_consumer_fails_closed_on_what_it_does_not_know(stack, application, apply):
    _, approved = verification_records(stack, application.user)
    event = json.loads(approved)
    suspended = event | {"Payload": event["Payload"] | {"Status": "Suspended", "Version": 99}}
    versions, verified = {}, {}

    apply(approved, versions, verified)
    apply(json.dumps(event | {"Type": "pin.profile.new", "Payload": {}}), versions, verified)
    assert verified == {application.id: application.user.id}

    apply(json.dumps(suspended), versions, verified)
    assert verified == {}
