from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from uuid import UUID

from actors.kit.aside import Aside, stops_all
from actors.kit.declare import Progress, job
from contracts.access import Guard, system
from contracts.errors import Erased
from infra.database import transaction
from infra.logs import log
from infra.services import Services
from models.account import Account
from models.expiry import Survey, count_persons, next_person, survey

NAME = "document-expiry-reminder"
BATCH = 200


@job(NAME, "10 0 * * *")
def remind(services: Services) -> Iterator[Progress]:
    with transaction(read_only=True):
        total = count_persons()
    done, unreadable, after, aside = 0, 0, UUID(int=0), Aside(NAME)
    sent = 0

    def follow(account_id: UUID) -> None:
        nonlocal sent
        sent += _follow_calendar(services, account_id)

    while (found := _survey(after, BATCH, aside)).persons:
        for person_id in found.unreadable_persons:
            log.error("person unreadable", job=NAME, person_id=str(person_id))
        unreadable += len(found.unreadable_persons)
        for account_id in found.due_accounts:
            aside.attempt(partial(follow, account_id), account_id, account_id)
            yield Progress(done, total, unreadable + len(aside), sent)
        done, after = done + len(found.persons), found.persons[-1].id
        yield Progress(done, max(done, total), unreadable + len(aside), sent)


def _survey(after: UUID, limit: int, aside: Aside) -> Survey:
    """A batch that fails is halved until the person at fault is alone."""
    try:
        with transaction(read_only=True):
            return survey(after, limit)
    except Exception as error:
        if stops_all(error):
            raise
        if limit > 1:
            return _survey(after, limit // 2, aside)
        with transaction(read_only=True):
            person = next_person(after)
        aside.add(error, person.id, person.owner_id)
        return Survey([person])


def _follow_calendar(services: Services, account_id: UUID) -> int:
    with suppress(Erased), transaction():
        account = Account.for_writing(services.settings, account_id, system(NAME), Guard.EXISTS)
        return account.follow_calendar()
    return 0
