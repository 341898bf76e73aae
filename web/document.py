from uuid import UUID

from contracts.access import Permission
from contracts.document import ADD_DOCUMENT, ARCHIVE_DOCUMENT, UPDATE_DOCUMENT, DocumentView
from contracts.fields.listing import ListQuery
from contracts.kit.values import Items
from models.account import Account
from web.paths import DOCUMENT, DOCUMENTS
from web.pipeline.declare import command, query


def list_person_documents(
    account: Account, person_id: UUID, include_archived: bool
) -> Items[DocumentView]:
    """A person's documents, masked."""
    person = account.persons.get(person_id)
    documents = person.documents if include_archived else person.active_documents
    return Items([account.document_view(document) for document in documents])


ROUTES = (
    query(DOCUMENTS, list_person_documents, needs=Permission.DOCUMENTS_VIEW, takes=ListQuery()),
    command("POST", DOCUMENTS, ADD_DOCUMENT, needs=Permission.DOCUMENTS_MANAGE),
    command("PATCH", DOCUMENT, UPDATE_DOCUMENT, needs=Permission.DOCUMENTS_MANAGE),
    command("POST", f"{DOCUMENT}/archive", ARCHIVE_DOCUMENT, needs=Permission.DOCUMENTS_MANAGE),
)
