"""docker-compose.yml, with each container's settings and command moved onto this machine."""

import sys
from contextlib import suppress

import requests
import yaml

from manage.local.service import ServiceProcess
from manage.local.system import HOST, free_port
from tests.support.kafka import ApacheKafka
from tests.support.programs import ROOT, program
from tests.support.s3 import S3Server
from tests.support.scans import follow
from tests.support.stack import clean_environment
from tests.support.waiting import eventually

FILE = ROOT / "docker-compose.yml"
GLUE = ROOT / "deploy/compose"
SERVICES = yaml.safe_load(FILE.read_text())["services"]
HOME = "/var/lib/pin-profile"
METRICS_PORTS = range(9400, 9405)


def moved(text, places):
    for inside, here in places.items():
        text = text.replace(inside, str(here))
    return text


def compose_kafka(folder):
    """Apache Kafka with the file's settings, named as the image turns them into properties."""
    folder.mkdir()
    kafka = ApacheKafka(folder)
    places = {
        "//:9092": f"//{kafka.address}",
        "kafka:9092": kafka.address,
        "localhost:9093": f"{HOST}:{free_port()}",
        "/var/lib/kafka": folder,
    }
    lines = [
        f"{name.removeprefix('KAFKA_').lower().replace('_', '.')}={moved(value, places)}\n"
        for name, value in SERVICES["kafka"]["environment"].items()
    ]
    kafka.properties.write_text("".join(lines))
    return kafka


class ComposeS3(S3Server):
    """SeaweedFS with the file's flags and credentials, and no bucket."""

    def __init__(self, folder):
        folder.mkdir()
        super().__init__(program("weed"), folder)

    def _command(self):
        places = {"=/data": f"={self._folder}", "=/compose": f"={GLUE}", "0.0.0.0": HOST}
        own = [flag for flag in super()._command()[2:] if ".port" in flag or "Socket" in flag]
        return [self._weed, *(moved(word, places) for word in SERVICES["s3"]["command"]), *own]

    def _wait_until_writable(self):
        url = SERVICES["s3"]["healthcheck"]["test"][-1].replace(
            "http://127.0.0.1:8333", self.endpoint
        )

        def is_healthy():
            with suppress(requests.ConnectionError):
                return follow("GET", url).ok

        eventually(is_healthy, 120)


class Containers:
    """Our own containers as processes. `places` maps what is inside them to what is here."""

    def __init__(self, folder, places):
        port, first = free_port(), free_port(len(METRICS_PORTS))
        self.url = f"http://{HOST}:{port}"
        self._folder = folder
        self._places = places | {
            HOME: folder,
            "http://127.0.0.1:8080": self.url,
            "http://web:8080": self.url,
        }
        self._ports = {"8080": port} | {
            str(each): first + n for n, each in enumerate(METRICS_PORTS)
        }
        self._listening = {"PIN_HOST": HOST, "PORT": str(port), "PIN_METRICS_PORT": str(first)}

    def environment(self, name):
        own = SERVICES[name]["environment"]
        settings = {setting: moved(value, self._places) for setting, value in own.items()}
        return (
            clean_environment() | settings | self._listening | {"AWS_EC2_METADATA_DISABLED": "true"}
        )

    def process(self, name, words=None):
        first, *arguments = words or SERVICES[name]["command"]
        arguments = [self._argument(each) for each in arguments]
        process = ServiceProcess(name, arguments, self._folder / "logs", self.environment(name))
        if first == "python":
            process.command = [sys.executable, *arguments]
        else:
            assert first == "pin-profile"
        return process

    def run(self, name, words=None):
        """Run to a successful end, and return the output."""
        process = self.process(name, words)
        process.log = self._folder / "logs" / f"{name}.run.log"
        process.run()
        return process.output()

    def check_health(self, name):
        return self.run(name, SERVICES[name]["healthcheck"]["test"][1:])

    def _argument(self, word):
        if word.startswith("/compose/"):
            return str(GLUE / word.removeprefix("/compose/"))
        return str(self._ports.get(word) or moved(word, self._places))
