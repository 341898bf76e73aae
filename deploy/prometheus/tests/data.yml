# Values are a minute apart.
rule_files: [../alerts.yml]
tests:
  - name: one decryption error on one of two old workers alerts, and then passes
    interval: 1m
    input_series:
      - series: pin_crypto_errors_total{instance="a", kind="decrypt"}
        values: 0x19 1x30
      - series: pin_crypto_errors_total{instance="b", kind="decrypt"}
        values: 0x50
      - series: process_start_time_seconds{instance="a"}
        values: 0x50
      - series: process_start_time_seconds{instance="b"}
        values: 0x50
    alert_rule_test:
      - {eval_time: 19m, alertname: ProfileCryptoErrors, exp_alerts: []}
      - eval_time: 21m
        alertname: ProfileCryptoErrors
        exp_alerts:
          - exp_labels: {severity: critical, kind: decrypt}
            exp_annotations:
              summary: A process fails to load keys, to decrypt or to vouch (decrypt).
              runbook_url: docs/runbooks/alerts.md#profilecryptoerrors
      - {eval_time: 40m, alertname: ProfileCryptoErrors, exp_alerts: []}

  - name: an error before the first scrape alerts, also when a restart repeats the count
    interval: 1m
    input_series:
      - series: pin_crypto_errors_total{instance="a", kind="keys"}
        values: 1x40
      - series: process_start_time_seconds{instance="a"}
        values: 0x29 1790x10
    alert_rule_test:
      - eval_time: 1m
        alertname: ProfileCryptoErrors
        exp_alerts:
          - exp_labels: {severity: critical, kind: keys}
            exp_annotations:
              summary: A process fails to load keys, to decrypt or to vouch (keys).
              runbook_url: docs/runbooks/alerts.md#profilecryptoerrors
      - {eval_time: 25m, alertname: ProfileCryptoErrors, exp_alerts: []}
      - eval_time: 31m
        alertname: ProfileCryptoErrors
        exp_alerts:
          - exp_labels: {severity: critical, kind: keys}
            exp_annotations:
              summary: A process fails to load keys, to decrypt or to vouch (keys).
              runbook_url: docs/runbooks/alerts.md#profilecryptoerrors

  - name: an old error is not news after a gap in scrapes or a clean restart
    interval: 1m
    input_series:
      - series: pin_crypto_errors_total{instance="a", kind="decrypt"}
        values: 3x19 stale _x19 3x4 0x10
      - series: process_start_time_seconds{instance="a"}
        values: 0x19 stale _x19 0x4 2690x10
    alert_rule_test:
      - {eval_time: 41m, alertname: ProfileCryptoErrors, exp_alerts: []}
      - {eval_time: 47m, alertname: ProfileCryptoErrors, exp_alerts: []}

  - name: a dead letter alerts once for two reporters, and through the restart of both
    interval: 1m
    input_series:
      - series: pin_backlog{instance="web", of="dead_letters"}
        values: 0x4 1x4 stale 1x3 0x9
      - series: pin_backlog{instance="clock", of="dead_letters"}
        values: 0x4 1x4 stale 1x3 0x9
    alert_rule_test:
      - {eval_time: 4m, alertname: ProfileDeadLetters, exp_alerts: []}
      - eval_time: 6m
        alertname: ProfileDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Identity events could not be applied.
              runbook_url: docs/runbooks/alerts.md#profiledeadletters
      - eval_time: 10m
        alertname: ProfileDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Identity events could not be applied.
              runbook_url: docs/runbooks/alerts.md#profiledeadletters
      - {eval_time: 19m, alertname: ProfileDeadLetters, exp_alerts: []}

  - name: a long review queue is quiet until a request is overdue
    interval: 1m
    input_series:
      - series: pin_backlog{instance="web", of="kyc_submitted"}
        values: 500x20
      - series: pin_backlog{instance="web", of="kyc_overdue"}
        values: 0x9 1x10
      - series: pin_backlog{instance="clock", of="kyc_overdue"}
        values: 0x9 1x10
    alert_rule_test:
      - {eval_time: 9m, alertname: ProfileReviewOverdue, exp_alerts: []}
      - eval_time: 11m
        alertname: ProfileReviewOverdue
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Verification requests have waited for a reviewer for over 48 hours.
              runbook_url: docs/runbooks/alerts.md#profilereviewoverdue

  - name: refusals add up over two webs, one of which restarts
    interval: 1m
    input_series:
      - series: pin_problems_total{instance="a", code="PROFILE_MANAGED_EXTERNALLY"}
        values: 0x20 2+2x9
      - series: pin_problems_total{instance="b", code="PROFILE_MANAGED_EXTERNALLY"}
        values: 0x20 2+2x3 0+2x5
    alert_rule_test:
      - {eval_time: 20m, alertname: ProfileManagedExternallySpike, exp_alerts: []}
      - {eval_time: 23m, alertname: ProfileManagedExternallySpike, exp_alerts: []}
      - eval_time: 30m
        alertname: ProfileManagedExternallySpike
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Unusually many edits are refused with PROFILE_MANAGED_EXTERNALLY.
              runbook_url: docs/runbooks/alerts.md#profilemanagedexternallyspike

  - name: the usual rate of refusals is no spike, and five times that is
    interval: 1m
    input_series:
      - series: pin_problems_total{instance="a", code="PROFILE_MANAGED_EXTERNALLY"}
        values: 0+4x1450 5820+20x10
    alert_rule_test:
      - {eval_time: 1450m, alertname: ProfileManagedExternallySpike, exp_alerts: []}
      - eval_time: 1460m
        alertname: ProfileManagedExternallySpike
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Unusually many edits are refused with PROFILE_MANAGED_EXTERNALLY.
              runbook_url: docs/runbooks/alerts.md#profilemanagedexternallyspike
