"""What the decoder's process gives up before it reads a file."""

import os
import resource
import signal
import sys
from contextlib import suppress
from pathlib import Path

import PIL

MEMORY_BYTES = 1536 * 1024 * 1024
FILE_SECONDS = 120

_SYSTEM = ("/lib", "/lib64", "/usr/lib")


def confine() -> None:
    for stop in (
        signal.SIGTERM,
        signal.SIGINT,
    ):  # sent to a whole group, they would look like crashes
        signal.signal(stop, signal.SIG_IGN)
    _limit(resource.RLIMIT_CPU, FILE_SECONDS + 1)  # for when its parent has been killed
    _limit(resource.RLIMIT_CORE, 0)
    _limit(resource.RLIMIT_FSIZE, 0)
    if sys.platform == "linux":
        _limit(resource.RLIMIT_AS, MEMORY_BYTES)
        _lock_in()


def _limit(kind: int, most: int) -> None:
    _, given = resource.getrlimit(kind)
    most = most if given == resource.RLIM_INFINITY else min(most, given)
    resource.setrlimit(kind, (most, most))


def _lock_in() -> None:
    """Leave it libraries to read, and no other file, TCP socket or process."""
    from py_landlock import Landlock, LandlockError

    libraries = Path(os.__file__).parent, Path(PIL.__file__).parents[1]
    readable = [each for each in (*libraries, *map(Path, _SYSTEM)) if each.exists()]
    with suppress(LandlockError):  # this kernel has no Landlock
        Landlock(strict=False).allow_read(*readable).apply()
