"""Vault on loopback: the real development server, and a stand-in written from its API docs."""

import json
import os
import re
import secrets
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import requests

from manage.local.process import Process
from manage.local.system import HOST, free_port
from tests.support.factory import running
from tests.support.programs import ROOT, program
from tests.support.waiting import require_live

SECRET = "/v1/secret/data/pin-profile/keyring"
ROLE = "pin-profile"
RUNBOOK = (ROOT / "docs/runbooks/key-rotation.md").read_text()
POLICIES = re.findall(r"```hcl\n(.*?)```", RUNBOOK, re.DOTALL)

DENIED = 403, {"errors": ["permission denied"]}
BEHIND = 412, {"errors": ["required index state not present"]}
CONFLICT = 400, {"errors": ["check-and-set parameter did not match the current version"]}


class Vault:
    """What both kinds offer. `token` may do anything."""

    url: str
    token: str

    @property
    def address(self):
        return self.url + SECRET

    @property
    def settings(self):
        return {"PIN_KEYS": self.address, "VAULT_TOKEN": self.token}

    def call(self, method, path, body=None, token=None):
        with requests.Session() as session:
            session.trust_env = False
            headers = {"X-Vault-Token": token or self.token}
            return session.request(method, self.url + path, json=body, headers=headers, timeout=30)


class RealVault(Process, Vault):
    def __init__(self, folder):
        listen, self.token = f"{HOST}:{free_port()}", secrets.token_hex(16)
        self.url = f"http://{listen}"
        env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "VAULT_DEV_ROOT_TOKEN_ID": self.token,
            "VAULT_DEV_LISTEN_ADDRESS": listen,
        }
        command = [program("vault"), "server", "-dev", "-dev-no-store-token"]
        super().__init__("vault", command, folder / "vault.log", env)

    def is_ready(self):
        with suppress(requests.ConnectionError):
            return "Unseal Key" in self.output() and self.call("GET", "/v1/secret/config").ok
        return False

    def forget(self):
        self.call("DELETE", SECRET.replace("/data/", "/metadata/")).raise_for_status()

    def new_token(self, seconds=3600, policy=None):
        """With nothing but the HCL `policy`, which by default is the runbook's for the service."""
        name = secrets.token_hex(4)
        policy = policy or POLICIES[0]
        self.call("PUT", f"/v1/sys/policies/acl/{name}", {"policy": policy}).raise_for_status()
        wanted = {"policies": [name], "period": f"{seconds}s", "no_default_policy": True}
        return self.call("POST", "/v1/auth/token/create", wanted).json()["auth"]["client_token"]

    @contextmanager
    def sealed(self):
        self.call("POST", "/v1/sys/seal").raise_for_status()
        try:
            yield
        finally:
            key = self.output().partition("Unseal Key: ")[2].split()[0]
            self.call("POST", "/v1/sys/unseal", {"key": key}).raise_for_status()


def real_vault(folder):
    require_live("Vault")
    return running(RealVault(folder))


class StandIn(Vault):
    """KV version 2 with check-and-set, token renewal, and Kubernetes login with `jwt`."""

    def __init__(self, port):
        self.url = f"http://{HOST}:{port}"
        self.jwt = secrets.token_hex(16)
        self.logins = 0
        self.is_denying = False
        self.answers_behind = 0
        self.headers = {}
        self._is_sealed = False
        self._awake = threading.Event()
        self._awake.set()
        self._turn = threading.Lock()
        self._tokens = {}
        self._revisions = []
        self.login_seconds = 3600
        self.token = self.new_token()

    def forget(self):
        self._revisions.clear()

    def new_token(self, seconds=3600):
        token = f"hvs.{secrets.token_hex(12)}"
        self._tokens[token] = seconds, time.monotonic() + seconds
        return token

    @contextmanager
    def sealed(self):
        self._is_sealed = True
        try:
            yield
        finally:
            self._is_sealed = False

    @contextmanager
    def slow(self):
        """Every answer waits for the end of the block."""
        self._awake.clear()
        try:
            yield
        finally:
            self._awake.set()

    def answer(self, method, path, headers, body):
        self._awake.wait()
        with self._turn:
            self.headers = headers
            if self.answers_behind:
                self.answers_behind -= 1
                return BEHIND
            if self._is_sealed:
                return 503, {"errors": ["Vault is sealed"]}
            if (method, path) == ("POST", "/v1/auth/kubernetes/login"):
                return self._log_in(body)
            token = headers.get("X-Vault-Token")
            seconds, ends = self._tokens.get(token, (0, 0))
            if ends <= time.monotonic():
                return DENIED
            if (method, path) == ("POST", "/v1/auth/token/renew-self"):
                self._tokens[token] = seconds, time.monotonic() + seconds
                return 200, _lease(token, seconds)
            if self.is_denying or path != SECRET:
                return DENIED
            return self._read() if method == "GET" else self._write(body)

    def _log_in(self, body):
        if body["role"] != ROLE:
            return 400, {"errors": [f"invalid role name {body['role']!r}"]}
        if body["jwt"] != self.jwt:
            return DENIED
        self.logins += 1
        return 200, _lease(self.new_token(self.login_seconds), self.login_seconds)

    def _read(self):
        if not self._revisions:
            return 404, {"errors": []}
        return 200, {"data": {"data": self._revisions[-1], "metadata": self._metadata()}}

    def _write(self, body):
        if body.get("options", {}).get("cas") not in (None, len(self._revisions)):
            return CONFLICT
        self._revisions.append(body["data"])
        return 200, {"data": self._metadata()}

    def _metadata(self):
        return {"version": len(self._revisions), "deletion_time": "", "destroyed": False}


def _lease(token, seconds):
    return {"auth": {"client_token": token, "lease_duration": seconds, "renewable": True}}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        status, answer = self.server.vault.answer(self.command, self.path, self.headers, body)
        with suppress(ConnectionError):  # the client has given up on a slow answer
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def stand_in():
    with ThreadingHTTPServer((HOST, 0), _Handler) as server:
        server.vault = StandIn(server.server_port)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.vault
        finally:
            server.shutdown()
