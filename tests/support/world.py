"""An account with one of everything, and the steps that lead there."""

from tests.support.clients import succeeded
from tests.support.scans import PDF, send_bytes

SCAN = {"fileName": "specimen.pdf", "contentType": "application/pdf", "size": len(PDF)}


def upload(user, document_path, **described):
    """Send a scan's bytes, and return its file id."""
    link = succeeded(user.post(f"{document_path}/scans/uploads", SCAN | described))
    send_bytes(link, PDF).raise_for_status()
    return link["fileId"]


def attach(user, document_path, **described):
    file_id = upload(user, document_path, **described)
    succeeded(user.post(f"{document_path}/scans", {"fileId": file_id}))
    return file_id


def submit(user, *document_ids):
    """Apply for verification, and return the request's id."""
    draft = succeeded(user.post("/verification-requests", {"documentIds": list(document_ids)}))
    return succeeded(user.post(f"/verification-requests/{draft['id']}/submit"))["id"]


def furnish(user):
    """Give the account one of everything, and return the ids by their names in paths."""
    person_id = user.self_id
    document_id = user.add_passport(person_id)["id"]
    later = user.patch("/me/settings", {"locale": "ru"}, headers={"Prefer": "respond-async"})
    return {
        "userId": user.id,
        "personId": person_id,
        "documentId": document_id,
        "fileId": attach(user, f"/persons/{person_id}/documents/{document_id}"),
        "templateId": user.add_template(person_id, [document_id])["id"],
        "requestId": submit(user, document_id),
        "commandId": later.json()["commandId"],
    }
