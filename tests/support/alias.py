"""An address that can be pointed at another server, as a hosted server's name is in a failover."""

import select
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

from manage.local.system import HOST


class Alias(ThreadingTCPServer):
    """A context manager. New connections go to the port `target`; open ones stay where they are."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, target):
        super().__init__((HOST, 0), _Passing)
        self.target = target
        self.port = self.server_address[1]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Passing(BaseRequestHandler):
    def handle(self):
        pass_on(self.request, self.server.target)


def pass_on(client, port):
    """Carry bytes between `client` and a port on loopback, until either side closes."""
    with suppress(OSError), socket.create_connection((HOST, port)) as server:
        other = {client: server, server: client}
        while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
            other[ready].sendall(data)
