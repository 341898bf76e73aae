"""A write that a disk or a bucket refuses. It is counted by its cause, for the alert."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from typing import Literal, get_args

from contracts.errors import StorageNotWritable
from infra.logs import log
from infra.metrics import WRITES_REFUSED, count_incident

Place = Literal["storage", "spool"]
Cause = Literal["full", "read_only", "denied", "other"]

_CAUSES: dict[int | None, Cause] = {
    errno.ENOSPC: "full",
    errno.EDQUOT: "full",
    errno.EROFS: "read_only",
    errno.EACCES: "denied",
    errno.EPERM: "denied",
}

# An alert sees a counter's first increase only if it has seen the zero before it.
for _labels in product(get_args(Place), get_args(Cause)):
    WRITES_REFUSED.labels(*_labels)


def refused(place: Place, cause: Cause, code: str | None = None) -> StorageNotWritable:
    count_incident(WRITES_REFUSED, place, cause)
    log.warning("write refused", place=place, cause=cause, code=code)
    return StorageNotWritable()


@contextmanager
def writing_to(place: Place) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        code = errno.errorcode.get(error.errno or 0)
        raise refused(place, _CAUSES.get(error.errno, "other"), code) from None
