"""The three probes. They take no token and tell nothing but which parts answer."""

import asyncio
from collections.abc import Callable
from functools import cached_property

from aiohttp.web import AppKey, Request, Response, RouteDef, get, json_response
from confluent_kafka.admin import AdminClient

from contracts.errors import Problem
from infra.database import Standing, require_own_schema, transaction
from infra.kafka import is_reachable, open_admin
from models.ops.backlogs import is_refused_by_kafka
from models.orm.schema import is_migrated
from web.pipeline.runtime import Runtime

CHECK_SECONDS = 1.5


class Health:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._running: dict[str, asyncio.Task[bool]] = {}
        self.refusals: dict[str, Problem] = {}  # by check, if its last run ended in one

    def routes(self) -> list[RouteDef]:
        return [
            get("/health/live", self._live),
            get("/health/startup", self._startup),
            get("/health/ready", self._ready),
        ]

    async def checks(self) -> dict[str, bool]:
        postgres, caught_up, kafka, refused = await asyncio.gather(
            self._check("postgres", _postgres_answers),
            self._check("ledger", _has_caught_up),
            self._check("kafka", lambda: is_reachable(self._kafka)),
            self._check("refusals", _kafka_refuses),
        )
        return {
            "postgres": postgres,
            "ledger": caught_up,
            "keys": self._runtime.services.keys.ready,
            "kafka": kafka and not refused,
            "redis": self._runtime.line.connected.is_set(),
        }

    @cached_property
    def _kafka(self) -> AdminClient:
        return open_admin(self._runtime.services.settings.kafka)

    async def _live(self, _: Request) -> Response:
        return json_response({"status": "ok"})

    async def _startup(self, _: Request) -> Response:
        if await self._check("migrations", is_migrated):
            return json_response({"status": "ok"})
        return json_response({"status": "unavailable"}, status=503)

    async def _ready(self, _: Request) -> Response:
        checks = await self.checks()
        serves = checks["postgres"] and checks["ledger"] and checks["keys"]
        status = "ok" if all(checks.values()) else "degraded" if serves else "unavailable"
        told = {name: "ok" if passed else "unavailable" for name, passed in checks.items()}
        return json_response({"status": status, "checks": told}, status=200 if serves else 503)

    async def _check(self, name: str, check: Callable[[], bool]) -> bool:
        """Callers share one run of a check, so probes cannot pile up on a hung server."""
        if name not in self._running or self._running[name].done():
            self._running[name] = asyncio.create_task(self._run(name, check))
        done, _ = await asyncio.wait([self._running[name]], timeout=CHECK_SECONDS)
        return any(task.result() for task in done)

    async def _run(self, name: str, check: Callable[[], bool]) -> bool:
        try:
            passed = await self._runtime.probes.run(check)
        except Problem as problem:
            self.refusals[name] = problem
            return False
        self.refusals.pop(name, None)
        return passed


HEALTH = AppKey("health", Health)


def _postgres_answers() -> bool:
    with transaction(read_only=True, needs=Standing.UNKNOWN):
        require_own_schema()
    return True


def _kafka_refuses() -> bool:
    with transaction(read_only=True, needs=Standing.UNKNOWN):
        return is_refused_by_kafka()


def _has_caught_up() -> bool:
    with transaction(read_only=True):
        return True
