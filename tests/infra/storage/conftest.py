"""Each back end, with something that answers its links."""

import socket

import pytest
from aiohttp.web import Application, AppRunner, Response, middleware

from contracts.errors import Problem
from infra.storage import StorageSettings, open_storage
from tests.support.serving import serving
from tests.support.storage import new_key
from web.site.files import file_routes


@middleware
async def render_problems(request, handler):
    try:
        return await handler(request)
    except Problem as problem:
        return Response(status=problem.status, text=problem.code)


def serving_files(routes, listener):
    app = Application(middlewares=[render_problems])
    app.add_routes(routes)
    return serving(AppRunner(app, access_log=None), listener)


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
        with serving_files(file_routes(storage), listener):
            yield storage


@pytest.fixture(params=["directory", pytest.param("bucket", marks=pytest.mark.live)])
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
