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
