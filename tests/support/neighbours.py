"""One server on loopback that answers for every neighbour, and a proxy that leads only to it."""

import json
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from manage.local.system import HOST
from tests.support.alias import pass_on


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self)
        answer = self.server.answers.get(self.path)
        body = json.dumps(answer or {}).encode()
        self.send_response(200 if answer else 400)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_PUT = do_GET

    def do_CONNECT(self):
        self.server.requests.append(self)
        self.send_response(200)
        self.end_headers()
        pass_on(self.connection, int(self.path.rpartition(":")[2]))

    def log_message(self, *_):
        pass


@contextmanager
def answering(answers, certificate=None, key=None):
    """Serves JSON by path, and is a proxy too. It has a `url`, and lists its `requests`."""
    with ThreadingHTTPServer((HOST, 0), _Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, key)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.answers, server.requests = answers, []
        server.url = f"{'https' if certificate else 'http'}://{HOST}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
