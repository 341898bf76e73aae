"""A Prometheus that is asked for its alerts while things fail."""

from datetime import datetime
from typing import NamedTuple

import yaml

from tests.support.monitoring import Prometheus
from tests.support.waiting import eventually

TONES = {"critical": "bad", "warning": "warn"}
# The label that tells one of these from another. It is a finding's subject.
SUBJECTS = {"DependencyDown": "dependency", "ProcessMissing": "kind", "ProcessSilent": "kind"}
QUICK = {"scrape_interval": "1500ms"}
# A scrape cannot outlast its interval, and a hung PostgreSQL holds one up. So a second job has
# the usual time-out. It leaves out the counters, which rules add up.
PATIENT = {
    "job_name": "patient",
    "scrape_interval": "10s",
    "scrape_timeout": "10s",
    "metric_relabel_configs": [
        {"source_labels": ["__name__"], "regex": ".*_(total|bucket|count|sum)", "action": "drop"}
    ],
}


class Alert(NamedTuple):
    """`name` is without "Profile", and `tone` is the page's for its severity."""

    name: str
    subject: str | None
    tone: str


class Alerts(Prometheus):
    def __init__(self, stack):
        super().__init__(stack)
        self.command = [*self.command, "--web.enable-admin-api"]
        self._targets = len(stack.processes)
        file = stack.folder / "prometheus.yml"
        config = yaml.safe_load(file.read_text())
        (job,) = config["scrape_configs"]
        config["scrape_configs"] = [job | QUICK, job | PATIENT]
        file.write_text(yaml.safe_dump(config))

    def active(self):
        """Those pending or firing, as the page would list them."""
        return {_alert(each["labels"]) for each in self.get("/alerts")["alerts"]}

    def forget(self):
        """As if every rule's window had passed."""
        everything = {"match[]": '{__name__=~".+"}'}
        self._api.post("/admin/tsdb/delete_series", params=everything).raise_for_status()

    def await_rules(self):
        """After `forget`: every process has been scraped, and every rule has seen that."""
        eventually(lambda: len(self.numbers('up{job!="patient"} == 1')) == self._targets)
        (now,) = self.numbers("vector(time())")
        eventually(lambda: self._evaluated_at() > now)

    def _evaluated_at(self):
        groups = self.get("/rules")["groups"]
        return min(datetime.fromisoformat(each["lastEvaluation"]).timestamp() for each in groups)


def _alert(labels):
    name = labels["alertname"].removeprefix("Profile")
    return Alert(name, labels.get(SUBJECTS.get(name)), TONES[labels["severity"]])
