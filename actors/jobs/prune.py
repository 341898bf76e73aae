"""Deleting what is kept only for a while."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Any

from actors.kit.aside import Aside, stops_all
from actors.kit.declare import Progress, job
from contracts.kit.clock import now
from infra.database import transaction
from infra.services import Services
from models.messaging.command import PENDING, CommandRow
from models.messaging.identity import SeenMessage
from models.messaging.outbox import Outbox

KEPT_FOR = timedelta(days=7)
BATCH = 2000
MAX_ASIDE = 100  # so many are no record's fault, and the table is left


@job("prune", "17 * * * *")
def prune(_: Services) -> Iterator[Progress]:
    before = now() - KEPT_FOR
    expired = {
        Outbox: Outbox.published_at < before,
        # A command that was parked for long keeps its outcome for the whole period too.
        CommandRow: (CommandRow.created_at < before)
        & (CommandRow.not_before < before)
        & (CommandRow.status != PENDING),
        # Past this, a replayed message is skipped by its version.
        SeenMessage: SeenMessage.seen_at < before,
    }
    done = failed = 0
    for table, condition in expired.items():
        aside = Aside("prune")
        for count in _prune(table, condition, aside):
            done += count
            yield Progress(done, done, failed + len(aside))
        failed += len(aside)


def _prune(table: Any, condition: object, aside: Aside) -> Iterator[int]:
    def delete(ids: list[object]) -> int:
        with transaction():
            # Said again, since a row may change after it is picked: a replay revives events.
            return int(table.delete().where(table.id.in_(ids), condition).execute())

    while True:
        with transaction(read_only=True):
            left = table.select(table.id).where(condition, table.id.not_in(aside.ids))
            batch = list(left.limit(BATCH).scalars())
        try:
            if not (batch and (deleted := delete(batch))):
                return
            yield deleted
        except Exception as error:
            if stops_all(error):
                raise
            for each in batch:
                yield aside.attempt(partial(delete, [each]), each, None)
                if len(aside) == MAX_ASIDE:
                    return
