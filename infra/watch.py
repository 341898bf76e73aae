"""Trying the neighbours that no request may have needed lately."""

from collections.abc import Callable
from threading import Event, Thread

WELL_SECONDS = 5.0
DOWN_SECONDS = 2.0


class Watch:
    def __init__(self) -> None:
        self.answers: dict[str, bool] = {}  # by neighbour, as of its last try
        # A full PostgreSQL answers every probe, and takes no report that would tell of it.
        self.is_report_refused = False

    @property
    def lacks(self) -> list[str]:
        return sorted(name for name, answers in self.answers.copy().items() if not answers)

    def keep(self, name: str, ping: Callable[[], object], stopping: Event) -> None:
        """Each has a thread, so that a hung one delays no other. `ping` raises or returns False."""
        self.answers[name] = True
        Thread(target=self._try_until, args=(name, ping, stopping), daemon=True).start()

    def _try_until(self, name: str, ping: Callable[[], object], stopping: Event) -> None:
        pause = DOWN_SECONDS
        while not stopping.wait(pause):
            try:
                self.answers[name] = ping() is not False
            except Exception:
                self.answers[name] = False
            pause = WELL_SECONDS if self.answers[name] else DOWN_SECONDS
