# Values are a minute apart.
rule_files: [../alerts.yml]
tests:
  - name: one write to a full disk alerts with its place and cause, for ten minutes
    interval: 1m
    input_series:
      - series: pin_file_writes_refused_total{instance="web", place="spool", cause="full"}
        values: 0x4 1x30
      - series: pin_file_writes_refused_total{instance="web", place="storage", cause="full"}
        values: 0x35
    alert_rule_test:
      - {eval_time: 4m, alertname: ProfileFilesNotWritten, exp_alerts: []}
      - eval_time: 5m
        alertname: ProfileFilesNotWritten
        exp_alerts:
          - exp_labels: {severity: critical, place: spool, cause: full}
            exp_annotations:
              summary: The spool refuses writes (full).
              runbook_url: docs/runbooks/alerts.md#profilefilesnotwritten
      - {eval_time: 16m, alertname: ProfileFilesNotWritten, exp_alerts: []}

  - name: a bucket's passing error is quiet, and a lasting one is not
    interval: 1m
    input_series:
      - series: pin_file_writes_refused_total{instance="clock", place="storage", cause="other"}
        values: 0x4 1x15 1+10x10
    alert_rule_test:
      - {eval_time: 6m, alertname: ProfileFilesNotWritten, exp_alerts: []}
      - eval_time: 23m
        alertname: ProfileFilesNotWritten
        exp_alerts:
          - exp_labels: {severity: critical, place: storage, cause: other}
            exp_annotations:
              summary: The storage refuses writes (other).
              runbook_url: docs/runbooks/alerts.md#profilefilesnotwritten

  - name: a scan that takes its two minutes is quiet, and one that waits on is not
    interval: 1m
    input_series:
      - series: pin_backlog_age_seconds{instance="web", of="scans_drawing"}
        values: 120x9 200+60x10
    alert_rule_test:
      - {eval_time: 9m, alertname: ProfileScansWaiting, exp_alerts: []}
      - eval_time: 16m
        alertname: ProfileScansWaiting
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Scans wait for over three minutes to be drawn.
              runbook_url: docs/runbooks/alerts.md#profilescanswaiting
      - {eval_time: 16m, alertname: ProfileCommandsParked, exp_alerts: []}

  - name: the fourth costly file alerts for a while, and damaged ones never
    interval: 1m
    input_series:
      - series: pin_scans_refused_total{instance="worker", flaw="TooCostly"}
        values: 0x19 3x30
      - series: pin_scans_refused_total{instance="clock", flaw="TooCostly"}
        values: 0x24 1x25
      - series: pin_scans_refused_total{instance="worker", flaw="Damaged"}
        values: 0+5x50
    alert_rule_test:
      - {eval_time: 24m, alertname: ProfileScansTooCostly, exp_alerts: []}
      - eval_time: 25m
        alertname: ProfileScansTooCostly
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Scans are refused because their decoders run out of memory or time.
              runbook_url: docs/runbooks/alerts.md#profilescanstoocostly
      - {eval_time: 41m, alertname: ProfileScansTooCostly, exp_alerts: []}
