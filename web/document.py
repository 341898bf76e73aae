from uuid import UUID

from contracts.access import Permission
from contracts.document import ADD_DOCUMENT, ARCHIVE_DOCUMENT, UPDATE_DOCUMENT, DocumentView
from contracts.fields.listing import ListQuery
from contracts.forms import DocumentTypeView, document_forms
from contracts.kit.values import Items
from models.account import Account
from web.paths import DOCUMENT, DOCUMENTS, SELF
from web.pipeline import reading
from web.pipeline.declare import command, query
from web.pipeline.route import Call


def list_document_types(call: Call) -> Items[DocumentTypeView]:
    """Each type of document with the fields of its form, worded by `Accept-Language`."""
    return Items(document_forms(reading.language(call.request)))


def list_person_documents(
    account: Account, person_id: UUID, include_archived: bool
) -> Items[DocumentView]:
    """A person's documents, masked."""
    person = account.persons.get(person_id)
    documents = person.documents if include_archived else person.active_documents
    return Items([account.document_view(document) for document in documents])


ROUTES = (
    query(f"{SELF}/document-types", list_document_types, needs=None, of=None),
    query(DOCUMENTS, list_person_documents, needs=Permission.DOCUMENTS_VIEW, takes=ListQuery()),
    command("POST", DOCUMENTS, ADD_DOCUMENT, needs=Permission.DOCUMENTS_MANAGE),
    command("PATCH", DOCUMENT, UPDATE_DOCUMENT, needs=Permission.DOCUMENTS_MANAGE),
    command("POST", f"{DOCUMENT}/archive", ARCHIVE_DOCUMENT, needs=Permission.DOCUMENTS_MANAGE),
)
