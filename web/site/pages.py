"""The staff's consoles. A page holds no data: its scripts call the API like any client."""

from urllib.parse import urlsplit

from aiohttp.web import Request, Response, RouteDef, get

# Not a file under static/, where it would also be served without its policy.
PAGE = """<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>pin-profile</title>
    <link rel="icon" href="/static/shell/icon.svg">
    <link rel="stylesheet" href="/static/shell/tokens.css">
    <link rel="stylesheet" href="/static/shell/shell.css">
    <link rel="stylesheet" href="/static/{name}/style.css">
    <script type="module" src="/static/{name}/main.js"></script>
  </head>
  <body><noscript>This page needs JavaScript. Для этой страницы нужен JavaScript.</noscript></body>
</html>
"""


def console_routes(name: str, *, scans_from: str | None = None) -> list[RouteDef]:
    """Serve `static/<name>/main.js` and `style.css` as the page `/<name>`.

    The page may show images from its own origin, and from that of the address `scans_from`.
    """
    page = PAGE.format(name=name)
    headers = {
        "Content-Security-Policy": _policy(scans_from),
        "Cross-Origin-Opener-Policy": "same-origin",
        "Referrer-Policy": "no-referrer",
    }

    async def serve(_: Request) -> Response:
        return Response(text=page, content_type="text/html", headers=headers)

    return [get(f"/{name}", serve), get(f"/{name}/", serve)]


def _policy(scans_from: str | None) -> str:
    url = urlsplit(scans_from or "")
    scans = f"'self' {url.scheme}://{url.netloc}" if scans_from else "'self'"
    directives = {
        "default-src": "'none'",
        "script-src": "'self'",
        "style-src": "'self'",
        "connect-src": "'self'",
        "img-src": scans,
        "base-uri": "'none'",
        "form-action": "'none'",
        "frame-ancestors": "'none'",
        # With these two, the browser itself refuses to turn a string into markup.
        "require-trusted-types-for": "'script'",
        "trusted-types": "'none'",
    }
    return "; ".join(f"{name} {sources}" for name, sources in directives.items())
