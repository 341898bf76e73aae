# One process of each kind on this host. A second of a kind takes the port 10 higher: add it here.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: pin-profile
    static_configs:
      - targets: ["127.0.0.1:9400"]
        labels: {process: web}
      - targets: ["127.0.0.1:9401"]
        labels: {process: worker}
      - targets: ["127.0.0.1:9402"]
        labels: {process: relay}
      - targets: ["127.0.0.1:9403"]
        labels: {process: identity}
      - targets: ["127.0.0.1:9404"]
        labels: {process: clock}
