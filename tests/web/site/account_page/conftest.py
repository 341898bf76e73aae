"""An investor at /account, in Chromium."""

import pytest

from tests.support.account_page import Phone


@pytest.fixture
def new_phone(browser, stack):
    phones = []

    def new_phone(**options):
        phones.append(Phone(browser, stack.url, **options))
        return phones[-1]

    yield new_phone
    for each in phones:
        each.context.close()
    assert [each.misdeeds() for each in phones] == [[] for _ in phones]


@pytest.fixture
def phone(new_phone):
    return new_phone()
