from msgspec.structs import asdict

from contracts.access import Guard, Permission
from contracts.care import AccountView, PersonWithDocuments
from contracts.person import RECORD_CONSENT, RECORD_WITHDRAWAL
from models.account import Account
from models.messaging.dead_letter import DeadLetter
from models.messaging.parking import parked_of
from web.paths import USER
from web.pipeline.declare import another_user, audited, command, named_by

CONSENT = USER + "/persons/{personId}/consent"


def view_any_profile(account: Account) -> AccountView:
    """What a user sees of their account, without scan links. Audited."""
    persons = [
        PersonWithDocuments(
            **asdict(person.view()),
            documents=[account.document_view(document) for document in person.documents],
        )
        for person in account.persons.with_documents(account.persons.all)
    ]
    account.shown_ids += [person.id for person in persons]
    history = account.kyc.history()
    return AccountView(
        **asdict(account.view()),
        persons=persons,
        templates=[account.requisites.view(template) for template in account.requisites.all],
        verification_request=history.latest,
        verification_requests=history.views(),
        last_decision=history.last_decision,
        waiting_commands=len(parked_of(account.id)),
        unapplied_identity_events=DeadLetter.select()
        .where(DeadLetter.owner_id == account.id)
        .count(),
    )


ROUTES = (
    audited(
        "GET",
        USER,
        view_any_profile,
        needs=Permission.VIEW_ANY,
        of=named_by("user_id"),
        guard=Guard.EXISTS,
    ),
    command("POST", CONSENT, RECORD_CONSENT, needs=Permission.ADMINISTER, of=another_user),
    command("DELETE", CONSENT, RECORD_WITHDRAWAL, needs=Permission.ADMINISTER, of=another_user),
)
