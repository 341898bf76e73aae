"""The document as a whole."""

from collections.abc import Sequence

from contracts.kit.command import CommandStatus
from contracts.scan import REASONS
from web.pipeline.route import Route
from web.site.openapi import links, walk
from web.site.openapi.document_types import tell_types_apart
from web.site.openapi.inputs import Inputs
from web.site.openapi.operations import operation
from web.site.openapi.schemas import NULL, TEXT, Json, record, ref
from web.site.openapi.tokens import SCHEMES
from web.site.openapi.views import Views

INTRODUCTION = """\
Investors' persons, identity documents, requisites and KYC.

**Tokens.** Each operation names the one that it needs; paste it under **Authorize**. \
In production the identity service issues them. In development `make run` prints all five, and \
`pin-profile token --role investor` prints one; the other roles are `crm`, `reviewer`, `care` and \
`ops`.

**Examples.** Under `make run` they work in order, from top to bottom. An id that starts with \
`00000000-0000-0000` stands for one from an earlier answer, and this page puts that in.

**Spellings.** The schemas give each value's canonical form. The service also takes what people \
type: an id or a choice in any case, a date such as `05.03.1990`, stray spaces, and a blank for \
null. A length is counted once the text is tidied.
"""


def describe(routes: Sequence[Route]) -> Json:
    views, inputs = Views(), Inputs()
    paths: Json = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = operation(route, views, inputs)
    paths[links.PATH] = links.link_operations(views)
    for methods in paths.values():
        for each in methods.values():
            walk.place(each)
    return {
        "openapi": "3.1.0",
        "info": {"title": "pin-profile", "version": "1", "description": INTRODUCTION},
        # Beside this document, under whatever path a gateway mounts the service.
        "servers": [{"url": "."}],
        "tags": [{"name": each.name, "description": each.description} for each in walk.SECTIONS],
        "paths": paths,
        "components": {"securitySchemes": SCHEMES, "schemas": _schemas(routes, views, inputs)},
    }


def _schemas(routes: Sequence[Route], views: Views, inputs: Inputs) -> Json:
    for route in routes:
        if route.body and route.takes_back:
            views.schema(route.takes_back)
            inputs.take_back(route.body, views.named[route.takes_back.__name__])
    results = [
        views.schema(kind) for kind in dict.fromkeys(r.gives for r in routes if r.is_command)
    ]
    named = views.named | inputs.named
    tell_types_apart(named, inputs)

    problems = [
        name for name, schema in named.items() if ref("ProblemView") in schema.get("allOf", ())
    ]
    named["Problem"] = {"oneOf": [ref(name) for name in sorted(problems)]}
    # What Python's annotations say too loosely.
    named["CommandView"] = _outcomes(named["CommandView"], results)
    named["UploadView"]["properties"]["method"] = TEXT | {"const": "PUT"}
    flaws = TEXT | {"enum": sorted({reason.code for reason in REASONS.values()})}
    for name in ("LinkView", "LinkedScan"):
        named[name]["properties"]["problem"] = {"anyOf": [flaws, NULL]}
    return {name: {"title": name, **named[name]} for name in sorted(named)}


def _outcomes(view: Json, results: list[Json]) -> Json:
    """A command's `status` tells what its `body` is."""
    number = {"type": "integer"}
    by_status = {
        CommandStatus.PENDING: {"httpStatus": NULL, "body": NULL},
        CommandStatus.SUCCEEDED: {"httpStatus": number, "body": {"anyOf": results}},
        CommandStatus.FAILED: {"httpStatus": number, "body": ref("Problem")},
    }
    return {
        "oneOf": [
            record(view["properties"] | own | {"status": TEXT | {"const": status.value}})
            | {"title": status.value}
            for status, own in by_status.items()
        ]
    }
