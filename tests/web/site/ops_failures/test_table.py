"""The tests here follow the table in docs/failures.md."""

from importlib import import_module
from pathlib import Path

from tests.support.programs import ROOT


def test_each_row_is_named_by_a_test_and_no_test_names_another():
    section = (ROOT / "docs/failures.md").read_text().split("## What happens")[1].split("\n## ")[0]
    _, *rows = (line.split(" | ")[0][2:] for line in section.splitlines() if line[:2] == "| ")

    files = Path(__file__).parent.glob("test_*.py")
    modules = [import_module(f"{__package__}.{file.stem}") for file in files]
    tests = [test for each in modules for name, test in vars(each).items() if name[:5] == "test_"]

    assert {test.row for test in tests if hasattr(test, "row")} == set(rows)
