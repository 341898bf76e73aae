"""A finding is an alert of `deploy/prometheus/alerts.yml` whose condition holds now."""

from dataclasses import dataclass
from datetime import datetime

from contracts.kit.values import Language, Words
from contracts.ops import Finding, Severity

# Causes come before what follows from them, and findings are listed in this order.
SEVERITIES: dict[str, Severity] = {
    "ProfileServiceSilent": "critical",  # the page finds this one by itself
    "ProfileDependencyDown": "warning",
    "ProfileRecovering": "critical",
    "ProfileProcessMissing": "critical",
    "ProfileProcessOutdated": "critical",
    "ProfileCryptoErrors": "critical",
    "ProfileAuditTampered": "critical",
    "ProfileFilesNotWritten": "critical",
    "ProfileServerErrors": "critical",
    "ProfileIdentityStopped": "critical",
    "ProfileIdentityEventsLost": "critical",
    "ProfileIdentityLag": "critical",
    "ProfileCommandsParked": "critical",
    "ProfileOutboxStuck": "critical",
    "ProfileProcessSilent": "warning",
    "ProfileRequestsFailing": "warning",
    "ProfileActorFailing": "warning",
    "ProfileSelfServiceSlow": "warning",
    "ProfileSnapshotSlow": "warning",
    "ProfileEventsRefused": "warning",
    "ProfileDeadLetters": "warning",
    "ProfileSetAside": "warning",
    "ProfileScansWaiting": "warning",
    "ProfileScansTooCostly": "warning",
    "ProfileLedgerBehind": "warning",
    "ProfileCaughtUp": "warning",
    "ProfileJobFailing": "warning",
    "ProfileJobOverdue": "warning",
    "ProfileUpgradeUnfinished": "warning",
    "ProfileManagedExternallySpike": "warning",
    "ProfileReviewOverdue": "warning",
}
VITAL = ("postgres", "keys")  # without these, ProfileDependencyDown is critical


@dataclass(frozen=True)
class Found:
    """`effect` is what users feel. With `last_at` it is about the past, and can be acknowledged."""

    alert: str
    subject: str
    title: Words
    effect: Words
    last_at: datetime | None = None

    @property
    def kind(self) -> tuple[str, str]:
        """What is acknowledged. The same failures must not come back when their share falls."""
        return self.alert.replace("ProfileServerErrors", "ProfileRequestsFailing"), self.subject

    def view(self, language: Language, acknowledged: dict[tuple[str, str], datetime]) -> Finding:
        is_vital = self.alert == "ProfileDependencyDown" and self.subject in VITAL
        through = acknowledged.get(self.kind)
        return Finding(
            alert=self.alert,
            subject=self.subject,
            severity="critical" if is_vital else SEVERITIES[self.alert],
            title=self.title.spoken(language),
            effect=self.effect.spoken(language),
            last_at=self.last_at,
            is_acknowledged=bool(through and self.last_at and self.last_at <= through),
        )


def worst_first(finding: Finding) -> tuple[bool, bool, int, str]:
    place = list(SEVERITIES).index(finding.alert)
    return finding.is_acknowledged, finding.severity != "critical", place, finding.subject


def counted(count: int, noun: str) -> str:
    """Russian texts put the number after a colon, and need no plural."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
