"""What the processes do for the ledger."""

from contextlib import suppress
from threading import Event

from actors.ledger.catch_up import CannotOpen, CatchUp
from actors.ledger.sealing import Sealer
from contracts.errors import Problem, StorageUnavailable
from infra.breaker import Breaker
from infra.database import Standing, transaction
from infra.ledger import LedgerBroken
from infra.logs import log
from infra.services import Services
from models.ledger import trail
from models.ledger.position import Position

SEAL_SECONDS = 3.0
LAST_TRIES = 5


class Keeper:
    """The clock's part: it catches up when the database is behind, and otherwise seals."""

    def __init__(self, services: Services, stopping: Event) -> None:
        self._services, self._stopping = services, stopping
        self._sealer = Sealer(services)
        self._just_told = Breaker(60.0)

    def step(self) -> int:
        with transaction(read_only=True, needs=Standing.BEHIND):
            position = Position.read()
        try:
            if position.standing == Standing.BEHIND:
                return self._catch_up(position)
            if self._sealer.step():
                return 1
        except (StorageUnavailable, CannotOpen):
            pass  # it has been logged, and the gauges show it
        except LedgerBroken as broken:
            if not self._just_told.is_open:
                self._just_told.trip()
                log.error("the ledger is broken", cause=str(broken))
        return 0

    def _catch_up(self, position: Position) -> int:
        for _ in CatchUp(self._services, position).steps():
            if self._stopping.is_set():
                break
        return 1


def seal_the_rest(services: Services) -> None:
    """For a process that stops: a restore usually follows just that."""
    with suppress(Problem, LedgerBroken):
        with transaction(read_only=True):
            if trail.last_id_given() <= Position.read().through:
                return
        sealer = Sealer(services)
        for _ in range(LAST_TRIES):
            if not sealer.step():
                return
