"""What every operation goes through: the token, the rate limit, the permission and validation."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any
from uuid import UUID

import msgspec
from aiohttp.web import Request, StreamResponse

from contracts.access import Author, Guard, Role
from contracts.errors import (
    Forbidden,
    Problems,
    RecordNotFound,
    RecordUnreadable,
    Unavailable,
    ValidationFailed,
)
from contracts.fields.schema import Input, snake_case
from contracts.kit.command import Lane
from contracts.kit.values import Value
from infra.database import transaction
from models.account import Account
from models.messaging.identity import require_not_blocked
from web.paths import INTERNAL, SELF
from web.pipeline import reading
from web.pipeline.answers import OPERATION, TRACEPARENT
from web.pipeline.echoes import has_untidy_text, without_echoes
from web.pipeline.runtime import RUNTIME, Runtime
from web.pipeline.shares import current_share, metered
from web.tokens.caller import Caller, Needs

# Reads the caller's record that a PATCH changes, by the ids in the path.
Shown = Callable[..., Value]


@dataclass(frozen=True, repr=False)
class Call:
    """An admitted request. `values` holds its path ids, query and body, by snake_case name."""

    request: Request
    runtime: Runtime
    caller: Caller
    author: Author
    values: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Route:
    method: str
    path: str
    name: str
    summary: str
    needs: Needs
    gives: Any
    answer: Callable[[Call], Awaitable[StreamResponse]]
    status: int = 200
    body: Input | None = None
    query: Input | None = None
    headers: tuple[str, ...] = ()
    guard: Guard | None = None
    own_guard: Guard | None = None  # the same, where the account is the caller's
    lane: Lane | None = None
    refuses: Problems = ()  # by its own rules
    is_audited: bool = False  # each call shows in the owner's access log
    shown: Shown | None = None
    takes_back: type[Value] | None = None  # the view that may come whole as the body
    fixed: frozenset[str] = frozenset()  # its keys that may come, but only unchanged

    @cached_property
    def area(self) -> str:
        if self.path.startswith(SELF):
            return "self-service"
        return "internal" if self.path.startswith(INTERNAL) else "admin"

    @cached_property
    def is_command(self) -> bool:
        return "Prefer" in self.headers

    @cached_property
    def path_ids(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)

    @cached_property
    def requires_body(self) -> bool:
        """A POST with no required field may come without one. A PATCH would then say nothing."""
        if self.body is None:
            return False
        return self.method != "POST" or any(each.required for each in self.body.fields.values())

    @cached_property
    def ignored(self) -> frozenset[str]:
        """The keys of `takes_back` that only the service sets. They may come with any value."""
        if not (self.takes_back and self.body):
            return frozenset()
        taken = {field.data_key for field in self.body.load_fields.values()}
        return frozenset(self.takes_back.__struct_encode_fields__) - taken - self.fixed

    async def handle(self, request: Request) -> StreamResponse:
        request[OPERATION] = self.area, self.name
        runtime = request.app[RUNTIME]
        # First, so that a refusal for load costs next to nothing.
        room = runtime.commands if self.is_command else runtime.queries
        room.require()
        caller = await runtime.tokens.caller(request.headers.get("Authorization", ""))
        role = caller.require(self.needs)
        if self.area == "admin":
            _refuse_foreign_page(request, runtime)
        author = Author(caller.id, role, request[TRACEPARENT], reading.if_match(request))
        if self.area == "self-service":
            runtime.shares.enter_own(caller.id)
        if role is not Role.SERVICE:
            async with current_share().turn(runtime.rate_limit, 1):
                with room:
                    await runtime.rate_limit.count(caller.id)
        try:
            # This holds no place, or a few slow senders could take them all.
            values = await self._values(request, runtime, author)
        except ValidationFailed:
            # Someone who may not call at all should hear that, not what to correct.
            with suppress(Unavailable):
                await runtime.reads.run(partial(self._check_caller, runtime, author))
            raise
        if account_id := values.get("owner_user_id") or values.get("user_id"):
            runtime.shares.enter_for(caller.id, account_id)
        async with room.place(self.lane):
            return await self.answer(Call(request, runtime, caller, author, values))

    async def read_shown(
        self, values: dict[str, Any], runtime: Runtime, author: Author
    ) -> Value | None:
        """The record that a PATCH changes, if the route can read it."""
        if not self.shown:
            return None
        ids = {name: values[name] for name in map(snake_case, self.path_ids)}
        return await runtime.reads.run(partial(_read_own, self.shown, ids, runtime, author))

    def _check_caller(self, runtime: Runtime, author: Author) -> None:
        with transaction(read_only=True):
            if self.own_guard:
                Account.for_reading(
                    runtime.services.settings, UUID(author.id), author, self.own_guard
                )
            elif author.role is not Role.SERVICE:
                require_not_blocked(UUID(author.id))

    async def _values(self, request: Request, runtime: Runtime, author: Author) -> dict[str, Any]:
        try:
            values: dict[str, Any] = {
                snake_case(name): UUID(request.match_info[name]) for name in self.path_ids
            }
        except ValueError:
            raise RecordNotFound from None
        if self.query:
            values |= self.query.read(dict(request.query))
        if self.body:
            limits = runtime.services.settings.limits
            typed = await reading.json_body(request, limits, required=self.requires_body)
            if self.takes_back and isinstance(typed, dict):
                if returned := {key: typed[key] for key in sorted(self.fixed & typed.keys())}:
                    values["returned"] = returned
                typed = {key: typed[key] for key in typed if key not in self.ignored | self.fixed}
            if self.shown and has_untidy_text(self.body, typed):
                shown = await self.read_shown(values, runtime, author)
                typed = without_echoes(self.body, typed, msgspec.to_builtins(shown))
            async with metered():
                values |= self.body.read(typed)
        return values


def _read_own(shown: Shown, ids: dict[str, Any], runtime: Runtime, author: Author) -> Value | None:
    with suppress(RecordNotFound, RecordUnreadable), transaction(read_only=True):
        settings = runtime.services.settings
        account = Account.for_reading(settings, UUID(author.id), author, Guard.INVESTOR)
        return shown(account, **ids)
    return None


def _refuse_foreign_page(request: Request, runtime: Runtime) -> None:
    """A proxy may turn a staff cookie into a token, and then any site could post a form."""
    is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if is_foreign and request.headers.get("Origin") not in runtime.services.settings.cors_origins:
        raise Forbidden
