from collections.abc import Iterator

from actors.kit.declare import Progress, job
from contracts.access import system
from contracts.errors import RecordUnreadable
from contracts.kit.clock import now
from infra.database import transaction
from infra.logs import log
from infra.services import Services
from models.privacy.retention import end_retention, keeping_since

NAME = "kyc-retention"


@job(NAME, "10 4 * * *")
def end_kyc_retention(services: Services) -> Iterator[Progress]:
    at = now()
    day = 28 if (at.month, at.day) == (2, 29) else at.day
    before = at.replace(year=at.year - services.settings.kyc_retention_years, day=day)
    with transaction(read_only=True):
        due, failed = keeping_since(before), 0
    for done, record in enumerate(due, 1):
        try:
            with transaction():
                end_retention(record, before, system(NAME))
        except RecordUnreadable:
            log.error("record unreadable", job=NAME, record=record.label)
            failed += 1
        yield Progress(done, len(due), failed)
