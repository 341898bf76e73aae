"""The ops console. Each file has a live `stack`, and each test leaves it working."""

import pytest

from tests.support.ops_console import on_call


@pytest.fixture
def console(browser, stack):
    with on_call(browser, stack) as operator:
        yield operator
