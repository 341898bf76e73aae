"""Going through many accounts' records, so that one record's trouble stops no other."""

from collections.abc import Callable
from uuid import UUID

from contracts.errors import AccountStuck, DatabaseBusy, Outage
from infra.logs import log
from infra.metrics import SET_ASIDE, count_incident
from infra.sqlstate import cause_of, is_conflict


def stops_all(error: Exception) -> bool:
    return isinstance(error, Outage) and not isinstance(error, DatabaseBusy)


class Aside:
    """The records that one run has left for the next. `of` labels the metric."""

    def __init__(self, work: str, of: str = "job") -> None:
        self.ids: list[object] = []
        self._work, self._of = work, of
        self._busy: set[UUID | None] = set()

    def __len__(self) -> int:
        return len(self.ids)

    def attempt(self, work: Callable[[], object], record_id: object, owner_id: UUID | None) -> bool:
        """Return False if the record is set aside. `work` must be safe to repeat."""
        if owner_id and owner_id in self._busy:  # each of its records would wait as long
            self.ids.append(record_id)
            return False
        try:
            _twice_after_conflict(work)
        except Exception as error:
            self.add(error, record_id, owner_id)
            return False
        return True

    def add(self, error: Exception, record_id: object, owner_id: UUID | None) -> None:
        """An outage is raised instead."""
        if stops_all(error):
            raise error
        if isinstance(error, DatabaseBusy | AccountStuck):
            self._busy.add(owner_id)
        self.ids.append(record_id)
        count_incident(SET_ASIDE, self._of)
        about = {"work": self._work, "record_id": record_id, "account_id": owner_id}
        log.error("record set aside", cause=cause_of(error), error=error, **about)


def _twice_after_conflict(work: Callable[[], object]) -> None:
    try:
        work()
    except DatabaseBusy as busy:
        if not is_conflict(busy):
            raise
        work()
