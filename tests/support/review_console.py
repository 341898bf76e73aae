"""What a tab of the reviewer's console shows, and what it has sent."""

from playwright.sync_api import expect


def is_open(tab, last_name):
    expect(tab.page.get_by_role("heading", name=last_name)).to_be_focused()


def group(tab, name):
    return tab.page.get_by_role("region", name=name).get_by_role("button")


def commands(tab):
    return [each.url.rpartition("/")[2] for each in tab.requests if each.method == "POST"]
