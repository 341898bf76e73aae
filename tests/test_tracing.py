"""One trace id goes from a request or an identity event to the logs, the rows and Kafka."""

import json
import secrets
from contextlib import closing

import pytest
from confluent_kafka import Producer

from contracts.identity import TOPIC
from manage.local.broker import QUIET
from manage.local.identity import user_upserted
from tests.support.clients import succeeded
from tests.support.commands import ASYNC, create, logged, outcome
from tests.support.problems import refused
from tests.support.waiting import eventually


@pytest.fixture
def traceparent():
    return f"00-{secrets.token_hex(16)}-{secrets.token_hex(8)}-01"


def id_of(traceparent):
    return traceparent.split("-")[1]


def published_under(stack, person_id):
    """The traceparent of the person's only event, which its row and its header agree on."""
    (record,) = stack.until(lambda: stack.read(key=person_id))
    header = record.headers["traceparent"].decode()
    assert stack.sql("SELECT traceparent FROM outbox WHERE key = %s", person_id) == [(header,)]
    return header


def assert_creation_traced(stack, traceparent, actor):
    trace = id_of(traceparent)
    assert logged(stack, "request", process="web", operation="createPerson", trace_id=trace)
    assert logged(stack, "command ran", process=actor, command="createPerson", trace_id=trace)
    assert stack.sql("SELECT action FROM audit WHERE trace_id = %s", trace) == [("createPerson",)]


def test_a_callers_trace_reaches_the_actor_and_kafka(stack, investor, traceparent):
    person = succeeded(create(investor, headers={"traceparent": traceparent}))

    assert published_under(stack, person["id"]) == traceparent
    assert_creation_traced(stack, traceparent, "worker")


@pytest.mark.parametrize("sent", [None, "not a trace", f"00-{'0' * 32}-{'1' * 16}-01"])
def test_requests_without_a_usable_trace_each_start_their_own(stack, investor, sent):
    persons = [succeeded(create(investor, headers={"traceparent": sent})) for _ in range(2)]

    started = {published_under(stack, person["id"]) for person in persons}

    assert len(started - {sent}) == 2
    for traceparent in started:
        assert_creation_traced(stack, traceparent, "worker")


def test_a_parked_command_keeps_its_trace_when_the_clock_runs_it_later(
    stack, investor, traceparent
):
    accepted = create(investor, headers=ASYNC | {"traceparent": traceparent})
    assert accepted.status_code == 202

    stack.run_parked()
    _, person = outcome(stack, investor, accepted)

    assert published_under(stack, person["id"]) == traceparent
    assert_creation_traced(stack, traceparent, "clock")


def test_a_refusal_tells_the_caller_the_trace_id_in_the_actors_log(stack, investor):
    problem = refused(create(investor, relation="Self"), 409, "SELF_EXISTS")

    assert logged(stack, "command ran", process="worker", status=409, trace_id=problem["traceId"])


@pytest.mark.live
def test_an_identity_events_trace_goes_on_to_the_event_that_it_causes(live_stack, traceparent):
    stack = live_stack(["web", "identity", "relay"])
    user = stack.user()
    event, headers = json.dumps(user_upserted(user.id)), {"traceparent": traceparent}
    with closing(Producer({"bootstrap.servers": stack.broker.address, **QUIET})) as producer:
        producer.produce(TOPIC, key=user.id, value=event, headers=headers)
        assert producer.flush(30) == 0

    assert published_under(stack, eventually(user.profile)["selfPersonId"]) == traceparent
