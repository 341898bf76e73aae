"""The headers of requests and of answers."""

from contracts.errors import Problem, RateLimited, Unauthenticated
from web.pipeline.reading import MAX_KEY_LENGTH
from web.pipeline.route import Route
from web.site.openapi.schemas import TEXT, Json

_SENT: dict[str, tuple[str, Json]] = {
    "Idempotency-Key": (
        "Makes a repeat safe for 7 days: it gets the first success again.",
        TEXT | {"minLength": 1, "maxLength": MAX_KEY_LENGTH, "pattern": "^[ -~]+$"},
    ),
    "If-Match": ("The `ETag` that you last read. For a document, its person's.", TEXT),
    "Prefer": ("Asks for 202 at once.", TEXT | {"enum": ["respond-async"]}),
    "Accept-Language": ("`ru` for texts in Russian. Otherwise they are in English.", TEXT),
}
_ANSWERED: dict[str, tuple[str, Json]] = {
    "ETag": ("The version, for `If-Match`.", TEXT),
    "Location": ("The path at which to poll for the outcome.", TEXT),
    "Idempotent-Replayed": (
        "This was first the answer to an earlier request with the same key.",
        TEXT | {"const": "true"},
    ),
    "Retry-After": ("Seconds to wait.", {"type": "integer", "minimum": 1}),
    "Content-Language": ("The language of the texts.", TEXT | {"enum": ["en", "ru"]}),
    "WWW-Authenticate": ("The kind of token.", TEXT | {"const": "Bearer"}),
    "Content-Disposition": ("The name to save a file under. A page has none.", TEXT),
}


def of_request(names: tuple[str, ...]) -> list[Json]:
    return [
        {"in": "header", "name": name, "description": words, "schema": schema}
        for name, (words, schema) in _SENT.items()
        if name in (*names, "Accept-Language")
    ]


def of_result(route: Route) -> Json:
    is_versioned = any(hasattr(route.gives, each) for each in ("version", "person_version"))
    return (answered("ETag") if is_versioned else {}) | _of_repeat(route)


def of_accepted(route: Route) -> Json:
    return answered("Location") | _of_repeat(route)


def of_refusals(problems: list[type[Problem]]) -> Json:
    headers = answered("Content-Language")
    waits = [each.retry_after or each is RateLimited for each in problems]
    if any(waits):
        headers |= answered("Retry-After", always=all(waits))
    return headers | (answered("WWW-Authenticate") if Unauthenticated in problems else {})


def answered(name: str, *, always: bool = True) -> Json:
    words, schema = _ANSWERED[name]
    return {name: {"description": words, "required": always, "schema": schema}}


def _of_repeat(route: Route) -> Json:
    has_key = "Idempotency-Key" in route.headers
    return answered("Idempotent-Replayed", always=False) if has_key else {}
