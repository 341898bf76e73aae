"""The service under a gateway's path."""

from urllib.parse import urljoin

import pytest

from tests.support.clients import Client, User, succeeded
from tests.support.commands import ASYNC, create
from tests.support.described import undescribed
from tests.support.gateway import behind_gateway
from tests.support.scans import PDF, follow
from tests.support.world import attach


@pytest.fixture(scope="module")
def public_url(stack):
    with behind_gateway(stack) as url:
        yield url


@pytest.fixture
def investor(stack, public_url):
    direct = stack.new_investor()
    return User(public_url, direct.token, direct.id)


def test_the_gateway_serves_nothing_outside_its_path(investor, public_url):
    at_root = User(urljoin(public_url, "/").rstrip("/"), investor.token, investor.id)

    assert investor.get("/me").status_code == 200
    with undescribed():
        assert at_root.get("/me").status_code == 404


def test_a_location_leads_back_through_the_gateway(stack, investor):
    accepted = create(investor, headers=ASYNC)
    stack.work()

    location = urljoin(accepted.url, accepted.headers["Location"])

    assert succeeded(Client(location, investor.token).get(""))["httpStatus"] == 201


def test_a_scan_goes_up_and_comes_down_through_the_gateway(investor, public_url):
    document = f"/persons/{investor.self_id}/documents/{investor.add_passport()['id']}"
    file_id = attach(investor, document)

    links = succeeded(investor.get(f"{document}/scans/{file_id}"))

    page = links["pages"][0]
    for url in links["url"], page["url"], page["thumbnailUrl"]:
        assert url.startswith(f"{public_url}/")
        assert follow("GET", url).status_code == 200
    assert follow("GET", links["url"]).content == PDF


def test_a_slash_at_the_end_of_the_public_address_is_not_doubled(new_stack):
    stack = new_stack(env={"PIN_PUBLIC_URL": "http://127.0.0.1/cabinet/"})

    accepted = create(stack.new_investor(), headers=ASYNC)

    assert accepted.headers["Location"].startswith("/cabinet/api/v1/profile/commands/")
