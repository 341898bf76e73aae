from contracts.access import Guard, Permission, Scope
from contracts.kit.values import Items
from contracts.verification import (
    CREATE_REQUEST,
    REVOKE_REQUEST,
    SUBMIT_REQUEST,
    UPDATE_DRAFT,
    MyVerification,
    RequestView,
    StatusView,
)
from models.account import Account
from web.paths import INTERNAL, SELF
from web.pipeline.declare import command, named_by, query

REQUESTS = f"{SELF}/verification-requests"
REQUEST = REQUESTS + "/{requestId}"
SUBMIT = Permission.VERIFICATION_SUBMIT


def get_my_verification(account: Account) -> MyVerification:
    """My verification status, my latest request, and the latest that a reviewer decided."""
    history = account.kyc.history()
    return MyVerification(account.kyc.status, history.latest, history.last_decision)


def list_my_verification_requests(account: Account) -> Items[RequestView]:
    """All my requests, newest first."""
    return Items(account.kyc.history().views())


def get_verification_status(account: Account) -> StatusView:
    """A user's verification status. It is never behind our events."""
    profile = account.profile
    return StatusView(
        profile.id, account.kyc.status, profile.verification_changed_at, profile.status
    )


ROUTES = (
    query(f"{SELF}/verification", get_my_verification, needs=SUBMIT),
    query(REQUESTS, list_my_verification_requests, needs=SUBMIT),
    command("POST", REQUESTS, CREATE_REQUEST, needs=SUBMIT),
    command("PATCH", REQUEST, UPDATE_DRAFT, needs=SUBMIT),
    command("POST", f"{REQUEST}/submit", SUBMIT_REQUEST, needs=SUBMIT),
    command("POST", f"{REQUEST}/revoke", REVOKE_REQUEST, needs=SUBMIT),
    query(
        INTERNAL + "/users/{userId}/verification-status",
        get_verification_status,
        needs=Scope.VERIFICATION_STATUS,
        of=named_by("user_id"),
        guard=Guard.EXISTS,
    ),
)
