from collections.abc import Iterator
from datetime import datetime
from functools import partial

from actors.kit.aside import Aside
from actors.kit.declare import Progress, job
from contracts.access import system
from contracts.kit.clock import now
from infra.database import transaction
from infra.services import Services
from models.privacy.erasure_record import ErasureRecord
from models.privacy.retention import end_retention, keeping_since

NAME = "kyc-retention"


@job(NAME, "10 4 * * *")
def end_kyc_retention(services: Services) -> Iterator[Progress]:
    at = now()
    day = 28 if (at.month, at.day) == (2, 29) else at.day
    before = at.replace(year=at.year - services.settings.kyc_retention_years, day=day)
    with transaction(read_only=True):
        due, aside = keeping_since(before), Aside(NAME)
    for done, record in enumerate(due, 1):
        aside.attempt(partial(_end, record, before), record.id, record.owner_id)
        yield Progress(done, len(due), len(aside))


def _end(record: ErasureRecord, before: datetime) -> None:
    with transaction():
        end_retention(record, before, system(NAME))
