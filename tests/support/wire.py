"""HTTP by hand, for clients that stall, dribble or break the protocol."""

import socket
from contextlib import suppress
from http.client import HTTPResponse
from urllib.parse import urlsplit

import requests

LIVE = b"GET /health/live HTTP/1.1\r\nHost: test\r\n\r\n"


def connect(url):
    address = urlsplit(url)
    return socket.create_connection((address.hostname, address.port), timeout=60)


def message(method, url, body=b"", *headers):
    lines = f"{method} {urlsplit(url).path} HTTP/1.1", "Host: test", *headers
    return "\r\n".join([*lines, f"Content-Length: {len(body)}", "", ""]).encode() + body


def creation(user, body, *headers, key="key"):
    own = f"Authorization: Bearer {user.token}", f"Idempotency-Key: {key}"
    return message("POST", f"{user.base}/persons", body, *own, *headers)


def answer_of(connection):
    """The next answer, as `requests` would give it."""
    with HTTPResponse(connection) as raw:
        raw.begin()
        response = requests.Response()
        response.status_code, response._content = raw.status, raw.read()
        response.headers.update(raw.getheaders())
    return response


def ask(connection, request):
    connection.sendall(request)
    return answer_of(connection)


def rest_of(connection):
    """What comes until the server closes it. One that stays open raises TimeoutError."""
    pieces = []
    with suppress(ConnectionResetError):
        while piece := connection.recv(1 << 20):
            pieces.append(piece)
    return b"".join(pieces)
