# Values are a minute apart.
rule_files: [../alerts.yml]
tests:
  - name: one slow web of two breaks the objective, despite its restart and a flood of 429s
    interval: 1m
    input_series:
      - series: pin_request_seconds_bucket{instance="a", area="self-service", le="0.3"}
        values: 0+100x20
      - series: pin_request_seconds_bucket{instance="a", area="self-service", le="1.0"}
        values: 0+100x20
      - series: pin_request_seconds_bucket{instance="a", area="self-service", le="+Inf"}
        values: 0+100x20
      - series: pin_request_seconds_bucket{instance="b", area="self-service", le="0.3"}
        values: 0+95x7 95+95x12
      - series: pin_request_seconds_bucket{instance="b", area="self-service", le="1.0"}
        values: 0+100x7 100+100x12
      - series: pin_request_seconds_bucket{instance="b", area="self-service", le="+Inf"}
        values: 0+100x7 100+100x12
      - series: pin_request_seconds_bucket{instance="a", area="self-service", status="429", le="0.3"}
        values: 0+9000x20
      - series: pin_request_seconds_bucket{instance="a", area="self-service", status="429", le="1.0"}
        values: 0+9000x20
      - series: pin_request_seconds_bucket{instance="a", area="self-service", status="429", le="+Inf"}
        values: 0+9000x20
    alert_rule_test:
      - {eval_time: 5m, alertname: ProfileSelfServiceSlow, exp_alerts: []}
      - eval_time: 15m
        alertname: ProfileSelfServiceSlow
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Self-service p99 is over 300 ms.
              runbook_url: docs/runbooks/alerts.md#profileselfserviceslow

  - name: one slow request in 200 is within the objective
    interval: 1m
    input_series:
      - series: pin_request_seconds_bucket{instance="a", area="self-service", le="0.3"}
        values: 0+199x20
      - series: pin_request_seconds_bucket{instance="a", area="self-service", le="1.0"}
        values: 0+200x20
      - series: pin_request_seconds_bucket{instance="a", area="self-service", le="+Inf"}
        values: 0+200x20
    alert_rule_test:
      - {eval_time: 20m, alertname: ProfileSelfServiceSlow, exp_alerts: []}

  - name: a single slow request on an idle system is quiet
    interval: 1m
    input_series:
      - series: pin_request_seconds_bucket{instance="a", area="self-service", le="0.3"}
        values: 0x30
      - series: pin_request_seconds_bucket{instance="a", area="self-service", le="1.0"}
        values: 0x4 1x25
      - series: pin_request_seconds_bucket{instance="a", area="self-service", le="+Inf"}
        values: 0x4 1x25
    alert_rule_test:
      - {eval_time: 8m, alertname: ProfileSelfServiceSlow, exp_alerts: []}
      - {eval_time: 16m, alertname: ProfileSelfServiceSlow, exp_alerts: []}
      - {eval_time: 30m, alertname: ProfileSelfServiceSlow, exp_alerts: []}

  - name: snapshots alert once 5% take over 200 ms
    interval: 1m
    input_series:
      - series: pin_request_seconds_bucket{instance="a", operation="getRequisiteSnapshot", le="0.2"}
        values: 0+100x20 2095+95x19
      - series: pin_request_seconds_bucket{instance="a", operation="getRequisiteSnapshot", le="1.0"}
        values: 0+100x40
      - series: pin_request_seconds_bucket{instance="a", operation="getRequisiteSnapshot", le="+Inf"}
        values: 0+100x40
    alert_rule_test:
      - {eval_time: 20m, alertname: ProfileSnapshotSlow, exp_alerts: []}
      - eval_time: 35m
        alertname: ProfileSnapshotSlow
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The CRM snapshot's p99 is over 200 ms.
              runbook_url: docs/runbooks/alerts.md#profilesnapshotslow

  - name: one late consumer of two alerts, and a moment's lag does not
    interval: 1m
    input_series:
      - series: pin_identity_lag_seconds{instance="a"}
        values: 0x20
      - series: pin_identity_lag_seconds{instance="b"}
        values: 0 0 90 0x6 70+60x10
    alert_rule_test:
      - {eval_time: 2m, alertname: ProfileIdentityLag, exp_alerts: []}
      - {eval_time: 9m, alertname: ProfileIdentityLag, exp_alerts: []}
      - eval_time: 13m
        alertname: ProfileIdentityLag
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Identity events are applied over a minute late.
              runbook_url: docs/runbooks/alerts.md#profileidentitylag

  - name: a failing operation alerts beside a busy one with a rare error
    interval: 1m
    input_series:
      - series: pin_request_seconds_count{instance="a", operation="getScanLink", status="503"}
        values: 0x10 1+1x19
      - series: pin_request_seconds_count{instance="b", operation="getScanLink", status="200"}
        values: 0x10 1+1x19
      - series: pin_request_seconds_count{instance="a", operation="listPersons", status="200"}
        values: 0+1000x30
      - series: pin_request_seconds_count{instance="a", operation="listPersons", status="500"}
        values: 0+1x30
    alert_rule_test:
      - {eval_time: 15m, alertname: ProfileServerErrors, exp_alerts: []}
      - eval_time: 25m
        alertname: ProfileServerErrors
        exp_alerts:
          - exp_labels: {severity: critical, operation: getScanLink}
            exp_annotations:
              summary: Over 5% of getScanLink requests end in a 5xx.
              runbook_url: docs/runbooks/alerts.md#profileservererrors
      - eval_time: 25m
        alertname: ProfileRequestsFailing
        exp_alerts:
          - exp_labels: {severity: warning, operation: listPersons}
            exp_annotations:
              summary: Some listPersons requests keep ending in a 5xx.
              runbook_url: docs/runbooks/alerts.md#profilerequestsfailing

  - name: one 5xx is quiet, and so are the console's own
    interval: 1m
    input_series:
      - series: pin_request_seconds_count{instance="a", operation="getPerson", status="500"}
        values: 0x4 1x25
      - series: pin_request_seconds_count{instance="a", operation="getPerson", status="200"}
        values: 0+100x30
      - series: pin_request_seconds_count{instance="a", operation="getOpsOverview", status="503"}
        values: 0+30x30
    alert_rule_test:
      - {eval_time: 8m, alertname: ProfileRequestsFailing, exp_alerts: []}
      - {eval_time: 16m, alertname: ProfileRequestsFailing, exp_alerts: []}
      - {eval_time: 16m, alertname: ProfileServerErrors, exp_alerts: []}

  - name: a share of errors that hovers around 5% is not missed
    interval: 1m
    input_series:
      - series: pin_request_seconds_count{instance="a", operation="getPerson", status="500"}
        values: 0+7x5 37+2x4 52+7x4 82+2x4
      - series: pin_request_seconds_count{instance="a", operation="getPerson", status="200"}
        values: 0+95x20
    alert_rule_test:
      - {eval_time: 19m, alertname: ProfileServerErrors, exp_alerts: []}
      - eval_time: 19m
        alertname: ProfileRequestsFailing
        exp_alerts:
          - exp_labels: {severity: warning, operation: getPerson}
            exp_annotations:
              summary: Some getPerson requests keep ending in a 5xx.
              runbook_url: docs/runbooks/alerts.md#profilerequestsfailing
