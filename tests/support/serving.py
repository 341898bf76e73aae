"""An aiohttp application on a thread of this process."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager

from aiohttp.web import SockSite


@contextmanager
def serving(runner, listener):
    started, stopping = Future(), Future()

    async def serve():
        try:
            await runner.setup()
            await SockSite(runner, listener).start()
            started.set_result(None)
            await asyncio.wrap_future(stopping)
        finally:
            await runner.cleanup()

    with ThreadPoolExecutor(1, "web") as thread:
        ended = thread.submit(asyncio.run, serve())
        next(as_completed([started, ended])).result()
        try:
            yield
        finally:
            stopping.set_result(None)
            ended.result()
