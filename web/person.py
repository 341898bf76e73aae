from uuid import UUID

from msgspec.structs import asdict

from contracts.access import Permission
from contracts.document import Included, ListedPerson, PersonsQuery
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
from web.document import list_person_documents
from web.paths import PERSON, PERSONS
from web.pipeline.declare import command, query
from web.pipeline.route import Call
from web.pipeline.shares import giving_way


def list_persons(
    call: Call, account: Account, include_archived: bool, include: Included | None
) -> Items[ListedPerson]:
    """My persons, oldest first. `include=documents` also needs the permission to view those."""
    persons = account.persons.all if include_archived else account.persons.active
    if not include:
        return Items([ListedPerson(**asdict(person.view())) for person in persons])
    call.caller.require(Permission.DOCUMENTS_VIEW)
    return Items(
        [
            ListedPerson(
                **asdict(person.view()),
                documents=list_person_documents(account, person.id, include_archived).items,
            )
            for person in giving_way(account.persons.with_documents(persons))
        ]
    )


def get_person(account: Account, person_id: UUID) -> PersonView:
    """One of my persons."""
    return account.persons.get(person_id).view()


ROUTES = (
    query(PERSONS, list_persons, needs=Permission.PERSONAL_VIEW, takes=PersonsQuery()),
    query(PERSON, get_person, needs=Permission.PERSONAL_VIEW),
    command("POST", PERSONS, CREATE_PERSON, needs=Permission.PERSONAL_MANAGE),
    command(
        "PATCH",
        PERSON,
        UPDATE_PERSON,
        needs=Permission.PERSONAL_MANAGE,
        shown=get_person,
        read_as=ListedPerson,
    ),
    command("POST", f"{PERSON}/archive", ARCHIVE_PERSON, needs=Permission.PERSONAL_MANAGE),
    command("POST", f"{PERSON}/restore", RESTORE_PERSON, needs=Permission.PERSONAL_MANAGE),
    command("POST", f"{PERSON}/consent", GIVE_CONSENT, needs=Permission.PERSONAL_MANAGE),
    command("DELETE", f"{PERSON}/consent", WITHDRAW_CONSENT, needs=Permission.PERSONAL_MANAGE),
)
