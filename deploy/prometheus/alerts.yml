# For one deployment. docs/runbooks/alerts.md has a section for each alert.
# The ops console lists the same problems by the same thresholds, without waiting for `for`.
#
# Every web and clock reports the same service-wide gauges, so rules take their `max`.
# `max_over_time(…[2m])` keeps an alert from resolving while all of those restart.
groups:
  - name: pin-profile-data
    rules:
      # `increase` misses what a process counted before its first scrape; the second line has that.
      - alert: ProfileCryptoErrors
        expr: |
          sum by (kind) (
            increase(pin_crypto_errors_total[15m]) > 0
            or (pin_crypto_errors_total > 0 and ignoring (kind) time() - process_start_time_seconds < 900)
          )
        labels: {severity: critical}
        annotations:
          summary: A process fails to load keys, to decrypt or to vouch ({{ $labels.kind }}).
          runbook_url: docs/runbooks/alerts.md#profilecryptoerrors

      - alert: ProfileAuditTampered
        expr: max(max_over_time(pin_job_failed{name="audit-verify"}[2m])) > 0
        labels: {severity: critical}
        annotations:
          summary: The audit trail does not match the ledger.
          runbook_url: docs/runbooks/alerts.md#profileaudittampered

      - alert: ProfileCaughtUp
        expr: time() - max(max_over_time(pin_caught_up_timestamp_seconds[2m]) > 0) < 3600
        labels: {severity: warning}
        annotations:
          summary: The database went back or failed over, and has caught up with the ledger.
          runbook_url: docs/runbooks/alerts.md#profilecaughtup

      - alert: ProfileRecovering
        expr: max(pin_recovering) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The database has not caught up with the ledger, so personal data is refused.
          runbook_url: docs/runbooks/alerts.md#profilerecovering

      - alert: ProfileLedgerBehind
        expr: |
          max(max_over_time(pin_backlog_age_seconds{of=~"unsealed_audit|unentered_erasures"}[2m])) > 300
        labels: {severity: warning}
        annotations:
          summary: Audit records or erasures are not reaching the ledger.
          runbook_url: docs/runbooks/alerts.md#profileledgerbehind

      # A bucket fails a write now and then, so it takes several that name no cause.
      - alert: ProfileFilesNotWritten
        expr: |
          sum by (place, cause) (increase(pin_file_writes_refused_total{cause!="other"}[10m])) > 0
          or sum by (place, cause) (increase(pin_file_writes_refused_total{cause="other"}[10m])) > 5
        labels: {severity: critical}
        annotations:
          summary: The {{ $labels.place }} refuses writes ({{ $labels.cause }}).
          runbook_url: docs/runbooks/alerts.md#profilefilesnotwritten

      - alert: ProfileDeadLetters
        expr: |
          max(max_over_time(pin_backlog{of="dead_letters"}[2m]))
            > (max(max_over_time(pin_backlog{of="identity_gaps"}[2m])) or vector(0))
        labels: {severity: warning}
        annotations:
          summary: Identity events could not be applied.
          runbook_url: docs/runbooks/alerts.md#profiledeadletters

      - alert: ProfileIdentityEventsLost
        expr: max(max_over_time(pin_backlog{of="identity_gaps"}[2m])) > 0
        labels: {severity: critical}
        annotations:
          summary: Identity's events expired unread. Have identity publish its users again.
          runbook_url: docs/runbooks/alerts.md#profileidentityeventslost

      - alert: ProfileReviewOverdue
        expr: max(max_over_time(pin_backlog{of="kyc_overdue"}[2m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Verification requests have waited for a reviewer for over 48 hours.
          runbook_url: docs/runbooks/alerts.md#profilereviewoverdue

      # Over 20 in ten minutes, and three times the average ten minutes of the day before.
      - alert: ProfileManagedExternallySpike
        expr: |
          sum(increase(pin_problems_total{code="PROFILE_MANAGED_EXTERNALLY"}[10m])) > 20
          unless
          sum(increase(pin_problems_total{code="PROFILE_MANAGED_EXTERNALLY"}[10m]))
            < 3 * sum(increase(pin_problems_total{code="PROFILE_MANAGED_EXTERNALLY"}[1d] offset 10m)) / 144
        labels: {severity: warning}
        annotations:
          summary: Unusually many edits are refused with PROFILE_MANAGED_EXTERNALLY.
          runbook_url: docs/runbooks/alerts.md#profilemanagedexternallyspike

  - name: pin-profile-objectives
    rules:
      # `for` outlasts the window, so one slow request on a quiet night does not alert.
      # A flood of instant 401s and 429s must not hide the slow answers.
      - alert: ProfileSelfServiceSlow
        expr: |
          histogram_quantile(0.99, sum by (le) (
            rate(pin_request_seconds_bucket{area="self-service", status!~"401|429"}[5m])
          )) > 0.3
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Self-service p99 is over 300 ms.
          runbook_url: docs/runbooks/alerts.md#profileselfserviceslow

      - alert: ProfileSnapshotSlow
        expr: |
          histogram_quantile(0.99, sum by (le) (
            rate(pin_request_seconds_bucket{operation="getRequisiteSnapshot", status!~"401|429"}[5m])
          )) > 0.2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The CRM snapshot's p99 is over 200 ms.
          runbook_url: docs/runbooks/alerts.md#profilesnapshotslow

      - alert: ProfileIdentityLag
        expr: max(pin_identity_lag_seconds) > 60
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Identity events are applied over a minute late.
          runbook_url: docs/runbooks/alerts.md#profileidentitylag

      - alert: ProfileIdentityStopped
        expr: max by (cause) (max_over_time(pin_identity_stopped[1m])) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Identity's topic cannot be read ({{ $labels.cause }}), so blocks are not applied.
          runbook_url: docs/runbooks/alerts.md#profileidentitystopped

      - alert: ProfileServerErrors
        expr: |
          sum by (operation) (rate(pin_request_seconds_count{operation!~"getOps.*", status=~"5.."}[5m]))
            / sum by (operation) (rate(pin_request_seconds_count{status!~"401|429"}[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Over 5% of {{ $labels.operation }} requests end in a 5xx.
          runbook_url: docs/runbooks/alerts.md#profileservererrors

      # It gives way to the alert above, and not to its threshold: a share that hovers
      # around 5% would start both waits afresh, again and again.
      - alert: ProfileRequestsFailing
        expr: |
          sum by (operation) (rate(pin_request_seconds_count{operation!~"getOps.*", status=~"5.."}[5m])) > 0
          unless on (operation) ALERTS{alertname="ProfileServerErrors", alertstate="firing"}
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Some {{ $labels.operation }} requests keep ending in a 5xx.
          runbook_url: docs/runbooks/alerts.md#profilerequestsfailing

  - name: pin-profile-work
    rules:
      # A replay brings back old rows for a moment; `for` lets them drain.
      - alert: ProfileOutboxStuck
        expr: max(max_over_time(pin_backlog_age_seconds{of="outbox"}[2m])) > 60
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Events are not reaching Kafka.
          runbook_url: docs/runbooks/alerts.md#profileoutboxstuck

      - alert: ProfileEventsRefused
        expr: max by (cause) (max_over_time(pin_events_refused[1m])) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Kafka refuses events ({{ $labels.cause }}).
          runbook_url: docs/runbooks/alerts.md#profileeventsrefused

      - alert: ProfileCommandsParked
        expr: max(max_over_time(pin_backlog_age_seconds{of="parked"}[2m])) > 60
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Accepted commands are not reaching an outcome.
          runbook_url: docs/runbooks/alerts.md#profilecommandsparked

      - alert: ProfileScansWaiting
        expr: max(max_over_time(pin_backlog_age_seconds{of="scans_drawing"}[2m])) > 180
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Scans wait for over three minutes to be drawn.
          runbook_url: docs/runbooks/alerts.md#profilescanswaiting

      # Not `> 3`: `increase` extrapolates, and makes a little more of three.
      - alert: ProfileScansTooCostly
        expr: sum(increase(pin_scans_refused_total{flaw="TooCostly"}[15m])) >= 4
        labels: {severity: warning}
        annotations:
          summary: Scans are refused because their decoders run out of memory or time.
          runbook_url: docs/runbooks/alerts.md#profilescanstoocostly

      # Jobs, and commands whose requests fail too, have alerts of their own.
      - alert: ProfileActorFailing
        expr: |
          sum by (actor) (rate(pin_actor_seconds_count{result="failed"}[5m])) > 0
          unless on (actor) label_replace(max_over_time(pin_job_failed[1h]), "actor", "$1", "name", "(.+)")
          unless on (actor) label_replace(
            rate(pin_request_seconds_count{status=~"5.."}[5m]) > 0, "actor", "$1", "operation", "(.+)"
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The actor {{ $labels.actor }} keeps failing.
          runbook_url: docs/runbooks/alerts.md#profileactorfailing

      # As for ProfileCryptoErrors. What a job sets aside shows as ProfileJobFailing.
      - alert: ProfileSetAside
        expr: |
          sum by (of) (
            increase(pin_set_aside_total{of!="job"}[1h]) > 0
            or (pin_set_aside_total{of!="job"} > 0 and ignoring (of) time() - process_start_time_seconds < 3600)
          )
        labels: {severity: warning}
        annotations:
          summary: One account's record met an error that does not pass ({{ $labels.of }}).
          runbook_url: docs/runbooks/alerts.md#profilesetaside

      # A failed job is tried again every five minutes.
      - alert: ProfileJobFailing
        expr: max by (name) (max_over_time(pin_job_failed{name!="audit-verify"}[2m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The job {{ $labels.name }} keeps failing.
          runbook_url: docs/runbooks/alerts.md#profilejobfailing

      - alert: ProfileJobOverdue
        expr: max by (name) (max_over_time(pin_job_overdue_seconds[2m])) > 60
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: The job {{ $labels.name }} is due and does not start.
          runbook_url: docs/runbooks/alerts.md#profilejoboverdue

      # The long window keeps a short outage from starting the day afresh.
      - alert: ProfileUpgradeUnfinished
        expr: max(max_over_time(pin_upgrade_left[15m])) > 0
        for: 1d
        labels: {severity: warning}
        annotations:
          summary: Data of release 0.1.0 is still not converted after a day.
          runbook_url: docs/runbooks/alerts.md#profileupgradeunfinished

  - name: pin-profile-processes
    rules:
      # With none live, it is ProfileProcessMissing.
      - alert: ProfileProcessSilent
        expr: max by (kind) (pin_processes_gone) > 0 and max by (kind) (pin_processes_live) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: One {{ $labels.kind }} process fell silent and was not replaced.
          runbook_url: docs/runbooks/alerts.md#profileprocesssilent

      - alert: ProfileProcessMissing
        expr: max by (kind) (pin_processes_live) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No {{ $labels.kind }} process is running.
          runbook_url: docs/runbooks/alerts.md#profileprocessmissing

      # `for` leaves an upgrade time to replace its processes.
      - alert: ProfileProcessOutdated
        expr: max by (kind) (pin_processes_outdated) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: A process of another release runs as {{ $labels.kind }}, and does no work.
          runbook_url: docs/runbooks/alerts.md#profileprocessoutdated

      - alert: ProfileServiceSilent
        expr: absent(pin_dependency_up)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No web or clock process reports, so most other alerts are blind.
          runbook_url: docs/runbooks/alerts.md#profileservicesilent

      - alert: ProfileDependencyDown
        expr: min by (dependency) (pin_dependency_up) == 0
        for: 2m
        labels:
          severity: '{{ if match "postgres|keys" $labels.dependency }}critical{{ else }}warning{{ end }}'
        annotations:
          summary: A process cannot use {{ $labels.dependency }}.
          runbook_url: docs/runbooks/alerts.md#profiledependencydown
