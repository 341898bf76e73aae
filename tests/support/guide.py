"""Runs the calls of a Markdown guide against a real service, from top to bottom.

Each `http` block holds a request or, in the next block, its response.

- `{{name}}` in a request is replaced. In a response it is captured the first time, and must be
  the same after that.
- A response shows some of the headers and keys; the real one may have more. Lists are whole,
  unless they end in "…". Elsewhere "…" stands for any value but null.
- A body of `< ./name` is that entry of `files`, in a request or a response.
- A request that starts with a `# Repeat ...` line is sent until its response matches.
"""

import json
import re
from dataclasses import dataclass

from tests.support.clients import Client
from tests.support.programs import ROOT

DOCS = ROOT / "docs"
ANY = "…"

_PART = re.compile(r"^#+ (?P<heading>[^\n]+)|^```(?P<kind>\w*)\n(?P<text>.*?)\n```", re.M | re.S)
_NAME = re.compile(r"\{\{(\w+)\}\}")


@dataclass(frozen=True)
class Call:
    heading: str
    request: str
    response: str


def calls_of(page):
    heading, blocks = "", []
    for part in _PART.finditer(page):
        heading = part["heading"] or heading
        if part["kind"] == "http":
            blocks.append((heading, part["text"]))
    pairs = zip(blocks[::2], blocks[1::2], strict=True)
    return [Call(heading, request, response) for (heading, request), (_, response) in pairs]


def run_guide(page, stack, values, files=None, before=None):
    """Run the text of a page, and return `values` with all that it captured.

    `before` maps a heading to what someone else does first: a function of the values so far.
    """
    reader, pending = _Reader(stack.url, values, files or {}), dict(before or {})
    calls = calls_of(page)
    assert calls, "the page has no calls"
    for call in calls:
        if step := pending.pop(call.heading, None):
            step(reader.values)
        if call.request.startswith("# Repeat"):
            stack.until(lambda call=call: reader.make(call))
        else:
            reader.make(call)
    assert not pending, f"no calls under {list(pending)}"
    return reader.values


class _Reader:
    def __init__(self, url, values, files):
        self.values = dict(values)
        self._url = url
        self._files = {f"< ./{name}": content for name, content in files.items()}

    def make(self, call):
        line, headers, body = _split(_NAME.sub(lambda name: self.values[name[1]], call.request))
        method, target = line.split()
        path = target.removeprefix(self._url)
        assert path.startswith("/"), f"{line} leaves the service"
        data = self._files[body] if body.startswith("< ") else body.encode()
        response = Client(self._url).request(method, path, headers=headers, data=data)
        try:
            self.values = self._check(call.response, response)
        except AssertionError as error:
            where = f"{call.heading}: {_split(call.request)[0]}"
            raise AssertionError(f"{where}: {error}\n{response.text[:2000]}") from None
        return True

    def _check(self, shown, response):
        values = dict(self.values)
        line, headers, body = _split(shown)
        _match(int(line.split()[1]), response.status_code, values, "status")
        _match(headers, {name: response.headers.get(name) for name in headers}, values, "headers")
        if body.startswith("< "):
            assert response.content == self._files[body], "other bytes"
        elif body:
            _match(json.loads(body), response.json(), values, "body")
        return values


def _split(message):
    head, _, body = message.partition("\n\n")
    first, *headers = [line for line in head.splitlines() if not line.startswith("#")]
    return first, dict(header.split(": ", 1) for header in headers), body


def _match(shown, real, values, place):
    if isinstance(shown, dict) and isinstance(real, dict):
        for key, inner in shown.items():
            assert key in real, f"{place}.{key} is missing"
            _match(inner, real[key], values, f"{place}.{key}")
    elif isinstance(shown, list) and isinstance(real, list):
        if shown[-1:] == [ANY]:
            shown, real = shown[:-1], real[: len(shown) - 1]
        assert len(shown) == len(real), f"{place} has {len(real)} entries"
        for index, (inner, actual) in enumerate(zip(shown, real, strict=True)):
            _match(inner, actual, values, f"{place}[{index}]")
    elif shown == ANY:
        assert real is not None, f"{place} is null"
    elif isinstance(shown, str) and (name := _NAME.fullmatch(shown)):
        assert real is not None, f"{place} is null"
        assert values.setdefault(name[1], str(real)) == str(real), f"{place} is not {shown}"
    else:
        assert (type(shown), shown) == (type(real), real), f"{place} is {real!r}, not {shown!r}"
