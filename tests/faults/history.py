"""What the clients sent and were told, and what the service showed afterwards."""

from dataclasses import dataclass, field
from enum import StrEnum


class Action(StrEnum):
    """Named as in the audit trail."""

    CREATE_PERSON = "createPerson"
    UPDATE_PERSON = "updatePerson"
    ARCHIVE_PERSON = "archivePerson"
    ADD_DOCUMENT = "addPersonDocument"
    UPDATE_DOCUMENT = "updatePersonDocument"
    ARCHIVE_DOCUMENT = "archivePersonDocument"
    CREATE_TEMPLATE = "createRequisiteTemplate"
    UPDATE_TEMPLATE = "updateRequisiteTemplate"
    SNAPSHOT = "getRequisiteSnapshot"
    SYNC_USER = "syncUser"
    # Only in stories.
    CREATE_UPLOAD = "createScanUpload"
    UPLOAD = "uploadFile"  # the one that is not audited
    ATTACH = "attachDocumentScan"
    DRAFT = "createVerificationRequest"
    SUBMIT = "submitVerification"
    TAKE = "takeVerificationInReview"
    APPROVE = "approveVerification"
    REJECT = "rejectVerification"
    GIVE_CONSENT = "giveConsent"
    WITHDRAW_CONSENT = "withdrawConsent"
    RECORD_WITHDRAWAL = "recordWithdrawal"
    ERASE = "erase"

    @property
    def is_command(self):
        return self not in (Action.SNAPSHOT, Action.SYNC_USER, Action.UPLOAD, Action.ERASE)

    @property
    def withdraws(self):
        return self in (Action.WITHDRAW_CONSENT, Action.RECORD_WITHDRAWAL)

    @property
    def archives(self):
        return self in (Action.ARCHIVE_PERSON, Action.ARCHIVE_DOCUMENT)

    @property
    def labels(self):
        """Whether it leaves its mark as the record's last name, title or name."""
        return not self.archives and self is not Action.SNAPSHOT

    @property
    def publishes(self):
        """Whether it makes one version of one person."""
        others = (Action.SYNC_USER, Action.GIVE_CONSENT)
        return "Person" in self or self.withdraws or self in others


@dataclass(frozen=True)
class Outcome:
    """A success names a record and its version; a refusal has a code."""

    status: int
    record: str | None = None
    version: int | None = None
    code: str | None = None

    @property
    def is_success(self):
        return self.status in (200, 201)


@dataclass(frozen=True)
class Attempt:
    """One request. `status` is None if no answer came; a 202 gets its `outcome` from `location`."""

    trace: str
    sent_at: float
    ended_at: float
    status: int | None
    outcome: Outcome | None = None
    location: str | None = None

    @property
    def is_conclusive(self):
        return self.status is not None and self.status < 500 and self.status != 429


@dataclass(frozen=True)
class Write:
    """One intention. Its `mark` is unique, and is both its idempotency key and what it writes.

    `target` is the record that it is about, unless it creates one. `person` holds the document.
    Each account gets one that `is_last`, once everything has healed.
    """

    mark: str
    account: str
    action: Action
    target: str | None = None
    person: str | None = None
    must_be_refused: bool = False
    fair_refusals: frozenset[str] = frozenset()
    attempts: tuple[Attempt, ...] = ()
    is_last: bool = False

    def __str__(self):
        return f"{self.action} {self.mark} of account {self.account}"

    @property
    def outcomes(self):
        return [
            each.outcome for each in self.attempts if each.outcome and not self._is_put_off(each)
        ]

    @property
    def must_be_repeated(self):
        return self._is_put_off(self.attempts[-1])

    def _is_put_off(self, attempt):
        """A parked attaching does not wait for storage. It ends in a 503, as a prompt one does."""
        code = attempt.outcome and attempt.outcome.code
        return self.action is Action.ATTACH and code == "PROFILE_STORAGE_UNAVAILABLE"

    @property
    def success(self):
        return next((outcome for outcome in self.outcomes if outcome.is_success), None)

    @property
    def is_refused(self):
        return bool(self.outcomes) and not self.success

    @property
    def record(self):
        return self.target or (self.success and self.success.record)

    @property
    def aggregate(self):
        """The person or template whose version it raises."""
        return None if self.action is Action.SNAPSHOT else self.person or self.record


@dataclass(frozen=True)
class Record:
    """A person, document or template as the API shows it. A document has no version."""

    id: str
    kind: str
    label: str
    status: str = "Active"
    version: int | None = None
    usage_count: int = 0
    documents_count: int = 0


@dataclass(frozen=True)
class AuditRecord:
    trace: str
    record_ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class Delivery:
    """One message about a person, a KYC request or an erasure."""

    message_id: str
    trace: str
    record: str
    version: int
    status: str = "Active"
    documents_count: int = 0


@dataclass(frozen=True)
class Observed:
    """`audit` is in order within an account, and `deliveries` within a partition.

    `backlog` counts what still waits, by kind. `damage` is what did not open or verify.
    """

    records: tuple[Record, ...]
    audit: tuple[AuditRecord, ...]
    deliveries: tuple[Delivery, ...]
    backlog: dict[str, int] = field(default_factory=dict)
    damage: tuple[str, ...] = ()
    clear_files: tuple[str, ...] = ()


class Sight(StrEnum):
    STATUS = "verification status"
    PERSON = "person"
    SCAN = "scan"
    SNAPSHOT = "snapshot"


@dataclass(frozen=True)
class Sighting:
    """A reading of a `person`'s data. It `shows` a status, a file's digest or a refusal's code."""

    sight: Sight
    person: str | None
    status: int | None
    shows: str | None = None


@dataclass(frozen=True)
class Story:
    """One client's `steps` on an account of its own: writes and sightings, in order.

    `digests` are of the files that it sent, by person. The rest is observed afterwards.
    """

    account: str
    self_id: str | None
    steps: tuple[Write | Sighting, ...]
    digests: dict[str, str]
    audit: tuple[AuditRecord, ...] = ()
    person_events: tuple[Delivery, ...] = ()
    request_events: tuple[Delivery, ...] = ()
    erasure_events: tuple[Delivery, ...] = ()
    certificates: tuple[str, ...] = ()

    @property
    def writes(self):
        return [step for step in self.steps if isinstance(step, Write)]
