"""Holding every answer that any test gets to the OpenAPI document."""

import re
from functools import cache
from unittest import mock
from urllib.parse import urlsplit

import pytest
from jsonschema_rs import Draft202012Validator

from web.app import ROUTES
from web.site.openapi import describe

DOCUMENT = describe(ROUTES)
OPERATIONS = {
    operation["operationId"]: operation | {"method": method.upper(), "path": path}
    for path, methods in DOCUMENT["paths"].items()
    for method, operation in methods.items()
}
# Those that a client acts on. Where one comes, the document must name it.
HEADERS = {"ETag", "Location", "Retry-After", "Idempotent-Replayed", "WWW-Authenticate"}


def as_described(response):
    """It fails with no AssertionError, which `eventually` would take for "not yet"."""
    __tracebackhide__ = True
    if (name := _operation_of(response.request)) and (faults := list(faults_of(name, response))):
        pytest.fail(f"OpenAPI does not describe this answer of {name}: {faults}\n{response.text}")
    return response


def undescribed():
    """A block in which something else answers, such as another release."""
    return mock.patch(f"{__name__}._operation_of", return_value=None)


def faults_of(name, response):
    status, media = str(response.status_code), response.headers.get("Content-Type", "")
    described = OPERATIONS[name]["responses"].get(status)
    if described is None:
        yield f"status {status}"
        return
    headers = described.get("headers", {})
    required = {header for header in headers if headers[header]["required"]}
    yield from (f"no {each}" for each in required if each not in response.headers)
    yield from (f"unlisted {each}" for each in HEADERS - set(headers) if each in response.headers)
    if "content" in described and (media := media.split(";")[0]) not in described["content"]:
        yield f"type {media}"
    elif media.endswith("json"):
        errors = _body(name, status, media).iter_errors(response.json())
        yield from (error.message for error in errors)


def steps():
    """Each section's name with each of its operations, as /docs lists them."""
    for section in (tag["name"] for tag in DOCUMENT["tags"]):
        listed = [each for each in OPERATIONS.values() if section in each.get("tags", ())]
        yield from ((section, each) for each in sorted(listed, key=lambda each: each["x-order"]))


def validator(schema, components=DOCUMENT["components"]):
    return Draft202012Validator(schema | {"components": components}, validate_formats=True)


@cache
def _body(name, status, media):
    return validator(OPERATIONS[name]["responses"][status]["content"][media]["schema"])


def _operation_of(request):
    """A gateway may have put anything before the path."""
    sent = f"{request.method} {urlsplit(request.url).path}"
    return next((name for name, address in _ADDRESSES.items() if address.fullmatch(sent)), None)


_ADDRESSES = {
    name: re.compile(f"{each['method']} .*" + re.sub(r"{\w+}", "[^/]+", each["path"]))
    for name, each in OPERATIONS.items()
}
