"""The refusals that an operation can give: those of its declaration, and those of its own rules."""

from collections.abc import Iterator

from contracts import errors
from contracts.access import Guard, Scope
from contracts.errors import Problem, Problems
from contracts.kit.command import Lane
from web.pipeline.route import Route

FAILURES: Problems = (
    errors.InternalError,
    errors.RecordUnreadable,
    errors.Overloaded,
    errors.DatabaseUnavailable,
    errors.Recovering,
    errors.CryptoUnavailable,
)
_OF_GUARD: dict[Guard | None, Problems] = {
    Guard.EXISTS: (errors.ProfileNotFound, errors.Erased),
    Guard.ACTIVE: (errors.ProfileNotFound, errors.Erased, errors.Blocked),
    Guard.INVESTOR: (
        errors.ProfileNotFound,
        errors.Erased,
        errors.Blocked,
        errors.UserTypeNotAllowed,
    ),
}
_OF_LANE: dict[Lane | None, Problems] = {
    Lane.HANDBOOK: (errors.HandbookUnavailable,),
    Lane.STORAGE: (errors.StorageUnavailable,),
}


def refusals_of(route: Route) -> Iterator[type[Problem]]:
    """Some come more than once."""
    yield from FAILURES
    yield from (errors.Unauthenticated, errors.Forbidden, errors.IdentityUnavailable)
    if not isinstance(route.needs, Scope):
        yield errors.RateLimited
        if not route.own_guard:  # the caller's own account still counts
            yield from (errors.Blocked, errors.Erased)
    if route.path_ids:
        yield errors.RecordNotFound
    if route.query:
        yield errors.ValidationFailed
    if route.body:
        yield from (*errors.OF_BODY, errors.ValidationFailed)
    if "Idempotency-Key" in route.headers:
        yield from (errors.ValidationFailed, errors.IdempotencyKeyReused)
    if "If-Match" in route.headers:
        yield errors.VersionConflict
    if route.is_command:
        yield from (errors.TooManyParked, errors.CommandCancelled)
    yield from _OF_GUARD.get(route.guard, ())
    yield from _OF_LANE.get(route.lane, ())
    yield from route.refuses
