"""Waiting for what other processes do. A test of a rule takes steps, and may not wait."""

import time
from contextlib import contextmanager
from threading import current_thread, main_thread
from unittest import mock

import pytest

_forbidden = []


@contextmanager
def no_waiting():
    _forbidden.append(True)
    try:
        yield
    finally:
        _forbidden.pop()


def no_sleeping():
    true_sleep = time.sleep

    def sleep(seconds):
        if seconds and current_thread() is main_thread():
            require_live("sleeping")
        true_sleep(seconds)

    return mock.patch.object(time, "sleep", sleep)


def require_live(what):
    __tracebackhide__ = True
    if _forbidden:
        pytest.fail(f"{what} needs the mark `live`; a test of a rule steps its stack")


def eventually(check, seconds=60):
    """Call `check` until it returns something true, and return that.

    A failed assertion inside `check` counts as "not yet". The limit only ends a hopeless wait.
    """
    __tracebackhide__ = True
    require_live("polling")
    started = time.monotonic()
    while True:
        waited = time.monotonic() - started
        try:
            result = check()
            assert result, f"still {result!r} after {seconds} s"
            return result
        except AssertionError:
            if waited > seconds:
                raise
        time.sleep(min(0.01 + waited / 10, 0.2))  # a long wait leaves the cores to others
