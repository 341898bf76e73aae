"""A way to a server that other tests share, which can be shut or stalled for this one alone."""

import select
import socket
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler
from threading import Event

from manage.local.system import HOST
from tests.support.alias import Alias

LONGEST_STALL = 120


class Tap(Alias):
    def __init__(self, target):
        super().__init__(target)
        self.RequestHandlerClass = _Passing
        self.is_shut, self.flowing = False, Event()
        self.flowing.set()

    @contextmanager
    def shut(self):
        """Each connection is closed as soon as it is used."""
        self.is_shut = True
        try:
            yield
        finally:
            self.is_shut = False

    @contextmanager
    def stalled(self):
        """Connections stay open, and nothing answers."""
        self.flowing.clear()
        try:
            yield
        finally:
            self.flowing.set()


class _Passing(BaseRequestHandler):
    def handle(self):
        tap, client = self.server, self.request
        with suppress(OSError), socket.create_connection((HOST, tap.target)) as server:
            other = {client: server, server: client}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                if tap.is_shut or not tap.flowing.wait(LONGEST_STALL):
                    return
                other[ready].sendall(data)
