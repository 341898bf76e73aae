# Values are a minute apart.
rule_files: [../alerts.yml]
tests:
  - name: one worker of two falls silent
    interval: 1m
    input_series:
      - series: pin_processes_live{instance="web", kind="worker"}
        values: 2x19 1x10
      - series: pin_processes_gone{instance="web", kind="worker"}
        values: 0x19 1x10
      - series: pin_processes_live{instance="clock", kind="worker"}
        values: 2x19 1x10
      - series: pin_processes_gone{instance="clock", kind="worker"}
        values: 0x19 1x10
    alert_rule_test:
      - {eval_time: 19m, alertname: ProfileProcessSilent, exp_alerts: []}
      - eval_time: 23m
        alertname: ProfileProcessSilent
        exp_alerts:
          - exp_labels: {severity: warning, kind: worker}
            exp_annotations:
              summary: One worker process fell silent and was not replaced.
              runbook_url: docs/runbooks/alerts.md#profileprocesssilent
      - {eval_time: 23m, alertname: ProfileProcessMissing, exp_alerts: []}

  - name: a killed worker that is replaced is quiet
    interval: 1m
    input_series:
      - series: pin_processes_live{instance="web", kind="worker"}
        values: 1x19 0 1x10
      - series: pin_processes_gone{instance="web", kind="worker"}
        values: 0x19 1 0x10
    alert_rule_test:
      - {eval_time: 20m, alertname: ProfileProcessMissing, exp_alerts: []}
      - {eval_time: 25m, alertname: ProfileProcessSilent, exp_alerts: []}
      - {eval_time: 25m, alertname: ProfileProcessMissing, exp_alerts: []}

  - name: scaling down is quiet until none of a kind is left
    interval: 1m
    input_series:
      - series: pin_processes_live{instance="web", kind="relay"}
        values: 2x19 1x4 0x9
      - series: pin_processes_gone{instance="web", kind="relay"}
        values: 0x35
    alert_rule_test:
      - {eval_time: 24m, alertname: ProfileProcessSilent, exp_alerts: []}
      - {eval_time: 24m, alertname: ProfileProcessMissing, exp_alerts: []}
      - eval_time: 28m
        alertname: ProfileProcessMissing
        exp_alerts:
          - exp_labels: {severity: critical, kind: relay}
            exp_annotations:
              summary: No relay process is running.
              runbook_url: docs/runbooks/alerts.md#profileprocessmissing

  - name: one reporter is enough and a restart is quiet, but silence from all alerts
    interval: 1m
    input_series:
      - series: pin_dependency_up{instance="web", dependency="keys"}
        values: 1x2 stale
      - series: pin_dependency_up{instance="clock", dependency="keys"}
        values: 1x7 stale 1x3 stale
    alert_rule_test:
      - {eval_time: 7m, alertname: ProfileServiceSilent, exp_alerts: []}
      - {eval_time: 8m, alertname: ProfileServiceSilent, exp_alerts: []}
      - eval_time: 16m
        alertname: ProfileServiceSilent
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No web or clock process reports, so most other alerts are blind.
              runbook_url: docs/runbooks/alerts.md#profileservicesilent

  - name: a dependency that one process cannot use alerts, by how much depends on it
    interval: 1m
    input_series:
      - series: pin_dependency_up{instance="web", dependency="postgres"}
        values: 1 0 1x3 0x9
      - series: pin_dependency_up{instance="clock", dependency="postgres"}
        values: 1x15
      - series: pin_dependency_up{instance="web", dependency="redis"}
        values: 1x5 0x9
      - series: pin_dependency_up{instance="web", dependency="keys"}
        values: 1x15
    alert_rule_test:
      - {eval_time: 1m, alertname: ProfileDependencyDown, exp_alerts: []}
      - {eval_time: 5m, alertname: ProfileDependencyDown, exp_alerts: []}
      - eval_time: 9m
        alertname: ProfileDependencyDown
        exp_alerts:
          - exp_labels: {severity: critical, dependency: postgres}
            exp_annotations:
              summary: A process cannot use postgres.
              runbook_url: docs/runbooks/alerts.md#profiledependencydown
          - exp_labels: {severity: warning, dependency: redis}
            exp_annotations:
              summary: A process cannot use redis.
              runbook_url: docs/runbooks/alerts.md#profiledependencydown

  - name: the last of a kind is missing, and not silent as well
    interval: 1m
    input_series:
      - series: pin_processes_live{instance="web", kind="relay"}
        values: 1x4 0x9
      - series: pin_processes_gone{instance="web", kind="relay"}
        values: 0x4 1x9
    alert_rule_test:
      - {eval_time: 9m, alertname: ProfileProcessSilent, exp_alerts: []}
      - eval_time: 9m
        alertname: ProfileProcessMissing
        exp_alerts:
          - exp_labels: {severity: critical, kind: relay}
            exp_annotations:
              summary: No relay process is running.
              runbook_url: docs/runbooks/alerts.md#profileprocessmissing

  - name: an upgrade is quiet unless it leaves an old process running
    interval: 1m
    input_series:
      - series: pin_processes_outdated{instance="web", kind="worker"}
        values: 1x4 0x9
      - series: pin_processes_outdated{instance="web", kind="identity"}
        values: 1x14
    alert_rule_test:
      - {eval_time: 4m, alertname: ProfileProcessOutdated, exp_alerts: []}
      - eval_time: 12m
        alertname: ProfileProcessOutdated
        exp_alerts:
          - exp_labels: {severity: critical, kind: identity}
            exp_annotations:
              summary: A process of another release runs as identity, and does no work.
              runbook_url: docs/runbooks/alerts.md#profileprocessoutdated
