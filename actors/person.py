from uuid import UUID

from actors.declare import asking_actor, command_actor
from contracts.person import (
    ARCHIVE_PERSON,
    CREATE_PERSON,
    RESTORE_PERSON,
    UPDATE_PERSON,
    NewPerson,
    OnPerson,
    PersonChanges,
    PersonInput,
    PersonView,
)
from infra.services import Services
from models.account import Account, ChosenCountry


def _citizenship(person: PersonInput, services: Services, _: UUID) -> ChosenCountry:
    chosen = person.citizenship_country_id
    return services.handbook.resolve(chosen) if isinstance(chosen, UUID) else chosen


@asking_actor(CREATE_PERSON, _citizenship)
def create_person(new: NewPerson, account: Account, citizenship: ChosenCountry) -> PersonView:
    return account.create_person(new, citizenship).view()


@asking_actor(UPDATE_PERSON, _citizenship)
def update_person(
    changes: PersonChanges, account: Account, citizenship: ChosenCountry
) -> PersonView:
    return account.change_person(changes, citizenship).view()


@command_actor(ARCHIVE_PERSON)
def archive_person(target: OnPerson, account: Account) -> PersonView:
    return account.archive_person(target.person_id).view()


@command_actor(RESTORE_PERSON)
def restore_person(target: OnPerson, account: Account) -> PersonView:
    return account.restore_person(target.person_id).view()
