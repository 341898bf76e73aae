"""The kinds of operation. Guards, locks, audit and OpenAPI follow from the declaration."""

import inspect
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, Generic, TypeVar, get_type_hints
from uuid import UUID

from aiohttp.web import Response, StreamResponse

from contracts.access import Guard, Permission, Role
from contracts.errors import OwnAccount, Problems
from contracts.fields.schema import Input, camel_case, snake_case
from contracts.kit.command import Command, Invocation, Lane, Outcome
from contracts.kit.values import Value
from infra.database import longer_time_limits, transaction
from models.account import Account
from models.messaging.identity import require_not_blocked
from models.privacy.audit import Audit
from web.pipeline import reading
from web.pipeline.answers import IS_REPLAY, accept, answer
from web.pipeline.route import Call, Route, Shown
from web.tokens.caller import Needs

T = TypeVar("T")

LONG_SECONDS = 60

# Finds the account that a call is about. It runs inside a transaction.
Whose = Callable[[Call], UUID]


def the_caller(call: Call) -> UUID:
    return UUID(call.caller.id)


def named_by(value: str) -> Whose:
    return lambda call: call.values[value]


def another_user(call: Call) -> UUID:
    """The user in the path. Staff do not serve themselves: that would pass the owner's limits."""
    user_id: UUID = call.values["user_id"]
    if call.author.is_user(user_id):
        raise OwnAccount
    return user_id


def query(
    path: str,
    read: Callable[..., Value],
    *,
    needs: Needs,
    of: Whose | None = the_caller,
    guard: Guard = Guard.INVESTOR,
    takes: Input | None = None,
    lane: Lane | None = None,
    refuses: Problems = (),
) -> Route:
    """A GET, answered from one consistent view of the database.

    `read` gives the operation its name, summary and result type. Its parameters are filled by
    name from `call`, `account` and the call's values. `lane` names a neighbour that it calls.
    """
    handler = _Handler(read)

    def run(call: Call) -> Outcome:
        with transaction(read_only=True):
            if of is not the_caller:
                _require_caller_active(call)
            settings = call.runtime.services.settings
            account = Account.for_reading(settings, of(call), call.author, guard) if of else None
            return Outcome.of(handler(call, account))

    async def respond(call: Call) -> Response:
        threads = call.runtime.neighbours[lane] if lane else call.runtime.reads
        return answer(call.request, await threads.run(partial(run, call)))

    return handler.route(
        method="GET",
        path=path,
        needs=needs,
        query=takes,
        answer=respond,
        lane=lane,
        refuses=refuses,
        guard=guard if of else None,
        own_guard=guard if of is the_caller else None,
    )


def local(
    path: str,
    read: Callable[..., Value],
    *,
    needs: Needs,
    takes: Input | None = None,
    refuses: Problems = (),
) -> Route:
    """A GET that is answered from the token alone, so it works while the servers are down."""
    handler = _Handler(read)

    async def respond(call: Call) -> Response:
        return answer(call.request, Outcome.of(handler(call, None)))

    return handler.route(
        method="GET", path=path, needs=needs, query=takes, refuses=refuses, answer=respond
    )


def audited(
    method: str,
    path: str,
    read: Callable[..., Value],
    *,
    needs: Needs,
    of: Whose,
    guard: Guard | None,
    takes: Input | None = None,
    body: Input | None = None,
    headers: tuple[str, ...] = (),
    lane: Lane | None = None,
    refuses: Problems = (),
) -> Route:
    """A query of someone else's personal data, answered only once its audit record is committed.

    With no `guard` it is about what outlives an erasure, and `read` gets no account.
    """
    handler = _Handler(read)

    def run(call: Call) -> Outcome:
        settings, owner_id = call.runtime.services.settings, of(call)
        account = Account.for_writing(settings, owner_id, call.author, guard) if guard else None
        outcome = Outcome.of(handler(call, account))
        shown_ids = account.shown_ids if account else ()
        Audit.add(handler.name, call.author, owner_id, shown_ids, discloses=True)
        return outcome

    async def respond(call: Call) -> Response:
        threads = call.runtime.neighbours[lane] if lane else call.runtime.writes
        return answer(call.request, await threads.run(partial(committed, call, run)))

    return handler.route(
        method=method,
        path=path,
        needs=needs,
        query=takes,
        body=body,
        headers=headers,
        lane=lane,
        guard=guard,
        refuses=refuses,
        is_audited=True,
        answer=respond,
    )


