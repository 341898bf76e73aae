"""Outcomes as HTTP responses, and every error as RFC 9457 problem+json."""

import time
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit
from uuid import UUID

import msgspec
from aiohttp.web import (
    BaseRequest,
    HTTPException,
    HTTPMethodNotAllowed,
    HTTPNotFound,
    Request,
    RequestKey,
    Response,
    StreamResponse,
    middleware,
)
from msgspec import UNSET, UnsetType
from structlog.contextvars import bound_contextvars

from contracts.errors import (
    Forbidden,
    InternalError,
    ManagedExternally,
    MethodNotAllowed,
    Problem,
    Refusal,
    RouteNotFound,
)
from contracts.kit.command import Accepted, Outcome
from contracts.kit.trace import continue_trace, trace_id
from contracts.kit.values import Value
from infra.logs import log
from infra.metrics import PROBLEMS, count_incident, count_request
from web.paths import COMMANDS
from web.pipeline import reading

TRACEPARENT = RequestKey("traceparent", str)
OPERATION = RequestKey("operation", tuple[str, str])
# Whether the answer was first given to an earlier request with the same idempotency key.
IS_REPLAY = RequestKey("is_replay", bool)
# What the client got. If the answer was cut short, its head had another status.
REFUSAL = RequestKey("refusal", Refusal)


class FieldProblem(Value):
    field: str
    code: str
    message: str


class ProblemView(Value):
    """RFC 9457. Some codes add members, such as `templateIds`."""

    type: str
    title: str
    status: int
    code: str
    trace_id: str
    errors: list[FieldProblem] | UnsetType = UNSET


def answer(request: Request, outcome: Outcome) -> Response:
    if outcome.refusal:
        return _refuse(request, outcome.refusal)
    headers = {"ETag": f'"{outcome.version}"'} if outcome.version else {}
    if outcome.is_replay or request.get(IS_REPLAY):
        headers["Idempotent-Replayed"] = "true"
    return Response(
        status=outcome.status, text=outcome.body, content_type="application/json", headers=headers
    )


def accept(request: Request, command_id: UUID, public_url: str) -> Response:
    response = answer(request, Outcome.of(Accepted(command_id), 202))
    # Only the path: a client may have come by another host, and must keep its token there.
    mount = urlsplit(public_url).path.rstrip("/")
    response.headers["Location"] = f"{mount}{COMMANDS}/{command_id}"
    return response


def problem_body(request: BaseRequest, refusal: Refusal) -> dict[str, object]:
    language = reading.language(request)
    errors = [
        FieldProblem(each.field, each.reason.code, each.reason.spoken(language))
        for each in refusal.errors
    ]
    view = ProblemView(
        type=f"urn:pin:problem:{refusal.code}",
        title=refusal.title.spoken(language),
        status=refusal.status,
        code=refusal.code,
        trace_id=trace_id(request[TRACEPARENT]),
        errors=errors or UNSET,
    )
    return {**msgspec.to_builtins(view), **refusal.extra}


@middleware
async def boundary(
    request: Request, handler: Callable[[Request], Awaitable[StreamResponse]]
) -> StreamResponse:
    """Trace, time and log a request. The log gets the operation's name, never the URL."""
    started = time.perf_counter()
    request[TRACEPARENT] = continue_trace(request.headers.get("traceparent"))
    with bound_contextvars(trace_id=trace_id(request[TRACEPARENT])):
        response = await _handle(request, handler)
        seconds = time.perf_counter() - started
        if OPERATION in request:
            area, operation = request[OPERATION]
            refusal = request.get(REFUSAL)
            status, code = (refusal.status, refusal.code) if refusal else (response.status, "")
            count_request(area, operation, status, code, seconds)
            log.info("request", operation=operation, status=status, ms=round(seconds * 1000, 1))
    return _guarded(response)


def cut(request: Request, error: Exception) -> None:
    """End an answer whose head has left. An OSError means that the reader has left, or stalls."""
    if request.transport:
        request.transport.abort()
    if not isinstance(error, OSError):
        request[REFUSAL] = (error if isinstance(error, Problem) else InternalError()).refusal()


def refuse_unrouted(request: BaseRequest, problem: Problem) -> StreamResponse:
    """For a request that never reaches `boundary`. It ends the connection."""
    request[TRACEPARENT] = continue_trace()
    response = _refuse(request, problem.refusal())
    response.force_close()
    return _guarded(response)


def _guarded(response: StreamResponse) -> StreamResponse:
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers.setdefault("X-Content-Type-Options", "nosniff")
    return response


async def _handle(
    request: Request, handler: Callable[[Request], Awaitable[StreamResponse]]
) -> StreamResponse:
    try:
        return await handler(request)
    except Problem as problem:
        return _refuse(request, problem.refusal())
    except HTTPMethodNotAllowed as error:
        response = _refuse(request, MethodNotAllowed().refusal())
        response.headers["Allow"] = error.headers["Allow"]
        return response
    except HTTPNotFound:
        return _refuse(request, RouteNotFound().refusal())
    except HTTPException:  # a refused CORS preflight
        return _refuse(request, Forbidden().refusal())
    except Exception as error:
        log.error("request crashed", error=error)
        return _refuse(request, InternalError().refusal())


def _refuse(request: BaseRequest, refusal: Refusal) -> Response:
    request[REFUSAL] = refusal
    if refusal.code == ManagedExternally.code:
        count_incident(PROBLEMS, refusal.code)
    else:
        PROBLEMS.labels(refusal.code).inc()
    headers: dict[str, str] = {"Content-Language": reading.language(request)}
    if refusal.retry_after:
        headers["Retry-After"] = str(refusal.retry_after)
    if refusal.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    response = Response(
        status=refusal.status,
        body=msgspec.json.encode(problem_body(request, refusal)),
        content_type="application/problem+json",
        headers=headers,
    )
    if refusal.status == 408:  # the rest of the body may never come
        response.force_close()
    return response
