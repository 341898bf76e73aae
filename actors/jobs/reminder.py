from collections.abc import Iterator
from uuid import UUID

from actors.kit.declare import Progress, job
from contracts.access import Guard, system
from contracts.errors import Erased, RecordUnreadable
from infra.database import transaction
from infra.logs import log
from infra.services import Services
from models.account import Account
from models.expiry import count_persons, survey

NAME = "document-expiry-reminder"
BATCH = 200


@job(NAME, "10 0 * * *")
def remind(services: Services) -> Iterator[Progress]:
    with transaction(read_only=True):
        total = count_persons()
    done, failed, after = 0, 0, UUID(int=0)
    while True:
        with transaction(read_only=True):
            found = survey(after, BATCH)
        if not found.persons:
            return
        for person_id in found.unreadable_persons:
            log.error("person unreadable", job=NAME, person_id=str(person_id))
        failed += len(found.unreadable_persons)
        for account_id in found.due_accounts:
            failed += not _follow_calendar(services, account_id)
            yield Progress(done, total, failed)
        done, after = done + len(found.persons), found.persons[-1].id
        yield Progress(done, max(done, total), failed)


def _follow_calendar(services: Services, account_id: UUID) -> bool:
    author = system(NAME)
    try:
        with transaction():
            Account.for_writing(
                services.settings, account_id, author, Guard.EXISTS
            ).follow_calendar()
    except Erased:
        pass
    except RecordUnreadable:
        log.error("account unreadable", job=NAME, account_id=str(account_id))
        return False
    return True
