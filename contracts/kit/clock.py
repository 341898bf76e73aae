"""The service's idea of time. Rules ask here or ask PostgreSQL, and tests move both."""

from datetime import UTC, date, datetime
from time import monotonic
from zoneinfo import ZoneInfo

PLATFORM_ZONE = ZoneInfo("Europe/Moscow")


def now() -> datetime:
    return datetime.now(UTC)


def today() -> date:
    """The platform's date. In UTC it is still yesterday when offices open in eastern Russia."""
    return now().astimezone(PLATFORM_ZONE).date()


def elapsed() -> float:
    """Seconds that never go back, for how long a cache or a pause lasts."""
    return monotonic()
