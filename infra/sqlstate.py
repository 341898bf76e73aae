"""Telling PostgreSQL's errors apart by their codes. The driver's classes mix all three kinds."""

from enum import Enum, auto

import psycopg2
from psycopg2 import errorcodes as codes

from contracts.errors import Problem


class Trouble(Enum):
    OUTAGE = auto()  # it would meet any record: wait, and count no attempt
    PASSING = auto()  # a conflict or a time-out: repeat
    LASTING = auto()  # it is this record's: set it aside


# The code and the schema are of different releases. That must fail no command and no event.
OTHER_SCHEMA = (codes.UNDEFINED_TABLE, codes.UNDEFINED_COLUMN, codes.UNDEFINED_FUNCTION)
# The second is how the check that begins each transaction fails.
READ_ONLY = (codes.READ_ONLY_SQL_TRANSACTION, codes.ACTIVE_SQL_TRANSACTION)
LOCK_TIMEOUT = codes.LOCK_NOT_AVAILABLE

# Codes, or how they begin.
_OUTAGES = (
    codes.CLASS_CONNECTION_EXCEPTION,  # also all of PgBouncer's own errors
    codes.CLASS_INSUFFICIENT_RESOURCES,  # disk, memory, connections
    codes.CLASS_SYSTEM_ERROR,
    codes.CLASS_INVALID_AUTHORIZATION_SPECIFICATION,
    codes.INSUFFICIENT_PRIVILEGE,
    codes.INVALID_CATALOG_NAME,
    codes.INVALID_SCHEMA_NAME,
    "57P",  # shutdowns
    "25P03",  # idle in a transaction for too long
    "25P04",  # `transaction_timeout`
    *READ_ONLY,
    *OTHER_SCHEMA,
)
_CONFLICTS = (codes.CLASS_TRANSACTION_ROLLBACK, LOCK_TIMEOUT)  # deadlocks among them
_PASSING = (*_CONFLICTS, codes.QUERY_CANCELED)


def trouble_of(error: BaseException) -> Trouble:
    if code := sqlstate_of(error):
        if code.startswith(_OUTAGES):
            return Trouble.OUTAGE
        return Trouble.PASSING if code.startswith(_PASSING) else Trouble.LASTING
    is_lost = isinstance(driver_error(error), psycopg2.OperationalError | psycopg2.InterfaceError)
    return Trouble.OUTAGE if is_lost else Trouble.LASTING


def is_conflict(error: BaseException) -> bool:
    return (sqlstate_of(error) or "").startswith(_CONFLICTS)


def cause_of(error: BaseException) -> str:
    """A code for the operator. The error's text may quote data."""
    if code := sqlstate_of(error):
        return f"SQLSTATE {code}"
    return error.code if isinstance(error, Problem) else type(error).__name__


def sqlstate_of(error: BaseException) -> str | None:
    found = driver_error(error)
    return found.pgcode if found else None


def driver_error(error: BaseException | None) -> psycopg2.Error | None:
    """From under Peewee's error and ours."""
    while error and not isinstance(error, psycopg2.Error):
        error = getattr(error, "orig", error.__cause__)
    return error if isinstance(error, psycopg2.Error) else None
