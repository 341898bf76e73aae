"""The processes on a Kafka that has TLS, ACLs and prefixes, and when it refuses them."""

from functools import partial
from math import isnan

import pytest

from infra.kafka import GROUP
from manage.local.identity import user_blocked
from tests.support.commands import await_relay, first_deliveries, logged
from tests.support.factory import running
from tests.support.kafka_secured import RIGHTS, Certificate, SecuredKafka, Tenant
from tests.support.monitoring import values
from tests.support.ops import overview
from tests.support.waiting import eventually

pytestmark = pytest.mark.kafka

PROCESSES = ["web", "identity", "relay"]
ANY_HOST = {"KAFKA_SSL_ENDPOINT_IDENTIFICATION_ALGORITHM": "none"}


@pytest.fixture(scope="module")
def kafka(tmp_path_factory):
    with running(SecuredKafka(tmp_path_factory.mktemp("secured"))) as server:
        yield server


@pytest.fixture
def tenant(kafka):
    return Tenant(kafka)


@pytest.fixture(scope="module")
def working(kafka, factory):
    """A tenant and its stack. A test gives back what it takes away."""
    tenant = Tenant(kafka)
    env = tenant.with_scram() | {"KAFKA_GROUP_INSTANCE_ID": "one"}
    tenant.create_topics()
    tenant.allow(*RIGHTS)
    with factory.live(PROCESSES, broker=kafka, env=env) as stack:
        yield tenant, stack


def await_kafka(stack, state):
    eventually(lambda: stack.anonymous().get("/health/ready").json()["checks"]["kafka"] == state)
    eventually(
        lambda: values(stack["web"], "pin_dependency_up", dependency="kafka") == [state == "ok"]
    )


def assert_events_flow(stack):
    person_id = stack.new_investor().self_id
    eventually(lambda: first_deliveries(stack, person_id) == [1])
    await_kafka(stack, "ok")


def await_stopped(stack, cause):
    eventually(lambda: values(stack["identity"], "pin_identity_stopped", cause=cause) == [1])
    assert logged(stack["identity"], "identity consumer stopped", code=cause)


def test_events_flow_over_tls_with_scram_and_only_the_documented_rights(working):
    tenant, stack = working

    assert_events_flow(stack)

    assert stack.run("topics", "create").stdout.count(": exists") == len(RIGHTS["write"])
    assert tenant.password not in stack.logs()


@pytest.mark.parametrize(
    ("right", "cause"),
    [("read", "TOPIC_AUTHORIZATION_FAILED"), ("join", "GROUP_AUTHORIZATION_FAILED")],
)
def test_a_consumer_that_loses_an_acl_says_why_and_applies_blocks_once_it_is_back(
    working, right, cause
):
    tenant, stack = working
    user = stack.new_investor()

    tenant.forbid(right)
    try:
        await_stopped(stack, cause)
        stack.publish(user_blocked(user.id, 2))
        await_kafka(stack, "unavailable")
        assert isnan(values(stack["identity"], "pin_identity_lag_seconds")[0])
        assert overview(stack.staff("ops"))["identityLag"] == {"seconds": None, "records": None}
        assert user.profile()["status"] == "Active"
    finally:
        tenant.allow(right)

    eventually(lambda: user.profile()["status"] == "Blocked")
    await_kafka(stack, "ok")
    assert set(values(stack["identity"], "pin_identity_stopped")) == {0}


def test_a_consumer_reopens_after_a_fatal_error(working):
    _, stack = working
    user = stack.new_investor()

    stack.start("identity-2")  # with the same instance id, so the broker fences the first
    stop = partial(logged, stack["identity"], "identity consumer stopped", code="_FATAL")
    assert "fenced" in eventually(stop)[0]["cause"]
    stack.stop("identity-2")
    stack.publish(user_blocked(user.id, 2))

    eventually(lambda: user.profile()["status"] == "Blocked")


def test_a_relay_that_loses_its_acl_holds_events_with_the_cause_until_it_is_back(working):
    tenant, stack = working
    assert_events_flow(stack)
    refused = "pin_events_refused"

    tenant.forbid("write")
    try:
        person_id = stack.new_investor().self_id
        eventually(lambda: values(stack["web"], refused, cause="TOPIC_AUTHORIZATION_FAILED") == [1])
        await_kafka(stack, "unavailable")
    finally:
        tenant.allow("write")

    await_relay(stack)
    assert first_deliveries(stack, person_id) == [1]
    await_kafka(stack, "ok")


def test_processes_that_start_before_their_user_and_acls_need_no_restart(kafka, tenant, live_stack):
    stack = live_stack(["web", "relay"], broker=kafka, env=tenant.scram_settings())
    tenant.create_topics()
    stack.launch("identity")
    eventually(lambda: logged(stack["identity"], "started"))
    await_stopped(stack, "_AUTHENTICATION")

    tenant.with_scram()
    tenant.allow("read", "join")
    person_id = stack.new_investor().self_id
    eventually(lambda: "AUTHORIZATION_FAILED" in stack.run("outbox", "status").stdout)
    await_kafka(stack, "unavailable")

    tenant.allow("write")
    eventually(lambda: first_deliveries(stack, person_id) == [1])
    await_kafka(stack, "ok")
    assert "crashed" not in stack.logs()


def test_herokus_settings_work_with_the_newer_group_protocol_too(kafka, tenant, live_stack):
    env = tenant.as_on_heroku() | ANY_HOST | {"KAFKA_GROUP_PROTOCOL": "consumer"}
    tenant.allow(*RIGHTS)
    stack = live_stack([], broker=kafka, env=env)

    refusal = stack.run("topics", "create", check=False)
    assert (refusal.returncode, "the platform's own tool" in refusal.stderr) == (1, True)
    assert f"{tenant.prefix}pin.profile.persons.v1: refused" in refusal.stdout

    tenant.create_topics()
    stack.start(*PROCESSES)
    assert_events_flow(stack)
    (group,) = kafka.ask("describe_consumer_groups", [tenant.prefix + GROUP])
    assert (group.type.name, len(group.members)) == ("CONSUMER", 1)
    assert "PRIVATE KEY" not in stack.logs()


@pytest.mark.parametrize("fault", ["another host", "another authority", "no authority"])
def test_a_brokers_certificate_is_checked(kafka, tenant, live_stack, fault):
    stranger = {"KAFKA_TRUSTED_CERT": Certificate("stranger").pem}
    env = {
        "another host": tenant.as_on_heroku(),
        "another authority": tenant.as_on_heroku() | ANY_HOST | stranger,
        "no authority": tenant.scram_settings() | {"KAFKA_SSL_CA_LOCATION": None},
    }[fault]

    stack = live_stack(["relay"], broker=kafka, env=env)

    first, *_ = eventually(lambda: logged(stack["relay"], "kafka error", code="_SSL"))
    assert "certificate verify failed" in first["cause"]
