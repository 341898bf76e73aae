"""Holds docs/document-types.md to the code."""

import re

import pytest

from contracts import fields
from contracts.document_types import DOCUMENT_TYPES
from tests.contracts.support import clean, read, refusals
from tests.support.guide import DOCS

PAGE = (DOCS / "document-types.md").read_text(encoding="utf-8")


def table(heading):
    section = PAGE.split(f"## {heading}\n")[1].split("\n#")[0]
    rows = [line for line in section.splitlines() if line.startswith("| `")]
    return [[cell.strip(" `") for cell in row.strip("|").split("|")] for row in rows]


def described(kind):
    country = kind.implied_country or ("required" if kind.needs_country else "optional")
    missing = refusals(kind.clean, {})
    names = [field.data_key for field in kind().fields.values()]
    required = {name for name in names if f"fields.{name}" in missing}
    return [country, "yes" if kind.is_passport else "no", required, set(names) - required]


def test_the_page_lists_every_type_with_its_country_and_fields():
    listed = {
        name: [country, passport, *(set(re.findall(r"\w+", cell)) for cell in fields)]
        for name, _, country, passport, *fields in table("Types")
    }
    assert listed == {name: described(kind) for name, kind in DOCUMENT_TYPES.items()}


@pytest.mark.parametrize(("where", "text", "outcome"), table("Examples"))
def test_an_example_on_the_page_is_true(where, text, outcome):
    def stored():
        kind, _, field = where.partition(".")
        if field:
            return clean(kind, **{field: text})[field]
        return str(read(getattr(fields, kind)(), text))

    if outcome.startswith("422 "):
        assert list(refusals(stored).values()) == [outcome.removeprefix("422 ")]
    else:
        assert stored() == outcome
