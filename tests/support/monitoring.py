"""Our alert rules and dashboard, a process's metrics, and a real Prometheus on loopback."""

import json

import requests
import yaml
from prometheus_client.parser import text_string_to_metric_families

from manage.local.process import Process
from manage.local.system import HOST, free_port
from tests.support.clients import Client, succeeded
from tests.support.commands import logged
from tests.support.programs import ROOT, program

CONFIGS = ROOT / "deploy" / "prometheus"
GROUPS = yaml.safe_load((CONFIGS / "alerts.yml").read_text())["groups"]
ALERTS = {rule["alert"]: rule for group in GROUPS for rule in group["rules"]}
DASHBOARD = json.loads((ROOT / "deploy" / "grafana" / "profile-overview.json").read_text())


def metrics_port(process):
    (record,) = logged(process, "metrics served")
    return record["port"]


def exposition(process):
    response = Client(f"http://{HOST}:{metrics_port(process)}").get("/metrics")
    assert response.status_code == 200
    return response.text


def families(process):
    """Our own metrics, without the client library's."""
    found = text_string_to_metric_families(exposition(process))
    return [family for family in found if family.name.startswith("pin_")]


def values(process, metric, **labels):
    """The values of the samples that have these labels."""
    samples = (sample for family in families(process) for sample in family.samples)
    return [s.value for s in samples if s.name == metric and labels.items() <= s.labels.items()]


class Prometheus(Process):
    """Runs the sample configuration, at a quicker pace and on the stack's ports."""

    def __init__(self, stack):
        address = f"{HOST}:{free_port()}"
        self._api = Client(f"http://{address}", base="/api/v1")
        config = stack.folder / "prometheus.yml"
        config.write_text(yaml.safe_dump(_config(stack)))
        command = [
            program("prometheus"),
            f"--config.file={config}",
            f"--storage.tsdb.path={stack.folder / 'prometheus'}",
            f"--web.listen-address={address}",
        ]
        super().__init__("prometheus", command, stack.folder / "prometheus.log")

    def is_ready(self):
        try:
            return self._api.at("").get("/-/ready").ok
        except requests.ConnectionError:
            return False

    def get(self, path, **params):
        return succeeded(self._api.get(path, params=params))["data"]

    def numbers(self, query):
        """The query's values now. NaN, which a panel shows as no data, is left out."""
        found = (series["value"][1] for series in self.get("/query", query=query)["result"])
        return [float(value) for value in found if value != "NaN"]


def _config(stack):
    config = yaml.safe_load((CONFIGS / "prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(CONFIGS / name) for name in config["rule_files"]]
    for group in config["scrape_configs"][0]["static_configs"]:
        kind = group["labels"]["process"]
        names = [name for name in stack.processes if name.partition("-")[0] == kind]
        group["targets"] = [f"{HOST}:{metrics_port(stack[name])}" for name in names]
    return config
