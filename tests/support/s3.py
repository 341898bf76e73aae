"""A real S3 server that checks signatures: SeaweedFS, on loopback."""

import json
import os
import signal
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from infra.storage import StorageSettings
from manage.local.system import free_port
from tests.support.programs import program
from tests.support.waiting import require_live

BUCKET = "scans"
REGION = "us-east-1"
ACCESS_KEY = "test-access-key"
SECRET_KEY = "test-secret-key"
READER = {"PIN_S3_ACCESS_KEY": "test-reader-key", "PIN_S3_SECRET_KEY": SECRET_KEY}
START_SECONDS = 90
PORT_FLAGS = [
    f"-{server}.{port}"
    for server in ("s3", "master", "volume", "filer")
    for port in ("port", "port.grpc")
]


@contextmanager
def s3_server():
    """A running server with an empty bucket. Without `weed`, skip the test, or in CI fail it."""
    require_live("an S3 server")
    weed = program("weed")
    with tempfile.TemporaryDirectory(prefix="weed") as folder, pytest.MonkeyPatch.context() as env:
        env.setenv("AWS_EC2_METADATA_DISABLED", "true")
        server = S3Server(weed, Path(folder))
        try:
            server.start()
            yield server
        finally:
            server.stop()


class S3Server:
    def __init__(self, weed, folder):
        self._weed = weed
        self._folder = folder
        self._ports = {flag: free_port() for flag in PORT_FLAGS}
        self._process = None
        self.endpoint = f"http://127.0.0.1:{self._ports['-s3.port']}"
        self.settings = StorageSettings(
            url=f"s3://{BUCKET}/profile",
            endpoint=self.endpoint,
            region=REGION,
            access_key=ACCESS_KEY,
            secret_key=SECRET_KEY,
        )
        self.env = {
            "PIN_STORAGE_URL": self.settings.url,
            "PIN_S3_ENDPOINT": self.endpoint,
            "PIN_S3_REGION": REGION,
            "PIN_S3_ACCESS_KEY": ACCESS_KEY,
            "PIN_S3_SECRET_KEY": SECRET_KEY,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def start(self):
        """Also after `stop`: the address and the objects stay the same."""
        identity = {
            "name": "profile",
            "credentials": [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}],
            "actions": ["Admin", "Read", "Write", "List"],
        }
        reader = {
            "name": "reader",
            "credentials": [{"accessKey": READER["PIN_S3_ACCESS_KEY"], "secretKey": SECRET_KEY}],
            "actions": ["Read", "List"],
        }
        (self._folder / "s3.json").write_text(json.dumps({"identities": [identity, reader]}))
        with (self._folder / "log").open("ab") as log:
            self._process = subprocess.Popen(
                self._command(), cwd=self._folder, stdout=log, stderr=log, env={}
            )
        self._wait_until_writable()

    def stop(self):
        if self._process is not None:
            self._process.kill()
            self._process.wait()
        # No flag moves these sockets, and a killed server leaves them behind.
        for port in self._ports.values():
            for leftover in Path("/tmp").glob(f"seaweedfs-*-grpc-{port}.sock"):
                leftover.unlink()

    @contextmanager
    def stopped(self):
        """Connections are refused."""
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def paused(self):
        """Connections are accepted and never answered."""
        self._process.send_signal(signal.SIGSTOP)
        os.waitpid(self._process.pid, os.WUNTRACED)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    def object_names(self):
        with self._client() as client:
            pages = client.get_paginator("list_objects_v2").paginate(Bucket=BUCKET)
            return [each["Key"] for page in pages for each in page.get("Contents", [])]

    def get(self, name):
        with self._client() as client:
            return client.get_object(Bucket=BUCKET, Key=name)["Body"].read()

    def put(self, name, content):
        with self._client() as client:
            client.put_object(Bucket=BUCKET, Key=name, Body=content)

    def _command(self):
        return [
            self._weed,
            "server",
            f"-dir={self._folder}",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-master.telemetry=false",
            "-master.peers=none",
            "-master.volumeSizeLimitMB=256",
            "-volume.max=32",
            "-volume.minFreeSpace=100MiB",
            "-filer",
            f"-filer.localSocket={self._folder / 'filer.sock'}",
            "-s3",
            f"-s3.config={self._folder / 's3.json'}",
            f"-s3.localSocket={self._folder / 's3.sock'}",
            "-s3.port.iceberg=0",
            *(f"{flag}={port}" for flag, port in self._ports.items()),
        ]

    def _client(self):
        config = Config(connect_timeout=1, read_timeout=30, retries={"total_max_attempts": 1})
        session = boto3.Session(ACCESS_KEY, SECRET_KEY, region_name=REGION)
        return closing(session.client("s3", endpoint_url=self.endpoint, config=config))

    def _wait_until_writable(self):
        deadline = time.monotonic() + START_SECONDS
        with self._client() as client:
            while time.monotonic() < deadline and self._process.poll() is None:
                with suppress(BotoCoreError, ClientError):
                    client.create_bucket(Bucket=BUCKET)
                with suppress(BotoCoreError, ClientError):
                    # A young server may take one write and then stall the next for 15 s.
                    for _ in range(3):
                        client.put_object(Bucket=BUCKET, Key="probe", Body=b"probe")
                    client.delete_object(Bucket=BUCKET, Key="probe")
                    return
                time.sleep(0.2)
        pytest.fail(f"SeaweedFS did not start:\n{(self._folder / 'log').read_text()[-3000:]}")
