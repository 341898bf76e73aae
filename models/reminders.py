"""When a document's owner is told of its expiry."""

import secrets
from datetime import date, timedelta
from typing import Self

from contracts.events import Stage
from contracts.kit.values import Value

MAX_SHIFT = 13

# Days from the last valid day to the latest day on which a stage may begin.
_LATEST_START = {Stage.UPCOMING: -60, Stage.SOON: -14, Stage.EXPIRED: 14}


class Reminders(Value):
    """All stages begin `shift` days early, a secret, or an event's time would tell a birthday.

    It is one number for all three: separate ones would let a reader narrow the date down.
    """

    shift: int
    sent: list[tuple[date, Stage]]

    @classmethod
    def draw(cls) -> Self:
        return cls(secrets.randbelow(MAX_SHIFT + 1), [])

    def due(self, expiry: date, day: date) -> Stage | None:
        """The stage that `day` is in, unless it has been sent for this expiry date."""
        begun = [
            stage
            for stage, days in _LATEST_START.items()
            if expiry + timedelta(days - self.shift) <= day
        ]
        return begun[-1] if begun and (expiry, begun[-1]) not in self.sent else None

    def secret_day(self, expiry: date) -> date:
        """One of the last 14 valid days. With the stages' own shift, it tells nothing new."""
        return expiry - timedelta(self.shift)

    def having_sent(self, expiry: date, stage: Stage) -> "Reminders":
        return Reminders(self.shift, [*self.sent, (expiry, stage)])
