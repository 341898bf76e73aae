"""The way from `web` and the clock to the actors in a stepped stack, where there is no Redis."""

import asyncio
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from dramatiq import Message
from dramatiq.brokers.stub import StubBroker
from structlog.contextvars import bound_contextvars

from actors.registry import register
from contracts.kit.command import Lane
from infra.delivery import replied_to
from infra.queue import JOBS_QUEUE, QUEUES
from web.pipeline.line import Line


class Mailbox(StubBroker):
    """Messages wait here, encoded, until the test has them run by their real actors."""

    def __init__(self, services):
        super().__init__(middleware=[])
        self.waiting = deque()
        self.has_worker = self.awaits_drawing = True
        self.threads = ThreadPoolExecutor(services.settings.worker_threads, "worker")
        self.replies = {}
        self._drawing = services.drawing
        for queue in Lane.COMMANDS, JOBS_QUEUE:
            register(self, queue, services, Event())

    def send(self, queue, actor, *args):
        self.waiting.append(_encoded(queue, actor, args))

    def reply(self, _channel, sealed):
        self.replies[replied_to(sealed)] = sealed

    def depths(self):
        queues = [Message.decode(each).queue_name for each in list(self.waiting)]
        return {queue: queues.count(queue) for queue in QUEUES}

    def probe(self):
        """It is never full."""

    def drop_leftovers(self, _queue):
        """That is about Redis, and is tested on it."""

    def run(self, encoded):
        message = Message.decode(encoded)
        with bound_contextvars(process="worker"):
            self.get_actor(message.actor_name)(*message.args)

    def finish_drawing(self):
        """Files are drawn on threads of their own, which then answer whoever waits."""
        slots = self._drawing
        with slots._turn:
            assert slots._turn.wait_for(lambda: not (slots._waiting or slots._running), 120)

    def answer(self, command_id, actor):
        """The reply to a message that has been run, once whatever holds it up has ended."""
        turns = self.get_actor(actor).fn.__self__._turns
        with turns._changed:  # another of the account's threads may have taken it
            assert turns._changed.wait_for(
                lambda: command_id in self.replies or not turns._lines, 120
            )
        if command_id not in self.replies and self.awaits_drawing:
            self.finish_drawing()
        return self.replies.pop(command_id, None)


class MailboxLine(Line):
    """A command whose caller waits is run at once. With no worker, the wait is over at once."""

    def __init__(self, mailbox, client):
        super().__init__(client)
        self._mailbox = mailbox

    async def listen(self):
        self.connected.set()

    async def post(self, lane, actor, *args):
        self._mailbox.send(lane, actor, *args)
        return True

    async def call(self, command_id, lane, actor, *args):
        mailbox = self._mailbox
        if not mailbox.has_worker:
            await self.post(lane, actor, *args)
            return None
        await asyncio.wrap_future(mailbox.threads.submit(mailbox.run, _encoded(lane, actor, args)))
        return mailbox.replies.pop(command_id, None) or await asyncio.to_thread(
            mailbox.answer, command_id, actor
        )


def _encoded(queue, actor, args):
    return Message(queue, actor, args, kwargs={}, options={}).encode()
