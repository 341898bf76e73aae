"""Requisites for the CRM. They need neither Redis nor a worker."""

from functools import partial
from uuid import UUID

from contracts.access import Guard, Scope
from contracts.errors import ConsentWithdrawn, PersonIncomplete
from contracts.kit.command import Invocation
from contracts.kit.values import Items
from contracts.snapshot import (
    ISSUE_SNAPSHOT,
    RequisiteSnapshot,
    SnapshotRequestSchema,
    TemplateReference,
)
from contracts.template import OnTemplate
from models.account import Account
from models.messaging.command import once_per_key
from models.vouching import issue_snapshot, read_snapshot, refuse_withdrawn
from web.paths import INTERNAL
from web.pipeline import reading
from web.pipeline.answers import IS_REPLAY
from web.pipeline.declare import audited, named_by, query
from web.pipeline.route import Call


def get_requisite_snapshot(call: Call, account: Account, template_id: UUID) -> RequisiteSnapshot:
    """A template's requisites in the clear, for a deal. Audited."""
    key = reading.idempotency_key(call.request)
    invocation = Invocation.new(
        ISSUE_SNAPSHOT, OnTemplate(template_id), account.id, call.author, key
    )
    issue = partial(issue_snapshot, account, template_id)
    snapshot, is_replay = once_per_key(invocation, issue, partial(read_snapshot, account))
    call.request[IS_REPLAY] = is_replay
    refuse_withdrawn(account, snapshot)
    account.shown_ids += [snapshot.snapshot_id, template_id]
    for party in snapshot.parties:
        account.shown_ids += [party.person.id, *(document.id for document in party.documents)]
    return snapshot


def list_owner_templates(account: Account) -> Items[TemplateReference]:
    """A user's active templates, without personal data."""
    return Items([template.reference() for template in account.requisites.active])


ROUTES = (
    audited(
        "POST",
        INTERNAL + "/requisite-templates/{templateId}/snapshots",
        get_requisite_snapshot,
        needs=Scope.SNAPSHOT,
        of=named_by("owner_user_id"),
        guard=Guard.INVESTOR,
        body=SnapshotRequestSchema(),
        headers=("Idempotency-Key",),
        refuses=(PersonIncomplete, ConsentWithdrawn),
    ),
    query(
        INTERNAL + "/users/{userId}/requisite-templates",
        list_owner_templates,
        needs=Scope.SNAPSHOT,
        of=named_by("user_id"),
    ),
)
