"""Reading a request's body and headers, within the limits."""

import json
import re
import sys
from functools import partial
from typing import NoReturn

from aiohttp.web import BaseRequest, Request

from contracts.errors import (
    BadRequest,
    BodyTooLarge,
    FieldError,
    NestedTooDeep,
    Reason,
    ValidationFailed,
)
from contracts.kit.values import Language
from infra.settings import Limits
from web.pipeline.body import whole
from web.pipeline.shares import metered

ESCAPE_BYTES = len(r"\u0416")
MAX_KEY_LENGTH = 255
MAX_DIGITS = 18
MAX_MEMBERS = 200

BAD_KEY = Reason(
    f"Use 1 to {MAX_KEY_LENGTH} printable ASCII characters.",
    f"Допустимо от 1 до {MAX_KEY_LENGTH} печатных символов ASCII.",
    "InvalidFormat",
)
TOO_MANY = Reason(
    f"A list or an object has more than {MAX_MEMBERS} members.",
    f"В списке или объекте больше {MAX_MEMBERS} элементов.",
    "TooMany",
)

_KEY = re.compile(rf"[ -~]{{1,{MAX_KEY_LENGTH}}}")
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|.)")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_CODINGS = "(?:[-;]{1,2}(?:x-)?(?:gzip|br|brotli|zstd|deflate|compress))*"
_VERSION_TAG = re.compile(rf'(?:W/)?"?([0-9]{{1,18}}){_CODINGS}"?{_CODINGS}', re.IGNORECASE)
_LANGUAGE = re.compile(r"(ru|en)(?:[-_][a-z0-9]+)*\s*(?:;\s*q=([01](?:\.[0-9]*)?))?", re.IGNORECASE)


async def json_body(request: Request, limits: Limits, *, required: bool = True) -> object:
    """A body that is not required may be left out, and then reads as `{}`."""
    raw = await whole(request)
    async with metered():
        return _parsed(raw, limits) if raw or required else {}


def _parsed(raw: bytes, limits: Limits) -> object:
    try:
        text = raw.decode("utf-8-sig")
        if len(text) > limits.body_bytes and _characters(text) > limits.body_bytes:
            raise BodyTooLarge
        body = _DECODER.decode(text)
    except RecursionError:
        raise NestedTooDeep from None
    except ValueError:
        raise BadRequest from None
    return _portable(body, limits.nesting)


def idempotency_key(request: Request) -> str | None:
    key = request.headers.get("Idempotency-Key")
    if key is not None and not _KEY.fullmatch(key):
        raise ValidationFailed(FieldError("Idempotency-Key", BAD_KEY))
    return key


def if_match(request: Request) -> frozenset[int] | None:
    """The versions that the client accepts. A proxy that compresses weakens or suffixes a tag."""
    header = ",".join(request.headers.getall("If-Match", ())).strip()
    if header in ("", "*"):
        return None
    tags = (_VERSION_TAG.fullmatch(tag.strip()) for tag in header.split(","))
    return frozenset(int(tag[1]) for tag in tags if tag)


def prefers_async(request: Request) -> bool:
    return "respond-async" in ",".join(request.headers.getall("Prefer", ())).lower()


def language(request: BaseRequest) -> Language:
    entries = request.headers.get("Accept-Language", "").split(",")
    known = [found for entry in entries if (found := _LANGUAGE.fullmatch(entry.strip()))]
    best = max(known, key=lambda found: float(found[2] or 1), default=None)
    return "ru" if best and best[1].lower() == "ru" and float(best[2] or 1) else "en"


def _characters(text: str) -> int:
    """An escaped letter counts as one, so the limit does not depend on the client's library."""
    return len(_ESCAPE.sub("?", text))


def _refuse_constant(_: str) -> NoReturn:
    raise BadRequest


def _integer(digits: str) -> int | float:
    return int(digits) if len(digits) <= MAX_DIGITS else _finite(digits)


def _finite(digits: str) -> float:
    """Infinity would travel to the actor as null, and clear the field."""
    return max(-sys.float_info.max, min(float(digits), sys.float_info.max))


_DECODER = json.JSONDecoder(
    parse_constant=_refuse_constant, parse_int=_integer, parse_float=_finite
)


def _portable(value: object, levels_left: int) -> object:
    """Check the depth, and make the text encodable, since some values reach their actor as typed.

    A lone surrogate becomes NUL, which every field refuses in the same words.
    """
    if isinstance(value, str):
        return _SURROGATE.sub("\0", value)
    if not isinstance(value, dict | list):
        return value
    if levels_left == 0:
        raise NestedTooDeep
    if len(value) > MAX_MEMBERS:  # each could cost an error
        raise ValidationFailed(FieldError("body", TOO_MANY))
    inner = partial(_portable, levels_left=levels_left - 1)
    if isinstance(value, list):
        return [inner(each) for each in value]
    return {inner(key): inner(each) for key, each in value.items()}
