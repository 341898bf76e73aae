"""What the deployment tests share: the Procfile, a shell, and the main job as a check."""

import subprocess

from honcho.environ import parse_procfile

from tests.support.clients import succeeded
from tests.support.programs import ROOT
from tests.support.waiting import eventually

PROCFILE = parse_procfile((ROOT / "Procfile").read_text()).processes


def shell(command, cwd, env):
    """Run a command line that must succeed, and return its output."""
    result = subprocess.run(
        command, shell=True, cwd=cwd, env=env, capture_output=True, text=True, timeout=900
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def run_main_job(stack):
    """From identity's event to CRM's snapshot, and to the person's events on Kafka."""
    investor = stack.new_investor()
    passport = investor.add_passport(number="123456")
    template = investor.add_template(None, [passport["id"]])

    snapshot = succeeded(stack.crm().snapshot(investor.id, template["id"]))

    assert [each["fields"]["number"] for each in snapshot["documents"]] == ["123456"]
    person_id = snapshot["person"]["id"]
    eventually(lambda: [each.payload["Version"] for each in stack.read(key=person_id)] == [1, 2, 3])
    return investor
