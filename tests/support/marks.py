"""Looking for planted values in bytes, in the forms that stores and wires give them."""

import base64
import json
import re
import socket
import threading
from contextlib import contextmanager
from urllib.parse import quote, urlsplit
from uuid import uuid4

from tests.support.waiting import eventually


def forms(mark):
    """Plain, JSON-escaped and percent-encoded; and the first two as hex and base64."""
    plain, escaped = mark.encode(), json.dumps(mark)[1:-1].encode()
    found = {plain, escaped, escaped.replace(b"\\", b"\\\\"), quote(mark).encode()}
    for raw in plain, escaped:
        found |= {raw.hex().encode(), raw.hex().upper().encode()}
        # Base64 goes by threes, so a mark has one form for each place where it may start.
        for start in range(3):
            whole = raw[start : start + (len(raw) - start) // 3 * 3]
            found |= {base64.b64encode(whole), base64.urlsafe_b64encode(whole)}
    return found


def found_in(content, marks):
    return {mark for mark in marks if any(form in content for form in forms(mark))}


@contextmanager
def monitored(redis):
    """Gives a bytearray that, after the block, holds every command that Redis got in it."""
    address, traffic, end = urlsplit(redis.url), bytearray(), uuid4().hex
    with socket.create_connection((address.hostname, address.port)) as connection:

        def listen():
            while piece := connection.recv(65536):
                traffic.extend(piece)

        connection.sendall(f"AUTH {address.password}\r\nMONITOR\r\n".encode())
        listener = threading.Thread(target=listen)
        listener.start()
        try:
            eventually(lambda: traffic.count(b"+OK") == 2)
            yield traffic
            with redis.connect() as client:
                client.echo(end)
            eventually(lambda: end.encode() in traffic)
        finally:
            connection.shutdown(socket.SHUT_RDWR)
            listener.join()
    traffic[:] = re.sub(rb"\\x([0-9a-f]{2})|\\(.)", _unquoted, bytes(traffic))


def _unquoted(escape):
    return bytes.fromhex(escape[1].decode()) if escape[1] else escape[2]
