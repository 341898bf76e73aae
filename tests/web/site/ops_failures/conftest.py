"""Each file has a live `stack` with `on_call.settings`, and each test one `incident` on it."""

import pytest

from tests.support.alerting import Alerts
from tests.support.factory import running
from tests.support.on_call import Desk
from tests.support.ops_page import OpsTab


@pytest.fixture(scope="module")
def desk(stack, browser):
    with running(Alerts(stack)) as prometheus:
        tab = OpsTab(browser, stack)
        yield Desk(stack, tab, prometheus)
        tab.context.close()
    assert tab.misdeeds() == []


@pytest.fixture
def incident(desk):
    with desk.incident() as own:
        yield own
