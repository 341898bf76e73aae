"""The order of the operations, in which each example finds what it needs.

An example holds a stand-in for an id that it cannot know. An earlier operation's `x-keeps` tells
where its answer has the real one, and the page and the tests put that in.
"""

from dataclasses import dataclass, field

from web.site.openapi.examples import (
    CLAIM,
    COMMAND,
    DRAFT,
    ERASURE,
    FILE,
    LINK,
    PASSPORT,
    PERSON,
    SELF,
    TEMPLATE,
    USER,
    examples_of,
)
from web.site.openapi.schemas import Json


@dataclass(frozen=True)
class Section:
    """`ids` are the examples of its operations' path parameters."""

    name: str
    description: str
    operations: str
    ids: dict[str, str] = field(default_factory=dict)


_ON_PASSPORT = {"personId": SELF, "documentId": PASSPORT, "fileId": FILE}

SECTIONS = (
    Section(
        "Profile",
        "Read it first. The example of a write asks for 202, which any write may answer.",
        "getMyProfile updateMySettings getCommand listMyAccessLog",
        {"commandId": COMMAND},
    ),
    Section("Forms", "What a form is drawn from.", "listCountries listDocumentTypes getLabels"),
    Section(
        "Persons",
        "An investor, their family, and each one's consent.",
        "listPersons createPerson getPerson updatePerson giveConsent withdrawConsent "
        "archivePerson restorePerson",
        {"personId": PERSON},
    ),
    Section(
        "Documents",
        "There is an example of each type. The later examples need the Russian passport.",
        "addPersonDocument listPersonDocuments updatePersonDocument",
        _ON_PASSPORT,
    ),
    Section(
        "Scans",
        "Ask for a link, send the bytes to it, and attach the file.",
        "createScanUpload uploadFile attachDocumentScan getScanLink downloadFile",
        _ON_PASSPORT | {"token": LINK},
    ),
    Section(
        "Templates",
        "Requisites for deals. Setting `contacts` also needs `profile.contacts.manage-self`.",
        "listRequisiteTemplates createRequisiteTemplate updateRequisiteTemplate setDefaultTemplate",
        {"templateId": TEMPLATE},
    ),
    Section(
        "Verification",
        "An investor's request to be verified.",
        "createVerificationRequest updateVerificationDraft submitVerification getMyVerification "
        "listMyVerificationRequests revokeVerification",
        {"requestId": DRAFT},
    ),
    Section(
        "CRM",
        "What a service reads of an investor.",
        "listOwnerTemplates getRequisiteSnapshot getVerificationStatus",
        {"userId": USER, "templateId": TEMPLATE},
    ),
    Section(
        "Archiving",
        "A template goes first, since the documents in it cannot be archived.",
        "archiveRequisiteTemplate removeDocumentScan archivePersonDocument",
        _ON_PASSPORT | {"templateId": TEMPLATE},
    ),
    Section("Staff", "What a staff page asks first.", "getMyPermissions"),
    Section(
        "Review queue",
        "A reviewer claims a request, and may put it back.",
        "listVerificationQueue takeVerificationInReview getVerificationRequest releaseVerification",
        {"requestId": CLAIM},
    ),
    Section(
        "Approving",
        "A decision needs a claim, so take the request again. A supervisor can undo it.",
        "takeVerificationInReview viewVerificationSnapshot approveVerification annulVerification",
        {"requestId": CLAIM},
    ),
    Section(
        "Rejecting",
        "Find the next request, and take it.",
        "listVerificationQueue takeVerificationInReview rejectVerification",
        {"requestId": CLAIM},
    ),
    Section(
        "Care",
        "An account as customer care sees it.",
        "viewAnyProfile listAuditRecords",
        {"userId": USER},
    ),
    Section(
        "Data subjects",
        "What care does for an owner or a relative who asks. It erases the person added above.",
        "lookUpDocument recordWithdrawal recordConsent exportSubject planErasure eraseSubject "
        "listErasures getErasureCertificate",
        {"userId": USER, "personId": PERSON, "erasureId": ERASURE},
    ),
    Section(
        "Operations",
        "What the ops console calls.",
        "getOpsVerdict getOpsOverview acknowledgeFinding replayDeadLetters dropDeadLetters "
        "retryHeldEvents createTopics cancelCommands dismissCommands runJob",
    ),
    Section("Manual", "The runbooks, as the ops console shows them.", "getOpsManual"),
)
_ORDER = list(dict.fromkeys(name for each in SECTIONS for name in each.operations.split()))

# Of a `url`, its last segment is kept. With `if`, only an answer that has those values counts.
_KEEPS: dict[str, list[Json]] = {
    "getMyProfile": [{"for": USER, "at": "id"}, {"for": SELF, "at": "selfPersonId"}],
    "updateMySettings": [{"for": COMMAND, "at": "commandId"}],
    "createPerson": [{"for": PERSON, "at": "id"}],
    "addPersonDocument": [{"for": PASSPORT, "at": "id", "if": {"type": "PassportRu"}}],
    "createScanUpload": [{"for": FILE, "at": "fileId"}, {"for": LINK, "at": "url"}],
    "getScanLink": [{"for": LINK, "at": "url"}],
    "createRequisiteTemplate": [{"for": TEMPLATE, "at": "id"}],
    "createVerificationRequest": [{"for": DRAFT, "at": "id"}],
    "eraseSubject": [{"for": ERASURE, "at": "erasures.0.id"}],
    "listVerificationQueue": [{"for": CLAIM, "at": "items.0.id"}],
}
_HEADERS = {"updateMySettings": {"Prefer": "respond-async"}}


def place(operation: Json) -> None:
    """Give it its sections and examples. A test fails for one that is in no section."""
    name = operation["operationId"]
    sections = [each for each in SECTIONS if name in each.operations.split()]
    if not sections:
        return
    operation |= {"tags": [each.name for each in sections], "x-order": _ORDER.index(name)}
    if name in _KEEPS:
        operation["x-keeps"] = _KEEPS[name]
    given = sections[0].ids | _HEADERS.get(name, {})
    operation["parameters"] = [
        each | {"example": given[each["name"]]} if each["name"] in given else each
        for each in operation["parameters"]
    ]
    if body := operation.get("requestBody"):
        next(iter(body["content"].values()))["examples"] = examples_of(name)
