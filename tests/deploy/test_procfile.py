"""The Procfile under honcho, and what a Heroku-style platform does with it."""

import os
import re
import shutil
import signal
import socket
import sys
import sysconfig

import pytest

from manage.local.process import Process
from manage.local.service import PROCESSES, ServiceProcess
from tests.support.clients import Client, succeeded
from tests.support.deploy import PROCFILE, run_main_job, shell
from tests.support.factory import running
from tests.support.programs import ROOT
from tests.support.redis_tls import TlsRedis
from tests.support.scans import PNG, Slot, upload_scan
from tests.support.stack import clean_environment
from tests.support.waiting import eventually

pytestmark = pytest.mark.live

# `pin-profile`, with each "every address" that it binds narrowed to that family's loopback.
ON_LOOPBACK = """
import runpy, socket
bind, narrow = socket.socket.bind, {"0.0.0.0": "127.0.0.1", "127.0.0.1": "127.0.0.1", "::": "::1"}
socket.socket.bind = lambda self, address: bind(self, (narrow[address[0]], *address[1:]))
runpy.run_module("manage", run_name="__main__")
"""


class Honcho(Process):
    orphan_signal = signal.SIGTERM  # only honcho can stop its children

    def is_ready(self):
        return len(set(re.findall(r'(\w+)\.1 +\| .*"started"', self.output()))) == len(PROCESSES)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The environment after the buildpack's steps, with a `pin-profile` that its hook installed.

    The buildpack first installs requirements.txt. This run's own packages stand in for that.
    """
    folder = tmp_path_factory.mktemp("slug")
    source, python = folder / "source", folder / "python"
    leftovers = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "tests")
    shutil.copytree(ROOT, source, ignore=leftovers)
    env = {name: value for name, value in clean_environment().items() if name != "PYTHONPATH"}
    shell(f"'{sys.executable}' -m venv python", folder, env)
    (packages,) = python.glob("lib/python*/site-packages")
    (packages / "requirements.pth").write_text(sysconfig.get_path("purelib"))
    env["PATH"] = os.pathsep.join([str(python / "bin"), env["PATH"]])

    shell("bin/post_compile", source, env)

    shutil.rmtree(source)  # the platform builds in one folder and runs in another
    assert shutil.which("pin-profile", path=env["PATH"]) == str(python / "bin/pin-profile")
    return env


@pytest.fixture(scope="module")
def tls_redis(tmp_path_factory):
    with running(TlsRedis(tmp_path_factory.mktemp("redis"))) as server:
        yield server


def documented_honcho_commands():
    page = (ROOT / "docs/deployment.md").read_text()
    return re.findall(r"^honcho .*", page, re.MULTILINE)


def checks(stack):
    return stack.anonymous().get("/health/ready").json()["checks"]


def test_the_procfile_has_the_release_phase_and_every_process():
    assert {"release": "pin-profile migrate"} | {
        name: f"pin-profile {name}" for name in PROCESSES
    } == PROCFILE


def test_honcho_runs_the_main_job_as_documented(built, live_stack, monkeypatch):
    stack = live_stack([], migrated=False)
    shutil.copy(ROOT / "Procfile", stack.folder)
    settings = "".join(f"{name}='{value}'\n" for name, value in stack.env.items())
    (stack.folder / ".env").write_text(settings)
    monkeypatch.chdir(stack.folder)
    migrate, start = (f"python -m {line}" for line in documented_honcho_commands())

    shell(migrate, stack.folder, built)
    with running(Honcho("honcho", start.split(), stack.folder / "honcho.log", built)) as honcho:
        investor = run_main_job(stack)
        # The worker makes this link, and honcho has given the worker another PORT.
        slot = Slot(investor)
        assert slot.download(upload_scan(*slot.address)).content == PNG

    assert set(re.findall(r'(\w+)\.1 +\| .*"stopped"', honcho.output())) == set(PROCESSES)


def test_the_release_phase_needs_only_the_database_and_may_be_repeated(built, live_stack):
    stack = live_stack([], migrated=False)
    env = built | {"DATABASE_URL": stack.env["DATABASE_URL"].replace("postgresql:", "postgres:")}

    assert "Applied 0001" in shell(PROCFILE["release"], stack.folder, env)
    assert "up to date" in shell(PROCFILE["release"], stack.folder, env)


@pytest.mark.parametrize("is_checked", [True, False], ids=["our authority", "no check"])
def test_the_urls_of_a_platform_work(live_stack, tls_redis, is_checked):
    stack = live_stack([])
    unchecked = {"REDIS_URL": tls_redis.url_with(), "PIN_REDIS_CHECK_CERTIFICATE": "false"}
    stack.env |= {"REDIS_URL": tls_redis.url} if is_checked else unchecked
    stack.env["DATABASE_URL"] = stack.env["DATABASE_URL"].replace("postgresql:", "postgres:")
    # With no clock, a command completes only through Redis: the blocking client carries it to the
    # worker, and the async client brings the reply.
    stack.start("web", "worker", "relay", "identity")
    eventually(lambda: checks(stack)["redis"] == "ok")

    investor = run_main_job(stack)

    with tls_redis.connect() as client:
        eventually(lambda: succeeded(investor.get("/me")) and client.keys(f"*{investor.id}*"))
    assert "unavailable" not in stack["worker"].output()


def test_a_redis_with_an_unknown_certificate_is_not_trusted(live_stack, tls_redis):
    stack = live_stack(["web", "worker"], env={"REDIS_URL": tls_redis.url_with()})

    for name in "web", "worker":
        eventually(lambda name=name: "Redis's certificate is not trusted" in stack[name].output())
    assert checks(stack)["redis"] == "unavailable"


def test_given_only_a_port_web_is_reached_by_ipv4_and_by_ipv6(live_stack):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    stack = live_stack([], env={"PIN_HOST": None})
    web = stack.processes["web"] = ServiceProcess("web", ["web"], stack.folder / "logs", {})
    web.command = [sys.executable, "-P", "-c", ON_LOOPBACK, "web"]

    stack.start("web")

    for host in "127.0.0.1", "[::1]":
        succeeded(Client(f"http://{host}:{stack.env['PORT']}").get("/health/live"))
