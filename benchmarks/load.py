"""Sending requests: at a fixed arrival rate, or from a fixed number of connections."""

import asyncio
import itertools
import json
import random
import time
from dataclasses import dataclass
from uuid import uuid4

import aiohttp

SELF = "/api/v1/profile"
NAMES = ("Образец", "Пример", "Проба", "Макет", "Эталон", "Шаблон", "Эскиз")


@dataclass(frozen=True)
class Request:
    kind: str
    method: str
    path: str
    token: str
    body: bytes | None = None
    headers: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Sample:
    kind: str
    at: float
    seconds: float
    status: int


class Users:
    """Makes requests of random accounts. Tokens are signed here, before any clock starts."""

    def __init__(self, stack, accounts):
        self._identity = stack.identity
        self._accounts = accounts
        self._chance = random.Random(1)
        self._tokens = {}
        self._crm = stack.identity.token("crm")
        self._names = (
            "-".join(each) for each in itertools.cycle(itertools.product(NAMES, repeat=5))
        )

    def renames(self, count, among=None):
        return [self._rename(self._pick(among)) for _ in range(count)]

    def reads(self, count):
        return [self._read(self._pick()) for _ in range(count)]

    def snapshots(self, count):
        return [self._snapshot(self._pick()) for _ in range(count)]

    def mix(self, count):
        """80% queries, 15% commands, 5% snapshots."""
        makers = self._chance.choices(
            (self._read, self._write, self._snapshot), (80, 15, 5), k=count
        )
        return [make(self._pick()) for make in makers]

    def _pick(self, among=None):
        return self._accounts[self._chance.randrange(min(among or 1e9, len(self._accounts)))]

    def _read(self, account):
        person = f"/persons/{account.person}"
        paths = ("/me", "/persons", person, f"{person}/documents", "/requisite-templates")
        return self._own("query", "GET", self._chance.choice(paths), account)

    def _write(self, account):
        return self._chance.choice((self._rename, self._add_document, self._edit_template))(account)

    def _rename(self, account):
        body = {"middleName": next(self._names)}
        return self._own("command", "PATCH", f"/persons/{account.person}", account, body)

    def _add_document(self, account):
        body = {"type": "Custom", "fields": {"title": "Справка", "number": uuid4().hex[:12]}}
        return self._own("command", "POST", f"/persons/{account.person}/documents", account, body)

    def _edit_template(self, account):
        body = {"name": next(self._names)}
        return self._own(
            "command", "PATCH", f"/requisite-templates/{account.template}", account, body
        )

    def _snapshot(self, account):
        path = f"/internal/v1/profile/requisite-templates/{account.template}/snapshots"
        body = json.dumps({"ownerUserId": account.user}).encode()
        return Request("snapshot", "POST", path, self._crm, body)

    def _own(self, kind, method, path, account, body=None):
        if account.user not in self._tokens:
            self._tokens[account.user] = self._identity.token("investor", account.user)
        encoded = body and json.dumps(body).encode()
        return Request(kind, method, SELF + path, self._tokens[account.user], encoded)


def at_rate(url, requests, rate):
    """Latency counts from when a request was due, so a stall counts for all that it delays."""

    async def run():
        async with _session(url) as session:
            start, tasks = time.perf_counter() + 0.05, []
            for number, request in enumerate(requests):
                due = start + number / rate
                await asyncio.sleep(max(0, due - time.perf_counter() - 0.001))
                sending = _send(session, request, min(due, time.perf_counter()))
                tasks.append(asyncio.create_task(sending))
            return await asyncio.gather(*tasks)

    return asyncio.run(run())


def saturating(url, requests, connections=32):
    """Return the successes a second."""

    async def keep_sending(session, remaining):
        return [await _send(session, request, time.perf_counter()) for request in remaining]

    async def run():
        async with _session(url) as session:
            remaining, start = iter(requests), time.perf_counter()
            sent = await asyncio.gather(
                *(keep_sending(session, remaining) for _ in range(connections))
            )
            samples = require_success([sample for each in sent for sample in each])
            return len(samples) / (time.perf_counter() - start)

    return asyncio.run(run())


def require_success(samples):
    """A refusal is quick, and would flatter the figures."""
    if failed := [sample.status for sample in samples if sample.status not in (200, 201)]:
        raise RuntimeError(f"{len(failed)} of {len(samples)} requests failed: {set(failed)}")
    return samples


def percentile(values, share):
    ordered = sorted(values)
    return ordered[min(len(ordered) - 1, int(share * len(ordered)))]


def milliseconds(samples, share, *kinds):
    chosen = [sample.seconds for sample in samples if not kinds or sample.kind in kinds]
    return 1000 * percentile(chosen, share)


def _session(url):
    connector = aiohttp.TCPConnector(limit=2000)
    return aiohttp.ClientSession(url, connector=connector, timeout=aiohttp.ClientTimeout(60))


async def _send(session, request, due):
    headers = {"Authorization": f"Bearer {request.token}", **dict(request.headers)}
    if request.body:
        headers |= {"Content-Type": "application/json", "Idempotency-Key": uuid4().hex}
    async with session.request(
        request.method, request.path, data=request.body, headers=headers
    ) as response:
        await response.read()
    return Sample(request.kind, due, time.perf_counter() - due, response.status)
