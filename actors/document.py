from uuid import UUID

from msgspec.structs import asdict

from actors.declare import asking_actor, command_actor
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
from infra.services import Services
from models.account import Account, ChosenCountry


def _country(document: NewDocument | DocumentChanges, services: Services, _: UUID) -> ChosenCountry:
    chosen = document.country_id
    return services.handbook.resolve(chosen) if isinstance(chosen, UUID) else chosen


@asking_actor(ADD_DOCUMENT, _country)
def add_document(new: NewDocument, account: Account, country: ChosenCountry) -> DocumentView:
    return account.document_view(account.add_document(new, country or None))


@asking_actor(UPDATE_DOCUMENT, _country)
def update_document(
    changes: DocumentChanges, account: Account, country: ChosenCountry
) -> ChangedDocumentView:
    view = account.document_view(account.change_document(changes, country))
    return ChangedDocumentView(**asdict(view), changed_fields=account.changed_fields)


@command_actor(ARCHIVE_DOCUMENT)
def archive_document(target: OnDocument, account: Account) -> DocumentView:
    return account.document_view(account.archive_document(target))
