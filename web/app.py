"""The `web` process."""

import asyncio
import gc
from threading import Event

import aiohttp_cors
from aiohttp.web import Application, route

from infra.logs import log
from infra.services import Services
from web import (
    audit,
    care,
    command,
    document,
    erasure,
    export,
    lookup,
    manual,
    ops,
    person,
    profile,
    review,
    scan,
    snapshot,
    staff,
    template,
    verification,
)
from web.pipeline.answers import boundary
from web.pipeline.listening import bind, listening
from web.pipeline.reading import ESCAPE_BYTES
from web.pipeline.runtime import RUNTIME, Runtime
from web.site import assets, files
from web.site.health import HEALTH, Health
from web.site.openapi import documentation_routes
from web.site.pages import page_routes

FEATURES = (
    profile,
    person,
    document,
    scan,
    template,
    snapshot,
    verification,
    staff,
    review,
    care,
    lookup,
    export,
    erasure,
    audit,
    command,
    ops,
    manual,
)
ROUTES = [each for feature in FEATURES for each in feature.ROUTES]


def build_app(runtime: Runtime) -> Application:
    settings = runtime.services.settings
    longest = ESCAPE_BYTES * settings.limits.body_bytes
    app = Application(middlewares=[boundary], client_max_size=longest)
    app[RUNTIME] = runtime
    app[HEALTH] = Health(runtime)
    app.cleanup_ctx.append(runtime.lifetime)

    # One resource a path, so that a preflight and `Allow` know all of its methods.
    by_path = sorted(ROUTES, key=lambda each: each.path)
    app.add_routes(route(each.method, each.path, each.handle) for each in by_path)
    app.add_routes(files.ROUTES)
    _allow_origins(app, settings.cors_origins)
    app.add_routes(app[HEALTH].routes())
    app.add_routes(assets.ROUTES)
    app.add_routes(documentation_routes(ROUTES))
    app.add_routes(page_routes(settings))
    return app


def run_web(services: Services, stopping: Event) -> None:
    # Not uvloop: it accepts one connection a turn, so under overload new ones wait for seconds.
    asyncio.run(_serve(services, stopping))


async def _serve(services: Services, stopping: Event) -> None:
    host, port = services.settings.host, services.settings.port
    try:
        sockets = await bind(host, port)
    except OSError as error:
        raise SystemExit(f"Cannot listen on PIN_HOST and PORT: {error.strerror}") from None
    runtime = Runtime(services)
    async with listening(build_app(runtime), sockets):
        _watch_neighbours(runtime, stopping)
        gc.freeze()  # or each full collection walks every imported module, and stalls requests
        log.info("started", host=host, port=port)
        await asyncio.to_thread(stopping.wait)


def _watch_neighbours(runtime: Runtime, stopping: Event) -> None:
    services = runtime.services
    services.watch.keep("storage", runtime.storage.ping, stopping)
    services.watch.keep("handbook", lambda: services.handbook.ping(), stopping)
    services.watch.keep("identity", runtime.tokens.has_keys_published, stopping)
    services.watch.keep("redis", runtime.line.connected.is_set, stopping)


def _allow_origins(app: Application, origins: list[str]) -> None:
    exposed = "ETag", "Idempotent-Replayed", "Location", "Retry-After"
    options = aiohttp_cors.ResourceOptions(allow_headers="*", expose_headers=exposed, max_age=600)
    cors = aiohttp_cors.setup(app, defaults=dict.fromkeys(origins, options))
    for each in list(app.router.routes()):
        cors.add(each)
