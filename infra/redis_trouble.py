"""Why Redis cannot be used, in our own words: its text may quote what was sent."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from infra.logs import log

# An error inside a script has its code in the text, or has none.
_CAUSES = {
    r"\bOOM\b": "Redis is full",
    r"\b(READONLY|MASTERDOWN|UNBLOCKED)\b": "Redis is a replica",
    r"(NOPERM|user executing|ACL failure).*channel": "Redis's ACL denies our channels",
    r"NOPERM|user executing|ACL failure": "Redis's ACL denies a command or a key",
    r"WRONGPASS|NOAUTH": "Redis refuses the user or the password",
    r"MISCONF": "Redis cannot save to its disk",
    r"max number of clients": "Redis has no connection to spare",
    r"CERTIFICATE_VERIFY_FAILED": "Redis's certificate is not trusted",
}


class Trouble:
    """Logs `event` when a cause appears, and not each time that it is met."""

    def __init__(self, event: str, **fields: str) -> None:
        self._event = event
        self._fields = fields
        self._cause: str | None = None

    @contextmanager
    def logged(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.note(error)
            raise
        self.clear()

    def note(self, error: BaseException) -> None:
        text = f"{getattr(error, 'status_code', '')} {error}"
        known = (cause for sign, cause in _CAUSES.items() if re.search(sign, text))
        cause = next(known, type(error).__name__)
        if cause != self._cause:
            log.warning(self._event, cause=cause, error=error, **self._fields)
        self._cause = cause

    def clear(self) -> None:
        self._cause = None
