"""Finding all that a package declares, whatever this process happens to have imported."""

from functools import cache
from importlib import import_module
from pathlib import Path


@cache
def import_whole(package: str) -> None:
    """By files, since `pkgutil` passes over a folder that lacks its `__init__.py`."""
    for root in map(Path, import_module(package).__path__):
        for file in sorted(root.rglob("[a-z]*.py")):
            import_module(".".join([package, *file.relative_to(root).with_suffix("").parts]))
