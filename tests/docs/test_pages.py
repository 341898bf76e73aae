"""The manual agrees with the code, and its links lead somewhere."""

import re

import pytest

from actors.registry import JOBS
from manage.cli import main
from manage.settings import KAFKA_PREFIXES, read_settings
from tests.support.programs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SETTINGS = (ROOT / "docs/settings.md").read_text()
DEFAULTS = dict(re.findall(r"^\| `(\w+)` \| `([^`]+)` \|", SETTINGS.split("## Kafka")[0], re.M))
DEFAULTS |= dict(
    re.findall(r"^\| `(\w+)` \| `([^`]+)` \|", SETTINGS.split("## Operations")[1], re.M)
)


def test_the_settings_page_lists_exactly_what_is_read():
    readers = ("manage/settings.py", "manage/opening.py", "manage/local/commands.py")
    source = "".join((ROOT / name).read_text() for name in readers)
    read = set(re.findall(r'"((?:PIN|VAULT|KAFKA|DATABASE|REDIS)_[A-Z0-9_]+|PORT)"', source))

    assert set(re.findall(r"^\| `(\w+)` \|", SETTINGS, re.M)) == read
    assert read >= set(KAFKA_PREFIXES)


def test_setting_each_documented_default_changes_nothing(new_stack, monkeypatch):
    stack = new_stack(started=False)
    for name, value in stack.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PIN_KEYS", "https://vault.invalid/v1/secret/data/keys")
    monkeypatch.setenv("PIN_VAULT_ROLE", "profile")

    def read():
        settings = read_settings()
        return vars(settings) | {"key_source": settings.key_source._settings}

    for name in DEFAULTS:
        monkeypatch.delenv(name, raising=False)
    unset = read()
    for name, value in DEFAULTS.items():
        monkeypatch.setenv(name, value)

    assert len(DEFAULTS) > 10
    assert read() == unset


def test_every_command_and_job_is_in_the_manual():
    quickstart = (ROOT / "docs/quickstart.md").read_text()
    architecture = (ROOT / "docs/architecture.md").read_text()

    assert [name for name in main.commands if f"`{name}" not in quickstart] == []
    assert [name for name in JOBS if f"| `{name}` |" not in architecture] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()

    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
