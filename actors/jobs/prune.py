"""Deleting what is kept only for a while."""

from collections.abc import Iterator
from datetime import timedelta

from actors.kit.declare import Progress, job
from contracts.kit.clock import now
from infra.database import transaction
from infra.services import Services
from models.messaging.command import PENDING, CommandRow
from models.messaging.identity import SeenMessage
from models.messaging.outbox import Outbox

KEPT_FOR = timedelta(days=7)
BATCH = 2000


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
    done = 0
    for table, condition in expired.items():
        key = table._meta.fields["id"]
        deleted = BATCH
        while deleted:
            with transaction():
                batch = table.select(key).where(condition).limit(BATCH)
                # Said twice, since a row may change after it is picked: a replay revives events.
                deleted = table.delete().where(key.in_(batch), condition).execute()
            done += deleted
            yield Progress(done, done)
