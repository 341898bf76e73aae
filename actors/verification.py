from actors.kit.declare import command_actor
from contracts.verification import (
    CREATE_REQUEST,
    REVOKE_REQUEST,
    SUBMIT_REQUEST,
    UPDATE_DRAFT,
    DraftChanges,
    NewRequest,
    OnRequest,
    RequestView,
)
from models.account import Account


@command_actor(CREATE_REQUEST)
def create_request(new: NewRequest, account: Account) -> RequestView:
    return account.kyc.start(new.document_ids or []).view()


@command_actor(UPDATE_DRAFT)
def update_draft(changes: DraftChanges, account: Account) -> RequestView:
    return account.kyc.change_draft(changes).view()


@command_actor(SUBMIT_REQUEST)
def submit_request(target: OnRequest, account: Account) -> RequestView:
    return account.kyc.submit(target.request_id).view()


@command_actor(REVOKE_REQUEST)
def revoke_request(target: OnRequest, account: Account) -> RequestView:
    return account.kyc.revoke(target.request_id).view()
