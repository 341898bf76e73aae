import pytest


@pytest.fixture
def stack(new_stack):
    """A ledger is a whole database's, so each test has its own."""
    return new_stack()
