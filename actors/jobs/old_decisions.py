"""Encrypting, with their evidence, the decisions that release 0.1.0 kept in a clear column."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from actors.kit.aside import Aside
from actors.kit.declare import Progress, job
from contracts.errors import RecordUnreadable
from infra.database import transaction
from infra.services import Services
from models.account import lock_account
from models.verification import Verification

_UNSEALED = Verification.select(Verification.id, Verification.owner_id).where(
    ~Verification.is_decision_sealed
)


@job("seal-decisions", "55 3 * * *", also_when=lambda _: _UNSEALED.exists())
def seal_decisions(_: Services) -> Iterator[Progress]:
    done, aside = 0, Aside("seal-decisions")
    while True:
        with transaction(read_only=True):
            left = _UNSEALED.where(Verification.id.not_in(aside.ids))
            total, batch = done + left.count(), list(left.limit(500))
        if not batch:
            return
        for listed in batch:
            aside.attempt(partial(_seal, listed), listed.id, listed.owner_id)
            done += 1
            yield Progress(done, total, len(aside))


def _seal(listed: Verification) -> None:
    with transaction():
        lock_account(listed.owner_id)
        request = Verification.get_by_id(listed.id)
        with suppress(RecordUnreadable):  # what cannot be read vouches for nothing
            if request.sealed_evidence and request.evidence.is_approved is None:
                request.seal_decision()
        request.is_decision_sealed = True
        request.update_later()
