"""The Dockerfile without a Docker engine: its build stage is run here, step by step."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from manage.local.service import ServiceProcess
from tests.support.clients import ADMIN, succeeded
from tests.support.deploy import PROCFILE, shell
from tests.support.factory import running
from tests.support.programs import ROOT
from tests.support.stack import clean_environment
from tests.support.waiting import eventually

PREFIX = "/opt/pin-profile"


def stages():
    """Each stage's `(instruction, arguments)` pairs."""
    text = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
    return [
        re.findall(r"^([A-Z]+) (.*)", part, re.MULTILINE)
        for part in re.split(r"(?m)^(?=FROM )", text)[1:]
    ]


def context():
    """The names that .dockerignore lets in."""
    rules = re.findall(r"^[^#\n].*", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    assert rules[0] == "*"
    return [rule.removeprefix("!") for rule in rules if rule.startswith("!")]


def copy(name, folder):
    assert name in context()
    if (ROOT / name).is_dir():
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copy(ROOT / name, folder)


def build(stage, folder, prefix):
    env = {name: value for name, value in clean_environment().items() if name != "PYTHONPATH"}
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])
    for instruction, arguments in stage:
        if instruction == "RUN":
            shell(arguments.replace(PREFIX, shlex.quote(str(prefix))), folder, env)
        elif instruction == "COPY":
            *names, _ = arguments.split()
            for name in context() if names == ["."] else names:
                copy(name, folder)
        else:  # ENV only turns off pip's cache, which this run is glad of
            assert instruction in ("FROM", "ENV", "WORKDIR")


def test_the_image_serves_the_web_as_a_numbered_user_who_is_not_root():
    final = dict(stages()[-1])

    assert int(final["USER"]) > 0
    assert f"--uid {final['USER']} " in final["RUN"]
    assert json.loads(final["CMD"]) == PROCFILE["web"].split()
    assert final["COPY"] == f"--from=build {PREFIX} {PREFIX}"
    assert f"PATH={PREFIX}/bin:" in final["ENV"]


def test_both_stages_and_the_buildpack_use_one_python():
    version = (ROOT / ".python-version").read_text().strip()

    assert {dict(stage)["FROM"].split()[0] for stage in stages()} == {f"python:{version}-slim"}


@pytest.mark.install
def test_the_build_stage_installs_the_pinned_versions_and_a_working_service(tmp_path, live_stack):
    source, prefix = tmp_path / "source", tmp_path / "prefix"
    source.mkdir()

    build(stages()[0], source, prefix)

    shutil.rmtree(source)
    stack = live_stack([])
    env = stack.environment({"PYTHONPATH": None})
    installed = shell("bin/pip list --format freeze", prefix, env).lower().replace("_", "-").split()
    pinned = (ROOT / "requirements.txt").read_text().split()
    unpinned = {each.partition("==")[0] for each in installed if each not in pinned}
    assert unpinned - {"pip", "setuptools"} == {"pin-profile"}

    web = ServiceProcess("web", ["web"], tmp_path, env)
    web.command = [prefix / "bin/pin-profile", "web"]
    with running(web):
        visitor = stack.anonymous()
        eventually(lambda: succeeded(visitor.get("/health/ready"))["checks"]["keys"] == "ok")
        assert [visitor.get(page).status_code for page in ("/docs", "/review")] == [200, 200]
        assert succeeded(stack.staff("ops").at(ADMIN).get("/ops/manual"))["nodes"]
