"""What every call to a neighbour shares: which authorities it trusts, and which proxy it takes.

Left alone, each library has variables and authorities of its own.
"""

import os
import ssl
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from requests import Session

AUTHORITY_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")


def authorities(*own_variables: str) -> str:
    """The file that a variable names, a neighbour's own first. Else the system's, or certifi's."""
    from requests.utils import DEFAULT_CA_BUNDLE_PATH

    named = map(os.environ.get, (*own_variables, *AUTHORITY_VARIABLES))
    paths = ssl.get_default_verify_paths()
    systems = paths.openssl_cafile, f"{paths.openssl_capath}/ca-certificates.crt"
    found = (path for path in systems if Path(path).is_file())
    return next(filter(None, named), None) or next(found, DEFAULT_CA_BUNDLE_PATH)


def prepare(session: "Session", url: str, *own_variables: str) -> None:
    """Plain HTTP takes no proxy, which could read and change it."""
    session.trust_env = _is_https(url)
    session.verify = authorities(*own_variables)


def proxies_for(url: str) -> dict[str, str]:
    """What a prepared session would choose, for a client that is not built on `requests`."""
    from requests.utils import get_environ_proxies, select_proxy

    proxy = select_proxy(url, get_environ_proxies(url)) if _is_https(url) else None
    return {"https": proxy} if proxy else {}


def _is_https(url: str) -> bool:
    return url.lower().startswith("https:")
