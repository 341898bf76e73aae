"""The manual, as the ops console gets it."""

import subprocess
import sys

import pytest

from tests.support.clients import ADMIN, succeeded
from tests.support.monitoring import ALERTS
from tests.support.problems import refused
from tests.support.programs import ROOT

DOCS = ROOT / "docs"
NAMES = [path.relative_to(DOCS).with_suffix("").as_posix() for path in DOCS.rglob("*.md")]
# What web/static/ops/manual-text.js can draw.
TAGS = {"h1", "h2", "h3", "h4", "p", "ul", "ol", "li", "em", "strong", "code", "pre", "a"}
TAGS |= {"table", "thead", "tbody", "tr", "th", "td"}


def walk(nodes):
    for node in nodes:
        if isinstance(node, dict):
            yield node
            yield from walk(node["children"])


def words(node):
    return node if isinstance(node, str) else "".join(map(words, node["children"]))


@pytest.fixture(scope="module")
def pages(stack):
    ops = stack.staff("ops").at(ADMIN)
    return {name: succeeded(ops.get(f"/ops/manual?page={name}"))["nodes"] for name in NAMES}


def test_every_alert_has_its_section(pages):
    sections = {n["anchor"]: words(n) for n in pages["runbooks/alerts"] if n["tag"] == "h2"}

    assert sections == {name.lower(): name for name in ALERTS}


def test_every_link_leads_to_a_page_or_a_heading_that_is_served(pages):
    places = {(name, node["anchor"]) for name in pages for node in pages[name]}
    links = [node for nodes in pages.values() for node in walk(nodes) if node["tag"] == "a"]
    targets = {(link["page"], link["anchor"]) for link in links if not link["url"]}

    assert {("ledger", "catching-up"), ("runbooks/restore", "if-it-stays-at-503")} <= targets
    assert targets <= places


def test_the_pages_use_only_what_the_console_can_draw(pages):
    assert {node["tag"] for nodes in pages.values() for node in walk(nodes)} <= TAGS


def test_code_keeps_its_lines_and_markup_in_it_stays_text(pages):
    blocks = [words(node) for node in walk(pages["account"]) if node["tag"] == "pre"]

    assert any("</iframe>\n<script>" in block for block in blocks)


def test_a_link_to_a_file_that_is_no_page_leaves_its_words(pages):
    nodes = pages["development"]

    assert any("tests/stored keeps a database" in words(node) for node in nodes)
    assert "tests/stored" not in [words(node) for node in walk(nodes) if node["tag"] == "a"]


@pytest.mark.parametrize("page", ["absent", "ops.md", "runbooks", "../README", "runbooks/../ops"])
def test_only_listed_pages_are_served(stack, page):
    refused(stack.staff("ops").at(ADMIN).get(f"/ops/manual?page={page}"), 404, "RECORD_NOT_FOUND")


def test_the_parser_is_not_loaded_until_a_page_is_read():
    script = "import sys, web.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split()

    assert "web.manual" in loaded
    assert "markdown_it" not in loaded
