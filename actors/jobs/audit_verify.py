from collections.abc import Iterator

from actors.kit.declare import Progress, job
from actors.ledger.verify import Tampered, Verifier
from contracts.errors import Outage, StorageUnavailable
from infra.logs import log
from infra.services import Services


class _NoLedger(StorageUnavailable, Outage):
    pass


@job("audit-verify", "0 5 * * *")
def verify_audit(services: Services) -> Iterator[Progress]:
    done = total = 0
    try:
        for done, total in Verifier(services.ledger).steps():
            yield Progress(done, total)
    except Tampered as fault:
        log.error("audit trail tampered with", cause=str(fault))
        yield Progress(done, total, failed=1)
    except StorageUnavailable:
        raise _NoLedger from None  # the job waits: its failure would mean tampering
    else:
        yield Progress(total, total)
