"""Each back end, with something that answers its links."""

import asyncio
import socket
import threading
from contextlib import contextmanager

import pytest
from aiohttp.web import Application, AppRunner, Response, SockSite, middleware

from contracts.errors import Problem
from infra.storage import StorageSettings, open_storage
from tests.support.s3 import s3_server
from tests.support.storage import (
    new_key,
)
from web.site.files import file_routes


@middleware
async def render_problems(request, handler):
    try:
        return await handler(request)
    except Problem as problem:
        return Response(status=problem.status, text=problem.code)


@contextmanager
def serving(routes, listener):
    app = Application(middlewares=[render_problems])
    app.add_routes(routes)
    runner = AppRunner(app, access_log=None)
    with asyncio.Runner() as loop:
        loop.run(runner.setup())
        loop.run(SockSite(runner, listener).start())
        thread = threading.Thread(target=loop.get_loop().run_forever)
        thread.start()
        try:
            yield
        finally:
            loop.get_loop().call_soon_threadsafe(loop.get_loop().stop)
            thread.join()
            loop.run(runner.cleanup())


@pytest.fixture(scope="module")
def weed():
    with s3_server() as server:
        yield server


@pytest.fixture
def bucket(weed):
    return open_storage(weed.settings)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "scans"


@pytest.fixture
def directory(folder):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        public_url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        storage = open_storage(StorageSettings(folder.as_uri(), public_url))
        storage.set_up()
        with serving(file_routes(storage), listener):
            yield storage


@pytest.fixture(params=["directory", "bucket"])
def storage(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def rival(request, storage, folder):
    """The same storage, as another process opens it."""
    if file_routes(storage):
        return open_storage(StorageSettings(folder.as_uri(), storage.origin))
    return open_storage(request.getfixturevalue("weed").settings)


@pytest.fixture
def key():
    return new_key()
