"""A real Prometheus scrapes two webs, two workers and the other processes."""

import re

import pytest

from manage.local.service import PROCESSES
from tests.support import kyc
from tests.support.clients import User, succeeded
from tests.support.factory import running
from tests.support.monitoring import ALERTS, DASHBOARD, Prometheus
from tests.support.programs import ROOT, program
from tests.support.waiting import eventually

pytestmark = pytest.mark.live

NAMES = (*PROCESSES, "web-2", "worker-2")
PANELS = [panel for panel in DASHBOARD["panels"] if panel["type"] != "row"]


@pytest.fixture(scope="module")
def stack(factory):
    program("prometheus")
    with factory.live(NAMES) as own:
        yield own


@pytest.fixture(scope="module")
def prometheus(stack):
    """It has scraped after each round of traffic, so rates have a slope."""
    with running(Prometheus(stack)) as server:
        for web in "web", "web-2", "web":
            use_the_service(stack, web)
            await_scrapes(server)
        yield server


def use_the_service(stack, web):
    investor = stack.new_investor()
    user = User(stack.url_of(web), investor.token, investor.id)
    template = user.add_template(None, [kyc.submitted(user).passport_id])
    succeeded(stack.crm().snapshot(user.id, template["id"]))


def await_scrapes(prometheus):
    (now,) = prometheus.numbers("vector(time())")
    scraped = f"count(timestamp(up) > {now} and up == 1)"
    eventually(lambda: prometheus.numbers(scraped) == [len(NAMES)])


@pytest.mark.parametrize("panel", PANELS, ids=lambda panel: panel["title"])
def test_every_dashboard_query_returns_data(prometheus, panel):
    assert panel["targets"]
    for target in panel["targets"]:
        query = target["expr"].replace("$__rate_interval", "5m")
        eventually(lambda query=query: prometheus.numbers(query), seconds=15)


@pytest.mark.parametrize("name", ALERTS)
def test_every_series_that_a_rule_names_exists(prometheus, name):
    # With its labels, apart from the failures, which a healthy service has not seen.
    expression = ALERTS[name]["expr"].replace('"5.."', '"2.."').replace('"failed"', '"ok"')
    selectors = re.findall(r"\b(?:pin|process)_\w+(?:{.*?})?", expression)
    assert selectors
    for selector in selectors:
        assert prometheus.numbers(f"count(last_over_time({selector}[5m]))"), selector


def test_the_queries_in_the_runbook_run(stack, prometheus):
    runbook = (ROOT / "docs" / "runbooks" / "alerts.md").read_text()
    (slowest,) = re.findall(r"```promql\n(.*?)```", runbook, re.DOTALL)
    (locks,) = re.findall(r"```sql\n(.*?)```", runbook, re.DOTALL)

    assert stack.sql(locks)
    assert prometheus.numbers(slowest)


def test_processes_of_a_kind_add_up_and_the_shared_state_does_not(prometheus):
    submissions = 'pin_request_seconds_count{operation="submitVerification"}'
    runs = 'sum(pin_actor_seconds_count{actor="submitVerification"})'

    eventually(lambda: sorted(prometheus.numbers(submissions)) == [1, 2])
    eventually(lambda: prometheus.numbers(runs) == [3])
    eventually(lambda: prometheus.numbers('pin_backlog{of="kyc_submitted"}') == [3, 3, 3])
    eventually(lambda: prometheus.numbers('max(pin_processes_live{kind="worker"})') == [2])


def test_a_healthy_service_is_quiet_until_a_dead_letter_and_an_overdue_review(stack, prometheus):
    def alerts():
        rules = [rule for group in prometheus.get("/rules")["groups"] for rule in group["rules"]]
        assert {rule["name"]: rule["health"] for rule in rules} == dict.fromkeys(ALERTS, "ok")
        # Latency depends on the machine that runs the tests.
        active = [rule for rule in rules if rule["alerts"] and not rule["name"].endswith("Slow")]
        return {rule["name"]: [alert["state"] for alert in rule["alerts"]] for rule in active}

    eventually(lambda: alerts() == {})

    stack.publish_raw("broken", b"{")
    stack.sql("UPDATE verification SET submitted_at = now() - interval '49 hours'")

    firing = {"ProfileDeadLetters": ["firing"], "ProfileReviewOverdue": ["firing"]}
    eventually(lambda: alerts() == firing)
