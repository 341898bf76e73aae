"""The alert rules under promtool, and their runbook."""

import re
import subprocess

import click
import pytest
import yaml

from contracts import errors
from manage.cli import main
from tests.support.monitoring import ALERTS, CONFIGS
from tests.support.programs import ROOT, program
from web.ops.findings import SEVERITIES, VITAL

CASE_FILES = sorted((CONFIGS / "tests").glob("*.yml"))
RUNBOOK = "docs/runbooks/alerts.md"
TEXT = (ROOT / RUNBOOK).read_text()


def promtool(*arguments):
    command = [program("promtool"), *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.live
def test_the_sample_configuration_and_its_rules_are_valid():
    promtool("check", "config", CONFIGS / "prometheus.yml")


@pytest.mark.live
@pytest.mark.parametrize("cases", CASE_FILES, ids=lambda path: path.stem)
def test_alerts_fire_and_stay_quiet_as_their_cases_say(cases):
    promtool("test", "rules", cases)


def test_every_alert_has_a_firing_and_a_quiet_case():
    shown = {
        (check["alertname"], "firing" if check["exp_alerts"] else "quiet")
        for path in CASE_FILES
        for case in yaml.safe_load(path.read_text())["tests"]
        for check in case["alert_rule_test"]
    }
    assert shown == {(name, state) for name in ALERTS for state in ("firing", "quiet")}


def test_every_alert_links_to_its_own_section_and_no_section_is_left_over():
    links = {name: rule["annotations"]["runbook_url"] for name, rule in ALERTS.items()}
    headings = re.findall(r"^## (.+)", TEXT, re.MULTILINE)
    assert links == {heading: f"{RUNBOOK}#{heading.lower()}" for heading in headings}


def test_the_console_has_the_same_problems_with_the_same_severities():
    severities = {name: rule["labels"]["severity"] for name, rule in ALERTS.items()}
    is_vital = f'match "{"|".join(VITAL)}" $labels.dependency'
    otherwise = SEVERITIES["ProfileDependencyDown"]
    by_dependency = "{{ if " + is_vital + " }}critical{{ else }}" + otherwise + "{{ end }}"

    assert severities == SEVERITIES | {"ProfileDependencyDown": by_dependency}


def test_the_runbook_names_only_commands_that_exist():
    named = re.findall(r"pin-profile ([a-z-]+(?: [a-z-]+)?)", TEXT)
    assert "dlq replay" in named
    for words in named:
        command = main
        for word in words.split():
            command = command.get_command(click.Context(command), word)
            assert command, words


def test_the_runbook_and_the_rules_name_only_error_codes_that_exist():
    named = set(re.findall(r"PROFILE_[A-Z_]+", TEXT + str(ALERTS)))
    assert "PROFILE_MANAGED_EXTERNALLY" in named
    assert named <= {getattr(each, "code", None) for each in vars(errors).values()}
