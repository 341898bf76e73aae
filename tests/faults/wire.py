"""A TCP relay on loopback whose connections can be cut."""

import socket
import struct
from contextlib import suppress
from select import select
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Event, Thread

from manage.local.system import HOST, free_port

RESET_ON_CLOSE = socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)


class Wire(ThreadingTCPServer):
    """While `cutting` is set, each request gets through to `port`, and its answer does not."""

    daemon_threads = allow_reuse_address = True
    request_queue_size = 128

    def __init__(self):
        super().__init__((HOST, free_port()), _Relay)
        self.address = "{}:{}".format(*self.server_address)
        self.port = None
        self.cutting = Event()
        self.cuts = 0

    def __enter__(self):
        Thread(target=self.serve_forever).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def shutdown_request(self, request):
        request.close()  # with no orderly end before it


class _Relay(BaseRequestHandler):
    def handle(self):
        wire, client = self.server, self.request
        with suppress(OSError), socket.create_connection((HOST, wire.port)) as server:
            for end in client, server:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            while True:
                for source in select([client, server], [], [])[0]:
                    if not (piece := source.recv(2**16)):
                        return
                    if source is server and wire.cutting.is_set():
                        wire.cuts += 1
                        client.setsockopt(*RESET_ON_CLOSE)
                        return
                    (client if source is server else server).sendall(piece)
