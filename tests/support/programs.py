"""Programs that some tests need, and that `make test` sets up."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CACHE = ROOT / ".cache"


def program(name):
    """The full path of a program, from PATH or from the cache."""
    return shutil.which(name) or shutil.which(name, path=CACHE / "bin") or missing(name)


def missing(what):
    """Skip the test, except in CI, where a skip would hide that it never runs."""
    reason = f"{what} is missing; scripts/setup knows how to get it"
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
