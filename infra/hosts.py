"""The servers behind one PostgreSQL address.

With a wait callback libpq ignores `connect_timeout`, and would never pass over a silent one.
"""

import socket
from collections.abc import Iterator, Mapping
from typing import NamedTuple


class Server(NamedTuple):
    """libpq's options. `host` is the name in the certificate. An empty one has its default."""

    host: str
    hostaddr: str
    port: str

    def options(self) -> dict[str, str | None]:
        return {name: value or None for name, value in self._asdict().items()}


def servers_of(options: Mapping[str, str], first: Server | None) -> Iterator[Server]:
    """In their order, but for `first`. A name is looked up only when its turn comes."""
    lists = [options.get(name, "").split(",") for name in Server._fields]
    count = max(map(len, lists))
    if any(len(each) not in (1, count) for each in lists):
        yield Server(*map(",".join, lists))  # libpq says what is wrong
        return
    named = map(Server, *(each * (count // len(each)) for each in lists))
    for server in sorted(named, key=lambda each: not (first and _is_named(first, each))):
        yield from sorted(_resolved(server), key=lambda each: each != first)


def _is_named(found: Server, named: Server) -> bool:
    return named in (found, found._replace(hostaddr=""))


def _resolved(server: Server) -> list[Server]:
    if server.hostaddr or server.host[:1] in ("", "/", "@"):  # the last two are Unix sockets
        return [server]
    try:
        found = socket.getaddrinfo(server.host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return [server]  # libpq says what is wrong
    return [server._replace(hostaddr=str(address[0])) for *_, address in found]