def command(
    method: str,
    path: str,
    declared: Command[Any, Any],
    *,
    needs: Needs,
    of: Whose = the_caller,
    shown: Shown | None = None,
    read_as: type[Value] | None = None,
) -> Route:
    """A write, run by the actor of the same declaration.

    A PATCH takes back all that it gives, or all of `read_as` where a GET gives more.
    With `shown`, which reads the record, text that comes back unchanged is neither checked nor set.
    """

    def find_account(call: Call) -> UUID:
        with transaction(read_only=True):
            _require_caller_active(call)
            return of(call)

    async def respond(call: Call) -> Response:
        request, runtime = call.request, call.runtime
        payload = declared.takes(**call.values)
        if payload.also_needs and payload.also_needs not in call.caller.granted:
            stored = await route.read_shown(call.values, runtime, call.author)
            payload = payload.over(stored) if stored else payload
        if payload.also_needs:
            call.caller.require(payload.also_needs)
        key = reading.idempotency_key(request)
        is_own = of is the_caller
        account_id = of(call) if is_own else await runtime.reads.run(partial(find_account, call))
        invocation = Invocation.new(declared.name, payload, account_id, call.author, key)
        wait = not reading.prefers_async(request)
        result = await runtime.sender.submit(invocation, payload.lane, wait=wait)
        if not isinstance(result, UUID):
            return answer(request, result)
        request[IS_REPLAY] = result != invocation.id
        return accept(request, result, runtime.services.settings.public_url)

    has_version = bool(declared.path_fields) or not declared.creates
    route = Route(
        method=method,
        path=path,
        name=declared.name,
        summary=declared.summary,
        needs=needs,
        gives=declared.gives,
        status=201 if declared.creates else 200,
        body=declared.body,
        headers=("Idempotency-Key", "Prefer", *(["If-Match"] if has_version else [])),
        refuses=declared.refuses,
        guard=declared.guard,
        own_guard=declared.guard if of is the_caller else None,
        shown=shown,
        takes_back=(read_as or declared.gives) if method == "PATCH" else None,
        fixed=declared.fixed,
        answer=respond,
    )
    if odd := declared.path_fields ^ set(map(snake_case, route.path_ids)):
        raise TypeError(f"{declared.name}: the path and the payload disagree on {sorted(odd)}")
    return route


def action(
    path: str, act: Callable[..., Value], *, body: Input | None = None, refuses: Problems = ()
) -> Route:
    """An operator's POST. It runs here in one transaction, so it works while Redis is down."""
    handler = _Handler(act)

    def run(call: Call) -> Outcome:
        with transaction():
            _require_caller_active(call)
            return Outcome.of(handler(call, None))

    async def respond(call: Call) -> Response:
        return answer(call.request, await call.runtime.writes.run(partial(run, call)))

    return handler.route(
        method="POST", path=path, needs=Permission.OPS, body=body, refuses=refuses, answer=respond
    )


def procedure(
    method: str,
    path: str,
    act: Callable[..., Awaitable[Value | StreamResponse]],
    *,
    needs: Needs,
    takes: Input | None = None,
    body: Input | None = None,
    headers: tuple[str, ...] = (),
    refuses: Problems = (),
    discloses: bool = True,
) -> Route:
    """Staff's work in several steps. `act` runs them on threads, and has them audited.

    A query that it does not take is refused: a misplaced id must not pass for no id.
    """
    handler = _Handler(act)

    async def respond(call: Call) -> StreamResponse:
        done = await handler(call, None)
        return done if isinstance(done, StreamResponse) else answer(call.request, Outcome.of(done))

    return handler.route(
        method=method,
        path=path,
        needs=needs,
        query=takes or Input(),
        body=body,
        headers=headers,
        refuses=refuses,
        is_audited=discloses,
        answer=respond,
    )


def at_length(call: Call, work: Callable[[Call], T]) -> T:
    """Like `committed`, for work on all of an account, however large."""

    def run(_: Call) -> T:
        with longer_time_limits(LONG_SECONDS):
            return work(call)

    return committed(call, run)


def committed(call: Call, work: Callable[[Call], T]) -> T:
    """Run `work` in a transaction that may write, unless the caller is blocked."""
    keys = call.runtime.services.keys

    def run() -> T:
        with transaction():
            _require_caller_active(call)
            done = work(call)
            keys.active()  # the ledger takes no reading that is not signed
            return done

    return keys.writing(run)


class _Handler(Generic[T]):
    def __init__(self, function: Callable[..., T]) -> None:
        self.name = camel_case(function.__name__)
        self._function = function
        self._wants = list(inspect.signature(function).parameters)

    def __call__(self, call: Call, account: Account | None) -> T:
        offered = call.values | {"call": call, "account": account}
        return self._function(**{name: offered[name] for name in self._wants})

    def route(self, **rest: Any) -> Route:
        gives = get_type_hints(self._function)["return"]
        summary = inspect.getdoc(self._function) or ""
        return Route(name=self.name, summary=summary, gives=gives, **rest)


def _require_caller_active(call: Call) -> None:
    if call.author.role is not Role.SERVICE:
        require_not_blocked(the_caller(call))
