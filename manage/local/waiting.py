"""Waiting that a signal can cut short.

A signal takes effect only at a pause, so it never lands in the middle of a start or a clean-up.
"""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from manage.local.system import LocalError

_received: list[int] = []


class Stopped(BaseException):
    """A signal asked us to stop."""


@contextmanager
def until_signalled() -> Iterator[None]:
    """Leave the block quietly at the first pause after SIGINT, SIGTERM or SIGHUP."""
    signals = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        signals.append(signal.SIGHUP)
    for number in signals:
        signal.signal(number, lambda received, _: _received.append(received))
    with suppress(Stopped):
        yield


def pause(seconds: float) -> None:
    time.sleep(seconds)
    if _received:
        raise Stopped


def wait_until(is_done: Callable[[], bool], failure: str, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not is_done():
        if time.monotonic() > deadline:
            raise LocalError(failure)
        pause(0.03)
