"""Taking an investor through verification, over HTTP."""

from dataclasses import dataclass, replace

from tests.support.clients import User, succeeded
from tests.support.scans import upload_scan

VERIFICATION_TOPIC = "pin.profile.verification-requests.v1"
REQUESTS = "/verification-requests"


@dataclass(frozen=True)
class Application:
    """A request, with the ids of the person, passport and scan in it."""

    user: User
    id: str
    person_id: str
    passport_id: str
    file_id: str

    @property
    def path(self):
        """The same under the self-service and the admin API."""
        return f"{REQUESTS}/{self.id}"

    @property
    def person_path(self):
        return f"/persons/{self.person_id}"

    @property
    def passport_path(self):
        return f"{self.person_path}/documents/{self.passport_id}"

    def current(self):
        """The user's latest request."""
        return succeeded(self.user.get("/verification"))["request"]

    def statuses(self):
        """The profile's status and the latest request's."""
        mine = succeeded(self.user.get("/verification"))
        return mine["status"], mine["request"]["status"]


def drafted(user, *other_document_ids, **passport):
    """Give Self a passport with a scan, and put it in a draft. `passport` are its fields."""
    person_id = user.self_id
    passport_id = user.add_passport(person_id, **passport)["id"]
    file_id = upload_scan(user, person_id, passport_id)["fileId"]
    draft = succeeded(user.post(REQUESTS, {"documentIds": [passport_id, *other_document_ids]}))
    return Application(user, draft["id"], person_id, passport_id, file_id)


def submitted(user, *other_document_ids, **passport):
    application = drafted(user, *other_document_ids, **passport)
    succeeded(user.post(f"{application.path}/submit"))
    return application


def applied_again(application, *document_ids):
    """Submit a new request, by default with the same passport."""
    user, chosen = application.user, list(document_ids or [application.passport_id])
    draft = succeeded(user.post(REQUESTS, {"documentIds": chosen}))
    succeeded(user.post(f"{REQUESTS}/{draft['id']}/submit"))
    return replace(application, id=draft["id"])


def second_passport(user, **fields):
    """Give Self another passport with a scan, and return its id."""
    passport_id = user.add_passport(**fields)["id"]
    upload_scan(user, user.self_id, passport_id)
    return passport_id


def taken(application, reviewer):
    succeeded(reviewer.post(f"{application.path}/take"))
    return application


def approved(application, reviewer):
    succeeded(reviewer.post(f"{taken(application, reviewer).path}/approve"))
    return application


def rejected(application, reviewer, **rejection):
    body = {"rejectionCode": "DocumentUnreadable"} | rejection
    succeeded(reviewer.post(f"{taken(application, reviewer).path}/reject", body))
    return application


def announced(stack, user):
    """The user's verification events on Kafka."""
    return [record.payload for record in stack.read(VERIFICATION_TOPIC, user.id)]


def idle_for(stack, application, minutes):
    """Make the reviewer's claim that much older."""
    older = "claim_used_at = claim_used_at - %s * interval '1 minute'"
    stack.sql(f"UPDATE verification SET {older} WHERE id = %s", minutes, application.id)
