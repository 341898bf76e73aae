"""The page knows the service's alerts and jobs by name, so neither may change without it."""

import re

from actors.registry import JOBS
from tests.support.programs import ROOT
from web.ops.findings import SEVERITIES

PAGE = ROOT / "web/static/ops"


def test_the_page_places_every_alert_and_names_no_other():
    named = re.findall(r"\bProfile[A-Z]\w+", (PAGE / "problems.js").read_text())

    assert set(named) == set(SEVERITIES)


def test_the_page_says_what_every_job_is_for():
    described = re.findall(r'([\w-]+)"?: \{\s+purpose', (PAGE / "jobs.js").read_text())

    assert set(described) == set(JOBS)
