# Values are a minute apart.
rule_files: [../alerts.yml]
tests:
  - name: a consumer that reopens at once is quiet, and one that stays refused alerts with the cause
    interval: 1m
    input_series:
      - series: pin_identity_stopped{instance="a", cause="_FATAL"}
        values: 0 1 0x20
      - series: pin_identity_stopped{instance="a", cause="GROUP_AUTHORIZATION_FAILED"}
        values: 0x5 1x5 0x10
    alert_rule_test:
      - {eval_time: 3m, alertname: ProfileIdentityStopped, exp_alerts: []}
      - eval_time: 9m
        alertname: ProfileIdentityStopped
        exp_alerts:
          - exp_labels: {severity: critical, cause: GROUP_AUTHORIZATION_FAILED}
            exp_annotations:
              summary: Identity's topic cannot be read (GROUP_AUTHORIZATION_FAILED), so blocks are not applied.
              runbook_url: docs/runbooks/alerts.md#profileidentitystopped
      - {eval_time: 15m, alertname: ProfileIdentityStopped, exp_alerts: []}

  - name: expired events alert at once, and not as one more dead letter
    interval: 1m
    input_series:
      - series: pin_backlog{instance="web", of="identity_gaps"}
        values: 0x4 1x10
      - series: pin_backlog{instance="web", of="dead_letters"}
        values: 0x4 1x10
    alert_rule_test:
      - {eval_time: 4m, alertname: ProfileIdentityEventsLost, exp_alerts: []}
      - eval_time: 5m
        alertname: ProfileIdentityEventsLost
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Identity's events expired unread. Have identity publish its users again.
              runbook_url: docs/runbooks/alerts.md#profileidentityeventslost
      - {eval_time: 10m, alertname: ProfileDeadLetters, exp_alerts: []}

  - name: an event that passes on its retry is quiet, and a lasting refusal alerts with the cause
    interval: 1m
    input_series:
      - series: pin_events_refused{instance="web", cause="TOPIC_AUTHORIZATION_FAILED"}
        values: 0 3 0x4 7x10
    alert_rule_test:
      - {eval_time: 3m, alertname: ProfileEventsRefused, exp_alerts: []}
      - eval_time: 11m
        alertname: ProfileEventsRefused
        exp_alerts:
          - exp_labels: {severity: warning, cause: TOPIC_AUTHORIZATION_FAILED}
            exp_annotations:
              summary: Kafka refuses events (TOPIC_AUTHORIZATION_FAILED).
              runbook_url: docs/runbooks/alerts.md#profileeventsrefused
