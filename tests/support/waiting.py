"""Waiting for what other processes do."""

import time


def eventually(check, seconds=60):
    """Call `check` until it returns something true, and return that.

    A failed assertion inside `check` counts as "not yet". The limit only ends a hopeless wait.
    """
    __tracebackhide__ = True
    deadline = time.monotonic() + seconds
    while True:
        is_last_try = time.monotonic() > deadline
        try:
            result = check()
            assert result, f"still {result!r} after {seconds} s"
            return result
        except AssertionError:
            if is_last_try:
                raise
        time.sleep(0.03)
