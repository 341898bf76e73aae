"""The handbook of countries.

We do not have its contract. This is the format that we assume, and no other module knows it:

    GET {url}/countries/{id}    200 and a country, or 404 with a JSON body
    GET {url}/countries         200 and {"items": [country, ...]}, all on one page

    {"id": "<uuid>", "isoCode2": "KZ", "isArchived": false,
     "name": {"en": "Kazakhstan", "ru": "Казахстан"}}

Other fields are ignored, and any other answer counts as an outage. Requests carry a bearer token
from the OAuth 2 client-credentials grant; the client's id and secret go as HTTP Basic.
"""

import threading
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Annotated, Any, Protocol
from urllib.parse import urlsplit
from uuid import UUID

import msgspec

from contracts.errors import CountryUnknown, HandbookUnavailable
from contracts.kit.clock import elapsed
from contracts.kit.values import Country, Language, Value, Words
from contracts.profile import CountryView
from infra.countries import country_id, country_names
from infra.deadline import SOCKET_TIMEOUT, Deadline
from infra.outgoing import prepare

BUILTIN = "builtin"
LIST_SECONDS = 600.0
MAX_ANSWER_BYTES = 2 * 1024 * 1024
TOKEN_LEEWAY_SECONDS = 5


@dataclass(frozen=True)
class HandbookSettings:
    url: str
    token_url: str | None = None
    client_id: str | None = None
    client_secret: str | None = field(default=None, repr=False)
    scope: str | None = None


class Handbook(Protocol):
    def resolve(self, country_id: UUID) -> Country:
        """The country as it is now. Raises CountryUnknown or HandbookUnavailable."""

    def countries(self, language: Language) -> list[CountryView]:
        """The active countries by name. Through an outage, the last list that was read."""

    def ping(self) -> None:
        """Raise HandbookUnavailable if a write that sets a country would."""


def open_handbook(settings: HandbookSettings) -> Handbook:
    """Make no network call. Settings that cannot work raise a ValueError that names them."""
    if settings.url == BUILTIN:
        return _BuiltinHandbook()
    if not _is_http(settings.url):
        raise ValueError("PIN_HANDBOOK_URL must be an http(s) address or `builtin`")
    credentials = (settings.token_url, settings.client_id, settings.client_secret)
    if any(credentials) and not (all(credentials) and _is_http(settings.token_url or "")):
        raise ValueError(
            "PIN_HANDBOOK_TOKEN_URL (an http(s) address), PIN_HANDBOOK_CLIENT_ID and "
            "PIN_HANDBOOK_CLIENT_SECRET go together"
        )
    return _RemoteHandbook(settings)


class _Entry(Value):
    id: UUID
    iso_code2: Annotated[str, msgspec.Meta(pattern=r"\A[A-Z]{2}\Z")]
    is_archived: bool
    name: Words


class _Listing(Value):
    # An empty handbook is a broken one, and must not replace a good list.
    items: Annotated[list[_Entry], msgspec.Meta(min_length=1)]


class _WrongAnswer(Exception):
    pass


class _BuiltinHandbook:
    def __init__(self) -> None:
        entries = (_Entry(country_id(code), code, False, name) for code, name in country_names())
        self._entries = {entry.id: entry for entry in entries}

    def resolve(self, country_id: UUID) -> Country:
        return _active(self._entries.get(country_id))

    def countries(self, language: Language) -> list[CountryView]:
        return _views(self._entries.values(), language)

    def ping(self) -> None:
        pass


