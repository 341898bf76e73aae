"""A stand-in for the handbook and its token endpoint. It can answer slowly, wrongly or never."""

import json
import secrets
import threading
from base64 import b64encode
from contextlib import contextmanager, suppress
from enum import Enum, auto
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl
from uuid import uuid4

from infra.countries import country_id
from infra.handbook import HandbookSettings

CLIENT_ID = "profile"
CLIENT_SECRET = "test-client-secret"
SCOPE = "handbook.read"
LONGEST_STALL = 60
# Under the same ids as in the built-in handbook.
COUNTRIES = {
    "RU": ("Russia", "Россия"),
    "BY": ("Belarus", "Беларусь"),
    "KZ": ("Kazakhstan", "Казахстан"),
    "DE": ("Germany", "Германия"),
    "AM": ("Armenia", "Армения"),
}


class Fault(Enum):
    HANG = auto()
    DRIBBLE = auto()
    HANG_UP = auto()
    ERROR = auto()
    REDIRECT = auto()
    NOT_JSON = auto()
    GATEWAY_NOT_FOUND = auto()
    BAD_SHAPE = auto()
    OTHER_ID = auto()
    UNAUTHORIZED = auto()


class HandbookStandIn:
    """A context manager. `fault` spoils the handbook's answers, `token_fault` the token's."""

    def __init__(self):
        self.countries = {}
        self.fault = None
        self.token_fault = None
        self.token_seconds = 3600
        self.valid_tokens = set()
        self.token_requests = []
        self.requests = []
        self.stopping = threading.Event()
        self._port = 0
        self.ids = {code: self.add(code, *names) for code, names in COUNTRIES.items()}

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def settings(self):
        base = f"http://127.0.0.1:{self._port}"
        return HandbookSettings(f"{base}/api", f"{base}/token", CLIENT_ID, CLIENT_SECRET, SCOPE)

    @property
    def env(self):
        return {
            "PIN_HANDBOOK_URL": self.settings.url,
            "PIN_HANDBOOK_TOKEN_URL": self.settings.token_url,
            "PIN_HANDBOOK_CLIENT_ID": CLIENT_ID,
            "PIN_HANDBOOK_CLIENT_SECRET": CLIENT_SECRET,
        }

    def add(self, code, en, ru):
        new_id = country_id(code)
        self.countries[str(new_id)] = {
            "id": str(new_id),
            "isoCode2": code,
            "isArchived": False,
            "name": {"en": en, "ru": ru},
        }
        return new_id

    def archive(self, code):
        self.countries[str(country_id(code))]["isArchived"] = True

    def start(self):
        """Also after `stop`, at the same address."""
        self.stopping.clear()
        self._server = _Server(("127.0.0.1", self._port), _Handler)
        self._server.stand_in = self
        self._port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def failing(self, fault):
        self.fault = fault
        try:
            yield
        finally:
            self.fault = None


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        stand_in = self.server.stand_in
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        stand_in.token_requests.append(form)
        basic = "Basic " + b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        if self.headers["Authorization"] != basic or form["grant_type"] != "client_credentials":
            return self._send(401, {"error": "invalid_client"})
        token = secrets.token_hex()
        stand_in.valid_tokens.add(token)
        body = {"access_token": token, "token_type": "Bearer", "expires_in": stand_in.token_seconds}
        return self._answer(body, stand_in.token_fault)

    def do_GET(self):
        stand_in = self.server.stand_in
        stand_in.requests.append(self.path)
        path, _, query = self.path.partition("?")
        fault = None if query == "moved" else stand_in.fault
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in stand_in.valid_tokens:
            return self._send(401, {"error": "invalid_token"})
        if path == "/api/countries":
            return self._answer({"items": list(stand_in.countries.values())}, fault)
        if country := stand_in.countries.get(path.removeprefix("/api/countries/")):
            return self._answer(country, fault)
        return self._answer({"title": "No such country"}, fault, 404)

    def _answer(self, body, fault, status=200):
        match fault:
            case None:
                self._send(status, body)
            case Fault.HANG:
                self.server.stand_in.stopping.wait(LONGEST_STALL)
            case Fault.DRIBBLE:
                self._dribble(body)
            case Fault.HANG_UP:
                self.close_connection = True
            case Fault.ERROR:
                self._send(500, body)
            case Fault.REDIRECT:
                self._send(307, {}, Location=f"{self.path}?moved")
            case Fault.NOT_JSON:
                self._send(200, b"<h1>Welcome</h1>")
            case Fault.GATEWAY_NOT_FOUND:
                self._send(404, b"<h1>Not Found</h1>")
            case Fault.BAD_SHAPE:
                self._send(200, {"id": body.get("id"), "items": [{}]})
            case Fault.OTHER_ID:
                self._send(200, body | {"id": str(uuid4())})
            case Fault.UNAUTHORIZED:
                self._send(401, {"error": "invalid_token"})

    def _send(self, status, body, **headers):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        kind = "text/html" if isinstance(body, bytes) else "application/json"
        self.send_response(status)
        for name, value in {
            "Content-Type": kind,
            "Content-Length": len(content),
            **headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def _dribble(self, body):
        """A right answer, too slow as a whole, with no gap that a socket would time out on."""
        with suppress(ConnectionError):
            for byte in b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps(body).encode():
                if self.server.stand_in.stopping.wait(0.2):
                    return
                self.wfile.write(bytes([byte]))

    def log_message(self, *_):
        pass
