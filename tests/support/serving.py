"""An aiohttp application on a thread of this process."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import asynccontextmanager, contextmanager

from aiohttp.web import SockSite


def serving(runner, listener):
    @asynccontextmanager
    async def site():
        try:
            await runner.setup()
            await SockSite(runner, listener).start()
            yield
        finally:
            await runner.cleanup()

    return on_a_thread(site())


@contextmanager
def on_a_thread(server):
    """`server` is an asynchronous context manager."""
    started, stopping = Future(), Future()

    async def serve():
        async with server:
            started.set_result(None)
            await asyncio.wrap_future(stopping)

    with ThreadPoolExecutor(1, "web") as thread:
        ended = thread.submit(asyncio.run, serve())
        next(as_completed([started, ended])).result()
        try:
            yield
        finally:
            stopping.set_result(None)
            ended.result()
