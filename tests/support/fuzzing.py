"""For each operation, an account in which it can succeed, and a request that does."""

from dataclasses import dataclass

from contracts.access import Permission, Scope
from contracts.document_types import DOCUMENT_TYPES
from tests.contracts.support import example
from tests.support.clients import CONSENT, succeeded
from tests.support.world import SCAN, attach, upload

ROLES = {
    Permission.VERIFICATION_REVIEW: "reviewer",
    Permission.VERIFICATION_SUPERVISE: "supervisor",
    Permission.VIEW_ANY: "care",
    Permission.ADMINISTER: "admin",
    Permission.OPS: "ops",
    **dict.fromkeys(Scope, "crm"),
}
IN_REVIEW = (
    "releaseVerification",
    "viewVerificationSnapshot",
    "approveVerification",
    "rejectVerification",
    "annulVerification",
)


@dataclass(frozen=True)
class Scene:
    """`ids` go by their names in paths. `body` is valid, or None where there is none."""

    token: str
    ids: dict
    body: dict | None

    def body_like(self, generated):
        """A valid body, for a new document of the type that `generated` names."""
        kind = isinstance(generated, dict) and generated.get("type")
        if not self.body or "type" not in self.body or kind not in list(DOCUMENT_TYPES):
            return self.body
        return {"type": kind, "countryId": self.ids["countryId"], "fields": example(kind)}


def set_scene(stack, route):
    """Makes only what the operation needs, since every operation gets a scene of its own."""
    usual = route.needs[0] if isinstance(route.needs, tuple) else route.needs
    user, role = stack.new_investor(), ROLES.get(usual, "investor")
    reviewer = stack.staff("reviewer")
    ids = _furnish(user, route)
    if "requestId" in route.path_ids or role == "reviewer":
        _apply(user, reviewer, route, ids)
    if "erasureId" in route.path_ids:
        erased = stack.staff(role).post(f"/users/{user.id}/erasures", _bodies(ids)["eraseSubject"])
        ids["erasureId"] = succeeded(erased)["erasures"][0]["id"]
    caller = {"investor": user, "reviewer": reviewer}.get(role)
    token = caller.token if caller else stack.identity.token(role)
    return Scene(token, ids, _bodies(ids)[route.name] if route.body else None)


def _furnish(user, route):
    is_about_spouse = route.name in ("archivePerson", "restorePerson")
    person_id = user.add_person()["id"] if is_about_spouse else user.self_id
    document_id = user.add_passport(person_id)["id"]
    document = f"/persons/{person_id}/documents/{document_id}"
    ids = {"userId": user.id, "personId": person_id, "documentId": document_id}
    ids["countryId"] = succeeded(user.get("/countries"))["items"][0]["id"]
    ids["fileId"] = (upload if route.name == "attachDocumentScan" else attach)(user, document)
    if route.name == "restorePerson":
        succeeded(user.post(f"/persons/{person_id}/archive"))
    if "templates" in route.path or "userId" in route.path_ids or "access-log" in route.path:
        ids["templateId"] = user.add_template(person_id, [document_id])["id"]
    if "commandId" in route.path_ids:
        later = user.patch("/me/settings", {"locale": "ru"}, headers={"Prefer": "respond-async"})
        ids["commandId"] = later.json()["commandId"]
    return ids


def _apply(user, reviewer, route, ids):
    draft = succeeded(user.post("/verification-requests", {"documentIds": [ids["documentId"]]}))
    ids["requestId"], path = draft["id"], f"/verification-requests/{draft['id']}"
    if route.area == "admin":
        succeeded(user.post(f"{path}/submit"))
    if route.name in IN_REVIEW:
        succeeded(reviewer.post(f"{path}/take"))
    if route.name == "annulVerification":
        succeeded(reviewer.post(f"{path}/approve"))


def _bodies(ids):
    person = {"lastName": "Образцова", "birthDate": "1990-01-01"}
    person |= {"citizenshipCountryId": ids["countryId"]}
    documents = {"documentIds": [ids["documentId"]]}
    template = {"name": "Образец", "personId": ids["personId"], **documents}
    template |= {"contacts": {"email": "specimen@example.com"}}
    problems = [{"documentId": ids["documentId"], "field": "number"}]
    return {
        "updateMySettings": {"locale": "en", "timezone": "Asia/Almaty"},
        "createPerson": {"relation": "Child", **person},
        "updatePerson": person,
        "giveConsent": CONSENT,
        "addPersonDocument": {"type": "Custom", "fields": example("Custom")},
        "updatePersonDocument": {"fields": {"issuedBy": "Отдел проб"}},
        "createScanUpload": SCAN,
        "attachDocumentScan": {"fileId": ids["fileId"]},
        "createRequisiteTemplate": template,
        "updateRequisiteTemplate": template,
        "getRequisiteSnapshot": {"ownerUserId": ids["userId"]},
        "createVerificationRequest": documents,
        "updateVerificationDraft": documents,
        "approveVerification": {"note": "Проба"},
        "annulVerification": {"note": "Проба"},
        "rejectVerification": {"rejectionCode": "DataMismatch", "problems": problems},
        "recordConsent": CONSENT,
        "lookUpDocument": {"type": "Snils", "fields": example("Snils")},
        "exportSubject": {"personId": ids["personId"]},
        "eraseSubject": {"documentId": ids["documentId"], "reason": "Request 17"},
        "replayDeadLetters": {},
        "acknowledgeFinding": {"alert": "ProfileCaughtUp"},
        **{
            name: {"ids": [ids["personId"]]}
            for name in ("dropDeadLetters", "cancelCommands", "dismissCommands")
        },
        "runJob": {"name": "prune"},
    }
