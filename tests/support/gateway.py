"""A gateway on loopback that mounts a service under a path, and strips that path on the way."""

import socket
from contextlib import contextmanager

from aiohttp import ClientSession, DummyCookieJar
from aiohttp.web import Application, AppRunner, Response
from yarl import URL

from manage.local.system import HOST
from tests.support.serving import serving

_OWN_HEADERS = {"connection", "content-length", "host", "keep-alive", "transfer-encoding"}


@contextmanager
def gateway(service_url, mount="/cabinet/profile"):
    """Yield the address for `PIN_PUBLIC_URL`. All outside it is 404, and nothing is rewritten."""

    async def forward(request):
        url = URL(service_url + request.raw_path.removeprefix(mount), encoded=True)
        sent = {"headers": _passed_on(request.headers), "data": await request.read() or None}
        own = ("Accept-Encoding", "Content-Type")
        async with (
            ClientSession(auto_decompress=False, cookie_jar=DummyCookieJar()) as session,
            session.request(
                request.method, url, allow_redirects=False, skip_auto_headers=own, **sent
            ) as answer,
        ):
            body = await answer.read()
            return Response(status=answer.status, headers=_passed_on(answer.headers), body=body)

    app = Application(client_max_size=32 * 2**20)
    app.router.add_route("*", mount + "/{rest:.*}", forward)
    with socket.create_server((HOST, 0)) as listener:
        public_url = f"http://{HOST}:{listener.getsockname()[1]}{mount}"
        with serving(AppRunner(app, access_log=None, auto_decompress=False), listener):
            yield public_url


def _passed_on(headers):
    return [(name, value) for name, value in headers.items() if name.lower() not in _OWN_HEADERS]


@contextmanager
def behind_gateway(stack, **options):
    """Restart a stepped stack under a gateway, and yield its public address."""
    with gateway(stack.url, **options) as public_url:
        stack.env["PIN_PUBLIC_URL"] = public_url
        stack.start()
        yield public_url
