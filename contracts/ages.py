"""How old someone is, as Russian law counts it."""

from calendar import monthrange
from datetime import date

from contracts.kit.clock import today

YOUTH = 14  # a passport is due, and the person signs, with consent
ADULT = 18


def years_after(day: date, years: int) -> date:
    """In a year with no 29 February, its anniversary falls on the 28th."""
    year = day.year + years
    return date(year, day.month, min(day.day, monthrange(year, day.month)[1]))


def is_under(age: int, born: date | None) -> bool:
    """Whether that is known to be so today."""
    return born is not None and today() < years_after(born, age)
