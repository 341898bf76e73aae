# Values are a minute apart.
rule_files: [../alerts.yml]
tests:
  - name: a failed verification alerts at once, and not as one more failing job
    interval: 1m
    input_series:
      - series: pin_job_failed{instance="web", name="audit-verify"}
        values: 0x4 1x30
    alert_rule_test:
      - {eval_time: 4m, alertname: ProfileAuditTampered, exp_alerts: []}
      - eval_time: 5m
        alertname: ProfileAuditTampered
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The audit trail does not match the ledger.
              runbook_url: docs/runbooks/alerts.md#profileaudittampered
      - {eval_time: 30m, alertname: ProfileJobFailing, exp_alerts: []}

  - name: a catch-up alerts for an hour, though other processes report none
    interval: 1m
    input_series:
      - series: pin_caught_up_timestamp_seconds{instance="clock"}
        values: 0x9 590x70
      - series: pin_caught_up_timestamp_seconds{instance="web"}
        values: 0x80
    alert_rule_test:
      - {eval_time: 9m, alertname: ProfileCaughtUp, exp_alerts: []}
      - eval_time: 10m
        alertname: ProfileCaughtUp
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The database went back or failed over, and has caught up with the ledger.
              runbook_url: docs/runbooks/alerts.md#profilecaughtup
      - {eval_time: 71m, alertname: ProfileCaughtUp, exp_alerts: []}

  - name: a short catch-up is quiet, and one that lasts is not
    interval: 1m
    input_series:
      - series: pin_recovering{instance="web"}
        values: 1x2 0x6 1x10
    alert_rule_test:
      - {eval_time: 6m, alertname: ProfileRecovering, exp_alerts: []}
      - eval_time: 16m
        alertname: ProfileRecovering
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The database has not caught up with the ledger, so personal data is refused.
              runbook_url: docs/runbooks/alerts.md#profilerecovering

  - name: records wait for storage
    interval: 1m
    input_series:
      - series: pin_backlog_age_seconds{instance="web", of="unsealed_audit"}
        values: 2x4 60+60x9
    alert_rule_test:
      - {eval_time: 9m, alertname: ProfileLedgerBehind, exp_alerts: []}
      - eval_time: 11m
        alertname: ProfileLedgerBehind
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Audit records or erasures are not reaching the ledger.
              runbook_url: docs/runbooks/alerts.md#profileledgerbehind

  - name: an erasure waits while the audit trail flows
    interval: 1m
    input_series:
      - series: pin_backlog_age_seconds{instance="web", of="unsealed_audit"}
        values: 2x14
      - series: pin_backlog_age_seconds{instance="web", of="unentered_erasures"}
        values: 0+60x14
    alert_rule_test:
      - {eval_time: 5m, alertname: ProfileLedgerBehind, exp_alerts: []}
      - eval_time: 7m
        alertname: ProfileLedgerBehind
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Audit records or erasures are not reaching the ledger.
              runbook_url: docs/runbooks/alerts.md#profileledgerbehind
