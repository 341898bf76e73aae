from uuid import UUID

from contracts.access import Permission
from contracts.fields.listing import ListQuery
from contracts.kit.values import Items
from contracts.person import (
    ARCHIVE_PERSON,
    CREATE_PERSON,
    GIVE_CONSENT,
    RESTORE_PERSON,
    UPDATE_PERSON,
    WITHDRAW_CONSENT,
    PersonView,
)
from models.account import Account
from web.paths import PERSON, PERSONS
from web.pipeline.declare import command, query


def list_persons(account: Account, include_archived: bool) -> Items[PersonView]:
    """My persons, oldest first."""
    persons = account.persons.all if include_archived else account.persons.active
    return Items([person.view() for person in persons])


def get_person(account: Account, person_id: UUID) -> PersonView:
    """One of my persons."""
    return account.persons.get(person_id).view()


ROUTES = (
    query(PERSONS, list_persons, needs=Permission.PERSONAL_VIEW, takes=ListQuery()),
    query(PERSON, get_person, needs=Permission.PERSONAL_VIEW),
    command("POST", PERSONS, CREATE_PERSON, needs=Permission.PERSONAL_MANAGE),
    command("PATCH", PERSON, UPDATE_PERSON, needs=Permission.PERSONAL_MANAGE, shown=get_person),
    command("POST", f"{PERSON}/archive", ARCHIVE_PERSON, needs=Permission.PERSONAL_MANAGE),
    command("POST", f"{PERSON}/restore", RESTORE_PERSON, needs=Permission.PERSONAL_MANAGE),
    command("POST", f"{PERSON}/consent", GIVE_CONSENT, needs=Permission.PERSONAL_MANAGE),
    command("DELETE", f"{PERSON}/consent", WITHDRAW_CONSENT, needs=Permission.PERSONAL_MANAGE),
)
