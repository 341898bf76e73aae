# Values are a minute apart.
rule_files: [../alerts.yml]
tests:
  - name: an event that ages alerts, through a restart of the only reporter
    interval: 1m
    input_series:
      - series: pin_backlog_age_seconds{instance="web", of="outbox"}
        values: 0x4 30+60x3 stale 330+60x9
    alert_rule_test:
      - {eval_time: 5m, alertname: ProfileOutboxStuck, exp_alerts: []}
      - eval_time: 12m
        alertname: ProfileOutboxStuck
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Events are not reaching Kafka.
              runbook_url: docs/runbooks/alerts.md#profileoutboxstuck

  - name: a busy outbox and a replay of old events are quiet
    interval: 1m
    input_series:
      - series: pin_backlog_age_seconds{instance="web", of="outbox"}
        values: 2x4 86400 86000 2x9
    alert_rule_test:
      - {eval_time: 6m, alertname: ProfileOutboxStuck, exp_alerts: []}
      - {eval_time: 10m, alertname: ProfileOutboxStuck, exp_alerts: []}

  - name: parked commands are quiet while they move, and alert when they age
    interval: 1m
    input_series:
      - series: pin_backlog_age_seconds{instance="web", of="parked"}
        values: 5x9 65+60x10
      - series: pin_backlog_age_seconds{instance="clock", of="parked"}
        values: 5x9 66+60x10
    alert_rule_test:
      - {eval_time: 9m, alertname: ProfileCommandsParked, exp_alerts: []}
      - eval_time: 16m
        alertname: ProfileCommandsParked
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Accepted commands are not reaching an outcome.
              runbook_url: docs/runbooks/alerts.md#profilecommandsparked

  - name: one failed parked command alerts for an hour, and a job's record does not
    interval: 1m
    input_series:
      - series: pin_set_aside_total{instance="clock", of="command"}
        values: 0x69 1x70
      - series: pin_set_aside_total{instance="clock", of="job"}
        values: 0+1x140
      - series: process_start_time_seconds{instance="clock"}
        values: 0x140
    alert_rule_test:
      - {eval_time: 69m, alertname: ProfileSetAside, exp_alerts: []}
      - eval_time: 71m
        alertname: ProfileSetAside
        exp_alerts:
          - exp_labels: {severity: warning, of: command}
            exp_annotations:
              summary: One account's record met an error that does not pass (command).
              runbook_url: docs/runbooks/alerts.md#profilesetaside
      - {eval_time: 135m, alertname: ProfileSetAside, exp_alerts: []}

  - name: a job that succeeds on its retry is quiet, and one that keeps failing alerts
    interval: 1m
    input_series:
      - series: pin_job_failed{instance="web", name="prune"}
        values: 1x5 0x20
      - series: pin_job_failed{instance="web", name="re-encrypt"}
        values: 1x25
      - series: pin_job_failed{instance="clock", name="re-encrypt"}
        values: 1x25
    alert_rule_test:
      - {eval_time: 5m, alertname: ProfileJobFailing, exp_alerts: []}
      - eval_time: 20m
        alertname: ProfileJobFailing
        exp_alerts:
          - exp_labels: {severity: warning, name: re-encrypt}
            exp_annotations:
              summary: The job re-encrypt keeps failing.
              runbook_url: docs/runbooks/alerts.md#profilejobfailing

  - name: a due job that nobody starts alerts
    interval: 1m
    input_series:
      - series: pin_job_overdue_seconds{instance="web", name="prune"}
        values: 0+60x30
      - series: pin_job_overdue_seconds{instance="web", name="re-encrypt"}
        values: 0+60x5 0x25
    alert_rule_test:
      - {eval_time: 10m, alertname: ProfileJobOverdue, exp_alerts: []}
      - eval_time: 23m
        alertname: ProfileJobOverdue
        exp_alerts:
          - exp_labels: {severity: warning, name: prune}
            exp_annotations:
              summary: The job prune is due and does not start.
              runbook_url: docs/runbooks/alerts.md#profilejoboverdue

  - name: an actor alerts, unless it is a job, failed only once, or its requests fail too
    interval: 1m
    input_series:
      - series: pin_actor_seconds_count{instance="clock", actor="keep_ledger", result="failed"}
        values: 0+1x20
      - series: pin_actor_seconds_count{instance="clock", actor="relay_outbox", result="ok"}
        values: 0+9x20
      - series: pin_actor_seconds_count{instance="clock", actor="drawScan", result="failed"}
        values: 0 1x19
      - series: pin_actor_seconds_count{instance="clock", actor="prune", result="failed"}
        values: 0+1x20
      - series: pin_job_failed{instance="web", name="prune"}
        values: 1x20
      - series: pin_actor_seconds_count{instance="clock", actor="createPerson", result="failed"}
        values: 0+1x20
      - series: pin_request_seconds_count{instance="a", operation="createPerson", status="500"}
        values: 0+1x20
    alert_rule_test:
      - {eval_time: 5m, alertname: ProfileActorFailing, exp_alerts: []}
      - eval_time: 12m
        alertname: ProfileActorFailing
        exp_alerts:
          - exp_labels: {severity: warning, actor: keep_ledger}
            exp_annotations:
              summary: The actor keep_ledger keeps failing.
              runbook_url: docs/runbooks/alerts.md#profileactorfailing

  - name: an upgrade alerts after a day, through a short outage, and ends when nothing is left
    interval: 1m
    input_series:
      - series: pin_upgrade_left{instance="web", of="clear_scans"}
        values: 9x600 stale _x9 3x850 0x30
      - series: pin_upgrade_left{instance="web", of="clear_decisions"}
        values: 5x9 0x590
    alert_rule_test:
      - {eval_time: 23h, alertname: ProfileUpgradeUnfinished, exp_alerts: []}
      - eval_time: 24h5m
        alertname: ProfileUpgradeUnfinished
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Data of release 0.1.0 is still not converted after a day.
              runbook_url: docs/runbooks/alerts.md#profileupgradeunfinished
      - {eval_time: 24h45m, alertname: ProfileUpgradeUnfinished, exp_alerts: []}
