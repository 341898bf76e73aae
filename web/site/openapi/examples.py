"""The examples of requests. They fit the demo of `pin-profile dev`, and one another."""

from uuid import UUID

from contracts.document_types import DOCUMENT_TYPES
from contracts.forms import document_forms
from infra.countries import country_id
from web.site.openapi.schemas import Json

# Each stands for a value that only an answer can give. The walk says which answer.
USER, SELF, COMMAND, PERSON, PASSPORT, FILE, TEMPLATE, DRAFT, CLAIM, LINK, ERASURE = (
    str(UUID(int=number)) for number in range(1, 12)
)

_PAGE = "BT /F 48 Tf 30 85 Td (SPECIMEN) Tj ET"
SPECIMEN = f"""%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 300 200] /Contents 4 0 R
/Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>> >> >> >> endobj
4 0 obj <</Length {len(_PAGE)}>> stream
{_PAGE}
endstream endobj
trailer <</Root 1 0 R>>
%%EOF"""

_BODIES: Json = {
    "updateMySettings": {"locale": "ru-RU", "timezone": "Europe/Moscow"},
    "createPerson": {
        "relation": "Parent",
        "lastName": "Образцова",
        "firstName": "Анна",
        "birthDate": "1965-04-12",
        "sex": "Female",
        "citizenshipCountryId": str(country_id("RU")),
    },
    "updatePerson": {"middleName": "Ивановна", "birthPlace": "г. Москва"},
    "giveConsent": {"givenBy": "Person", "textUrl": "https://example.com/consent/1"},
    "updatePersonDocument": {"type": "PassportRu", "fields": {"birthPlace": "г. Образцов"}},
    "createScanUpload": {
        "fileName": "specimen.pdf",
        "contentType": "application/pdf",
        "size": len(SPECIMEN),
    },
    "uploadFile": SPECIMEN,
    "attachDocumentScan": {"fileId": FILE},
    "createRequisiteTemplate": {"name": "Example", "personId": SELF, "documentIds": [PASSPORT]},
    "updateRequisiteTemplate": {"contacts": {"email": "anna@example.com", "phone": "+79001234567"}},
    "getRequisiteSnapshot": {"ownerUserId": USER},
    "createVerificationRequest": {"documentIds": []},
    "updateVerificationDraft": {"documentIds": [PASSPORT]},
    "approveVerification": {"note": "The photograph is old, but it is the same face."},
    "annulVerification": {"note": "Approved by mistake."},
    "rejectVerification": {
        "rejectionCode": "DataMismatch",
        "comment": "The date of birth differs from the scan.",
        "problems": [{"field": "birthDate"}],
    },
    "recordConsent": {"givenBy": "Person", "textUrl": "https://example.com/consent/1"},
    "lookUpDocument": {"type": "PassportRu", "fields": {"number": "4509 123456"}},
    "exportSubject": {"personId": PERSON},
    "eraseSubject": {"personId": PERSON, "reason": "Request 17"},
    "replayDeadLetters": {},
    "dropDeadLetters": {"ids": []},
    "cancelCommands": {"ids": [COMMAND]},
    "dismissCommands": {"ids": [COMMAND]},
    "acknowledgeFinding": {"alert": "ProfileRequestsFailing", "subject": "createPerson"},
    "runJob": {"name": "prune"},
}


def examples_of(operation: str) -> Json:
    """The named examples of an operation's body."""
    if operation == "addPersonDocument":
        return {form.type: _document(form.type) for form in document_forms("en")}
    return {"example": {"summary": "Example", "value": _BODIES[operation]}}


def _document(name: str) -> Json:
    kind = DOCUMENT_TYPES[name]
    country = {"countryId": str(country_id("UZ" if name == "PassportCis" else "DE"))}
    fields = {field.data_key: field.metadata["example"] for field in kind.form_fields()}
    value = {"type": name, **(country if kind.needs_country else {}), "fields": fields}
    return {"summary": f"{name}: {kind.label.en}", "value": value}
