"""Signing keys, and a stand-in for the address at which identity publishes them."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from manage.local.system import HOST


class SigningKey:
    def __init__(self, key_id, algorithm="ES256", **members):
        self.id = key_id
        self.algorithm = algorithm
        if algorithm == "ES256":
            self.private = ec.generate_private_key(ec.SECP256R1())
        else:
            self.private = rsa.generate_private_key(65537, 2048)
        public = jwt.get_algorithm_by_name(algorithm).to_jwk(self.private.public_key(), True)
        self.jwk = public | {"alg": algorithm} | ({"kid": key_id} if key_id else {}) | members

    def sign(self, claims):
        headers = {"kid": self.id} if self.id else {}
        return jwt.encode(claims, self.private, self.algorithm, headers)


class JwksStandIn(ThreadingHTTPServer):
    """A context manager that serves `keys`. A `fault` of (status, body) is served instead."""

    def __init__(self):
        super().__init__((HOST, 0), _Handler)
        self.url = f"http://{HOST}:{self.server_port}/jwks"
        self.keys = []
        self.fault = None
        self.requests = 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        published = json.dumps({"keys": [key.jwk for key in self.server.keys]}).encode()
        status, body = self.server.fault or (200, published)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
