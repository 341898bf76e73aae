"""What the local stack needs from the machine: programs, ports and private files."""

import os
import secrets
import shutil
import socket
from collections.abc import Iterable
from pathlib import Path

import click

HOST = "127.0.0.1"

# Below the ranges given to outgoing connections, so a port stays free while its server restarts.
PORTS = range(15000, 32000)
# A port still looks free until its server starts.
_given: set[int] = set()


class LocalError(click.ClickException):
    """A problem that the person at the terminal can fix, told in one line."""


def find_program(name: str, packages: str, folders: Iterable[Path] = ()) -> Path:
    """Look on PATH, then in `folders`. `packages` says how to get the program."""
    found = shutil.which(name) or shutil.which(name, path=os.pathsep.join(map(str, folders)))
    if found is None:
        raise LocalError(f"{name} is not installed: run {packages}.")
    return Path(found)


def is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True


def free_port(count: int = 1) -> int:
    """The first of `count` in a row."""
    for _ in range(100):
        first = secrets.choice(PORTS[: len(PORTS) - count + 1])
        ports = range(first, first + count)
        if _given.isdisjoint(ports) and all(map(is_free, ports)):
            _given.update(ports)
            return first
    raise LocalError(f"No port is free on {HOST}.")


def write_secret(path: Path, text: str) -> None:
    """Write a file that only its owner reads, and that nobody sees half-written."""
    draft = path.with_name(f".{path.name}.new")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600, exist_ok=False)
    draft.write_text(text)
    draft.replace(path)
