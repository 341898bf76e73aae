"""ETag, If-Match, and changes that change nothing."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.clients import succeeded
from tests.support.problems import refused


def settings(user):
    user.patch("/me/settings", {"locale": "ru"})
    return "/me/settings", {"locale": "RU"}, {"locale": "en"}


def person(user):
    path = f"/persons/{user.add_person()['id']}"
    return path, {"lastName": " Образцова", "birthDate": "01.01.1990"}, {"lastName": "Другая"}


def document(user):
    path = f"/persons/{user.self_id}/documents/{user.add_passport()['id']}"
    return path, {"fields": {"series": "45 00"}}, {"fields": {"series": "4501"}}


def template(user):
    path = f"/requisite-templates/{user.add_template(name='Первый')['id']}"
    return path, {"name": "Первый ", "documentIds": []}, {"name": "Второй"}


every_aggregate = pytest.mark.parametrize("make", [settings, person, document, template])


def events(stack, user):
    return stack.sql("SELECT count(*) FROM outbox WHERE strpos(body, %s) > 0", user.id)[0][0]


@every_aggregate
def test_a_change_that_changes_nothing_keeps_the_version_and_publishes_nothing(
    stack, investor, make
):
    path, same, _ = make(investor)
    published = events(stack, investor)
    before = investor.patch(path, {})

    after = investor.patch(path, same)

    assert succeeded(after) == succeeded(before)
    assert after.headers["ETag"] == before.headers["ETag"]
    assert events(stack, investor) == published > 0


@every_aggregate
def test_a_stale_tag_is_refused_and_changes_nothing(investor, make):
    path, same, other = make(investor)
    tag = investor.patch(path, {}).headers["ETag"]

    changed = investor.patch(path, other, headers={"If-Match": tag})
    assert changed.headers["ETag"] == f'"{int(tag[1:-1]) + 1}"'

    for body in same, other:
        refused(investor.patch(path, body, headers={"If-Match": tag}), 412, "VERSION_CONFLICT")
    assert investor.patch(path, {}).headers["ETag"] == changed.headers["ETag"]


def test_actions_honour_the_tag_too(investor):
    me = f"/persons/{investor.self_id}"
    gone = f"/persons/{investor.add_person()['id']}"
    succeeded(investor.post(f"{gone}/archive"))
    passport, *_ = document(investor)
    investor.add_template()
    second, *_ = template(investor)
    stale = {"If-Match": '"99"'}

    for path in (
        f"/persons/{investor.add_person()['id']}/archive",
        f"{gone}/restore",
        f"{passport}/archive",
        f"{second}/default",
        f"{second}/archive",
    ):
        refused(investor.post(path, headers=stale), 412, "VERSION_CONFLICT")
    new = {"type": "Custom", "fields": {"title": "Справка"}}
    refused(investor.post(f"{me}/documents", new, headers=stale), 412, "VERSION_CONFLICT")
    current = {"If-Match": investor.get(me).headers["ETag"]}
    succeeded(investor.post(f"{me}/documents", new, headers=current))


def test_tags_are_read_as_clients_and_proxies_send_them(investor):
    path, same, _ = person(investor)
    for tag in '"1"', 'W/"1"', "1", "*", '"7", "1"':
        succeeded(investor.patch(path, same, headers={"If-Match": tag}))
    for tag in '"1-gzip"', 'W/"1-br"', '"1-zstd"', '"1--gzip"', '"1"-gzip', '"7-br", "1-br-gzip"':
        succeeded(investor.patch(path, same, headers={"If-Match": tag}))
    for tag in '"2-gzip"', '"2-1"', '"1-2"', '"1-draft"', '"-gzip"':
        refused(investor.patch(path, same, headers={"If-Match": tag}), 412, "VERSION_CONFLICT")
    for tag in '"11"', "undefined", '""', '"-1"', f'"{"9" * 400}"':
        refused(investor.patch(path, same, headers={"If-Match": tag}), 412, "VERSION_CONFLICT")


def test_of_several_writers_with_one_tag_one_wins(investor):
    path, *_ = person(investor)

    def rename(name):
        return investor.patch(path, {"firstName": name}, headers={"If-Match": '"1"'}).status_code

    with ThreadPoolExecutor(5) as pool:
        assert sorted(pool.map(rename, "АБВГД")) == [200, 412, 412, 412, 412]