class _RemoteHandbook:
    def __init__(self, settings: HandbookSettings) -> None:
        self._client = _Client(settings)
        self._deadline = Deadline("handbook", HandbookUnavailable)
        self._entries: list[_Entry] = []
        self._fresh_until = 0.0
        self._refreshing = threading.Lock()

    def resolve(self, country_id: UUID) -> Country:
        return _active(self._deadline.call(lambda: self._client.entry(country_id)))

    def countries(self, language: Language) -> list[CountryView]:
        if not self._entries:
            self._refresh()
        elif elapsed() >= self._fresh_until and self._refreshing.acquire(blocking=False):
            try:
                self._refresh()
            except HandbookUnavailable:
                pass  # The old list will do: a write checks its country anyway.
            finally:
                self._refreshing.release()
        return _views(self._entries, language)

    def ping(self) -> None:
        if not self._entries:
            self._refresh()
        if self._deadline.call(lambda: self._client.entry(self._entries[0].id)) is None:
            self._refresh()  # it may have gone, or a gateway may answer 404 to everything

    def _refresh(self) -> None:
        self._entries = self._deadline.call(self._client.entries)
        self._fresh_until = elapsed() + LIST_SECONDS


class _Client:
    """The wire format. Each request has its own connection, so threads share only the token."""

    def __init__(self, settings: HandbookSettings) -> None:
        from authlib.integrations import requests_client

        self._oauth = requests_client
        self._settings = settings
        self._token: Any = None

    def entry(self, country_id: UUID) -> _Entry | None:
        status, body = self._get(f"countries/{country_id}")
        if status == HTTPStatus.NOT_FOUND:
            # A gateway's own 404 page says nothing about the country.
            msgspec.json.decode(body, type=dict)
            return None
        entry = msgspec.json.decode(body, type=_Entry)
        if status != HTTPStatus.OK or entry.id != country_id:
            raise _WrongAnswer
        return entry

    def entries(self) -> list[_Entry]:
        status, body = self._get("countries")
        if status != HTTPStatus.OK:
            raise _WrongAnswer
        return msgspec.json.decode(body, type=_Listing).items

    def _get(self, path: str) -> tuple[int, bytes]:
        status, body = self._send(path)
        if status == HTTPStatus.UNAUTHORIZED and self._settings.token_url:
            self._token = None
            return self._send(path)
        return status, body

    def _send(self, path: str) -> tuple[int, bytes]:
        import requests

        url = f"{self._settings.url.rstrip('/')}/{path}"
        auth = self._oauth.OAuth2Auth(self._live_token()) if self._settings.token_url else None
        with requests.Session() as session:
            prepare(session, url)
            with session.get(
                url,
                headers={"Accept": "application/json"},
                auth=auth,
                timeout=SOCKET_TIMEOUT,
                allow_redirects=False,
                stream=True,
            ) as answer:
                return answer.status_code, answer.raw.read(MAX_ANSWER_BYTES, decode_content=True)

    def _live_token(self) -> Any:
        token = self._token
        if token is None or token.is_expired(TOKEN_LEEWAY_SECONDS):
            self._token = token = self._new_token()
        return token

    def _new_token(self) -> Any:
        settings = self._settings
        with self._oauth.OAuth2Session(
            settings.client_id, settings.client_secret, scope=settings.scope
        ) as session:
            prepare(session, settings.token_url or "")
            token = session.fetch_token(
                settings.token_url,
                grant_type="client_credentials",
                timeout=SOCKET_TIMEOUT,
                allow_redirects=False,
            )
        # Authlib takes any JSON object for a token, and a useless one must not be kept.
        if not token.get("access_token") or token.get("token_type", "").lower() != "bearer":
            raise _WrongAnswer
        return token


def _is_http(url: str) -> bool:
    parts = urlsplit(url)
    return parts.scheme in ("http", "https") and bool(parts.hostname)


def _active(entry: _Entry | None) -> Country:
    if entry is None or entry.is_archived:
        raise CountryUnknown
    return Country(entry.id, entry.iso_code2)


def _views(entries: Iterable[_Entry], language: Language) -> list[CountryView]:
    views = (
        CountryView(entry.id, entry.iso_code2, entry.name.spoken(language))
        for entry in entries
        if not entry.is_archived
    )
    return sorted(views, key=lambda view: _alphabetical(view.name))


def _alphabetical(name: str) -> str:
    """File Å under A and Ё under Е, as dictionaries do. Й is a letter of its own."""
    return "".join(
        letter if letter == "й" else unicodedata.normalize("NFD", letter)[0]
        for letter in name.casefold()
    )
