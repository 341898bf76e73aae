from uuid import UUID

from msgspec.structs import asdict

from actors.kit.country import AskedCountry, ask_country
from actors.kit.declare import asking_actor, command_actor
from contracts.document import (
    ADD_DOCUMENT,
    ARCHIVE_DOCUMENT,
    UPDATE_DOCUMENT,
    ChangedDocumentView,
    DocumentChanges,
    DocumentView,
    NewDocument,
    OnDocument,
)
from contracts.document_types import DOCUMENT_TYPES
from infra.services import Services
from models.account import Account


def _country(document: NewDocument | DocumentChanges, services: Services, _: UUID) -> AskedCountry:
    return ask_country(services, document.country_id, "countryId")


@asking_actor(ADD_DOCUMENT, _country)
def add_document(new: NewDocument, account: Account, asked: AskedCountry) -> DocumentView:
    country = asked.over(None, is_implied=bool(DOCUMENT_TYPES[new.type].implied_country))
    return account.document_view(account.add_document(new, country or None))


@asking_actor(UPDATE_DOCUMENT, _country)
def update_document(
    changes: DocumentChanges, account: Account, asked: AskedCountry
) -> ChangedDocumentView:
    document = account.persons.get(changes.person_id).document(changes.document_id)
    stored = document.decrypted
    country = asked.over(stored.country, is_implied=bool(stored.kind.implied_country))
    changed = account.change_document(changes, country)
    return ChangedDocumentView(**asdict(account.document_view(document)), changed_fields=changed)


@command_actor(ARCHIVE_DOCUMENT)
def archive_document(target: OnDocument, account: Account) -> DocumentView:
    return account.document_view(account.archive_document(target))
