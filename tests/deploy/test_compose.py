"""docker-compose.yml without a Docker engine: its schema, its rules, and its commands run here."""

import json
import re
import subprocess
import sys
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from manage.local.family import PASSPORT
from manage.local.identity import AUDIENCE, ISSUER, Identity
from manage.local.service import PROCESSES, stop_together
from manage.local.specimens import APPLICANTS
from manage.local.system import LocalError
from manage.settings import read_settings
from tests.support.clients import ADMIN, Client, succeeded
from tests.support.compose import FILE, GLUE, SERVICES, ComposeS3, Containers, compose_kafka
from tests.support.deploy import PROCFILE, shell
from tests.support.factory import running
from tests.support.programs import ROOT
from tests.support.scans import follow

OURS = {name: service for name, service in SERVICES.items() if "build" in service}
ONE_SHOT = {"setup", "release", "demo"}
SETTINGS = SERVICES["web"]["environment"]
NOT_A_SECRET = "local-only-not-a-secret"


def fits_the_compose_schema(path):
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "vendor.compose-spec"]
    return subprocess.run([*command, path], timeout=120).returncode == 0


@pytest.mark.live
def test_the_file_fits_the_compose_schema_and_a_misspelt_one_does_not(tmp_path):
    misspelt = tmp_path / FILE.name
    misspelt.write_text(FILE.read_text().replace("start_period:", "start_periods:"))

    assert fits_the_compose_schema(FILE)
    assert not fits_the_compose_schema(misspelt)


def test_the_processes_are_those_of_the_procfile():
    commands = {name: " ".join(service["command"]) for name, service in OURS.items()}

    assert {name: commands[name] for name in commands.keys() - {"setup", "demo"}} == PROCFILE


def test_whatever_keeps_running_has_a_health_check_and_waits_for_the_set_up():
    assert {name for name in SERVICES if "healthcheck" not in SERVICES[name]} == ONE_SHOT
    for name in PROCESSES:
        assert {"setup", "release"} <= SERVICES[name]["depends_on"].keys()
    for service in SERVICES.values():
        for name, wait in service.get("depends_on", {}).items():
            awaited = "completed_successfully" if name in ONE_SHOT else "healthy"
            assert wait == {"condition": f"service_{awaited}"}
            assert name in SERVICES


def test_ports_are_published_on_loopback_only():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]

    assert sorted(ports) == ["127.0.0.1:8080:8080"]


def test_every_password_says_that_it_is_no_secret():
    settings = [pair for each in SERVICES.values() for pair in each.get("environment", {}).items()]
    secrets = {value for name, value in settings if re.search("PASSWORD|SECRET|TOKEN$", name)}
    secrets |= {urlsplit(value).password for name, value in settings if name.endswith("_URL")}
    secrets |= set(re.findall(r'"secretKey": "(.*?)"', (GLUE / "s3.json").read_text()))

    assert secrets - {None} == {NOT_A_SECRET}


def test_our_settings_reader_takes_the_environment_and_knows_every_name(tmp_path, monkeypatch):
    Identity.create(tmp_path)
    for name, value in (SETTINGS | {"PIN_JWKS": str(tmp_path / "jwks.json")}).items():
        monkeypatch.setenv(name, value)
    readers = "".join(path.read_text() for path in (ROOT / "manage").rglob("*.py"))

    settings = read_settings()

    assert [name for name in SETTINGS if f'"{name}"' not in readers] == []
    assert all(service["environment"] == SETTINGS for service in OURS.values())
    assert (settings.tokens.issuer, settings.tokens.audience) == (ISSUER, AUDIENCE)
    postgres = {name.lower(): value for name, value in SERVICES["postgres"]["environment"].items()}
    address = "postgresql://{postgres_user}:{postgres_password}@postgres:5432/{postgres_db}"
    assert settings.database_url == address.format(**postgres)


@pytest.fixture
def containers(tmp_path, factory, postgres, redis_server):
    """On empty servers. Kafka and SeaweedFS run with the file's own settings."""
    with ExitStack() as cleanup:
        s3 = cleanup.enter_context(running(ComposeS3(tmp_path / "s3")))
        kafka = cleanup.enter_context(running(compose_kafka(tmp_path / "kafka")))
        database = cleanup.enter_context(factory.database(migrated=False))
        places = {
            SETTINGS["DATABASE_URL"]: postgres.url(database),
            SETTINGS["REDIS_URL"]: redis_server.url,
            "kafka:9092": kafka.address,
            "http://s3:8333": s3.endpoint,
        }
        yield Containers(tmp_path, places)


@pytest.mark.kafka
def test_the_commands_take_a_user_from_nothing_to_a_snapshot(containers, tmp_path, request):
    containers.run("setup")
    keys = {name: (tmp_path / name).read_bytes() for name in ("keyring.json", "jwks.json")}
    containers.run("setup")
    assert {name: (tmp_path / name).read_bytes() for name in keys} == keys
    containers.run("release")
    processes = {name: containers.process(name) for name in PROCESSES}
    request.addfinalizer(lambda: stop_together(list(processes.values())))
    for process in processes.values():
        process.launch()
    for name, process in processes.items():
        process.wait_ready()
        containers.check_health(name)

    printed = containers.run("demo")

    curls = re.findall(r"^curl (?:.*\\\n)*.*", printed, re.MULTILINE)
    env = containers.environment("demo") | {"no_proxy": "*"}
    profile, snapshot = (json.loads(shell(curl, tmp_path, env)) for curl in curls)
    assert profile["id"] == snapshot["ownerUserId"]
    assert snapshot["documents"][0]["fields"].items() >= PASSPORT.items()

    token = containers.run("web", ["pin-profile", "token", "--role", "reviewer"]).strip()
    reviewer = Client(containers.url, token, f"{ADMIN}/verification-requests")
    queue = succeeded(reviewer.get(""))["items"]
    assert len(queue) == len(APPLICANTS)
    succeeded(reviewer.post(f"/{queue[0]['id']}/take"))
    documents = succeeded(reviewer.get(f"/{queue[0]['id']}/snapshot"))["documents"]
    scan = documents[0]["scans"][0]
    assert len(follow("GET", scan["url"]).content) == scan["size"]

    for name, process in processes.items():  # each check watches its own process
        process.stop()
        with pytest.raises(LocalError, match="refused"):
            containers.check_health(name)
