"""Reading settings from the environment. A bad one stops the process with a line that names it."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, unquote

import click
import psycopg2
from environs import Env, EnvError
from marshmallow import ValidationError
from marshmallow.validate import Range
from psycopg2.extensions import parse_dsn
from redis.connection import parse_url

from contracts.fields import Url
from infra.handbook import HandbookSettings, open_handbook
from infra.kafka import KafkaSettings, check_options
from infra.keyring import KeyFile, KeySource
from infra.outgoing import AUTHORITY_VARIABLES
from infra.settings import Limits, Settings, SignInSettings, TokenSettings
from infra.storage import StorageSettings, open_storage

# Kubernetes sets KAFKA_PORT and the like for a service named kafka, so not all KAFKA_* is ours.
KAFKA_PREFIXES = (
    "KAFKA_SECURITY_",
    "KAFKA_SASL_",
    "KAFKA_SSL_",
    "KAFKA_ENABLE_SSL_",
    "KAFKA_GROUP_",
)
KAFKA_CERTIFICATES = {
    "KAFKA_TRUSTED_CERT": "ssl.ca.pem",
    "KAFKA_CLIENT_CERT": "ssl.certificate.pem",
    "KAFKA_CLIENT_CERT_KEY": "ssl.key.pem",
}

KUBERNETES_JWT = "/var/run/secrets/kubernetes.io/serviceaccount/token"

_NAME = re.compile(r"\b(PIN_|VAULT_|PORT\b)")
_KAFKA_URL = re.compile(r"kafka(?P<tls>\+ssl)?://(?P<address>[^/@]+:[0-9]+)/?")
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[0-9]+)?")
_PROVIDER = re.compile(
    r"(?P<origin>(https://[a-z0-9_.-]+|http://(localhost|127\.0\.0\.1))(:[0-9]+)?)(/[^\s?#]*)?",
    re.IGNORECASE,
)

env = Env()


class BadSetting(click.ClickException):
    """Its message never shows the value, which may hold a password."""


def read_settings() -> Settings:
    port = _number("PORT", 8080, high=65535)
    _require_authorities()
    with _naming_the_setting():
        return Settings(
            database_url=read_database_url(),
            redis_url=_redis_url(),
            kafka=read_kafka(),
            key_source=read_key_source(),
            key_cache_seconds=env.float("PIN_KEYS_CACHE_SECONDS", 60.0, validate=Range(0.5, 86400)),
            host=_optional("PIN_HOST"),  # None is every address: some routers reach only IPv6
            port=port,
            metrics_host=_optional("PIN_METRICS_HOST") or "127.0.0.1",
            metrics_port=env.int("PIN_METRICS_PORT", 9400, validate=Range(0, 65000)),
            cors_origins=_origins("PIN_CORS_ORIGINS"),
            frame_origins=_origins("PIN_FRAME_ORIGINS"),
            consent_url=_consent_url(),
            tokens=_tokens(),
            sign_in=_sign_in(),
            limits=_limits(),
            handbook=_handbook(),
            storage=_storage(),
            deployment=_deployment(),
            kyc_retention_years=_number("PIN_KYC_RETENTION_YEARS", 5, high=100),
            public_url=_public_url(),
            drawing_slots=_number("PIN_DRAWING_SLOTS", 3),
            worker_threads=_number("PIN_WORKER_THREADS", 4),
            verification_enabled=env.bool("PIN_VERIFICATION_ENABLED", True),
        )


def read_database_url() -> str:
    return _checked("DATABASE_URL", parse_dsn, "a postgresql:// URL")


def without_file_scheme(location: str) -> str:
    """The path in a `file://` URL. Anything else stays as it is."""
    path = location.removeprefix("file://")
    return location if path == location else unquote(path)


def read_key_source() -> KeySource:
    location = without_file_scheme(_required("PIN_KEYS"))
    if "://" not in location:
        return KeyFile(Path(location))
    from infra.vault import VaultKeys, VaultSettings

    settings = VaultSettings(
        address=location,
        token=_optional("VAULT_TOKEN"),
        role=_optional("PIN_VAULT_ROLE"),
        jwt_file=Path(_optional("PIN_VAULT_JWT_FILE") or KUBERNETES_JWT),
        auth_mount=_optional("PIN_VAULT_AUTH_MOUNT") or "kubernetes",
        namespace=_optional("VAULT_NAMESPACE"),
    )
    with _naming_the_setting("PIN_KEYS"):
        return VaultKeys(settings)


def read_kafka() -> KafkaSettings:
    """A platform's KAFKA_URL and certificates count only without KAFKA_BOOTSTRAP_SERVERS."""
    url = None if _optional("KAFKA_BOOTSTRAP_SERVERS") else _optional("KAFKA_URL")
    place = _kafka_at(url) if url else {"bootstrap.servers": _required("KAFKA_BOOTSTRAP_SERVERS")}
    passed = {
        name: name.removeprefix("KAFKA_").lower().replace("_", ".")
        for name in os.environ
        if name.startswith(KAFKA_PREFIXES)
    }
    named = (KAFKA_CERTIFICATES if url else {}) | passed
    names = [name for name in named if _optional(name)]
    options = {named[name]: os.environ[name] for name in names}
    if options and (refusal := check_options(place | options)):
        for value in sorted(options.values(), key=len, reverse=True):
            refusal = refusal.replace(value, "…")
        raise BadSetting(f"Kafka's client refuses one of {', '.join(sorted(names))}: {refusal}")
    prefix = _optional("KAFKA_PREFIX") or ""
    if not re.fullmatch(r"[A-Za-z0-9._-]{0,200}", prefix):
        raise BadSetting("KAFKA_PREFIX must be up to 200 Latin letters, digits, `-`, `_` and `.`.")
    return KafkaSettings(place | options, prefix)


def _kafka_at(urls: str) -> dict[str, str]:
    found = [_KAFKA_URL.fullmatch(url) for url in urls.replace(",", " ").split()]
    brokers = [each for each in found if each]
    if len(brokers) < len(found) or len({each["tls"] for each in brokers}) != 1:
        raise BadSetting("KAFKA_URL must list kafka+ssl://host:port, or else kafka://host:port.")
    return {
        "bootstrap.servers": ",".join(each["address"] for each in brokers),
        "security.protocol": "ssl" if brokers[0]["tls"] else "plaintext",
    }


def require_services() -> None:
    """For `web` alone: no other process reads tokens."""
    if not _services():
        raise BadSetting("PIN_SERVICES is not set. It lists the services that may call /internal.")


def _require_authorities() -> None:
    for name in AUTHORITY_VARIABLES:
        if (path := os.environ.get(name)) and not os.access(path, os.R_OK):
            raise BadSetting(f"{name} must name a readable file of certificates.")


def _redis_url() -> str:
    """A platform rewrites REDIS_URL, so the choice to skip the check is a setting of its own."""
    url = _checked("REDIS_URL", parse_url, "a redis:// or rediss:// URL")
    if env.bool("PIN_REDIS_CHECK_CERTIFICATE", True) or not url.startswith("rediss:"):
        return url
    return f"{url}{'&' if '?' in url else '?'}ssl_cert_reqs=none"


def _tokens() -> TokenSettings:
    return TokenSettings(
        jwks=_jwks(),
        issuer=_required("PIN_JWT_ISSUER"),
        audience=_required("PIN_JWT_AUDIENCE"),
        services=_services(),
        user_claim=_optional("PIN_JWT_USER_CLAIM") or "sub",
        permissions_claim=_optional("PIN_JWT_PERMISSIONS_CLAIM") or "permissions",
    )


def _sign_in() -> SignInSettings | None:
    if not _optional("PIN_OIDC_CLIENT_ID") and not _optional("PIN_OIDC_ISSUER"):
        return None
    client_id = _required("PIN_OIDC_CLIENT_ID")
    issuer = _PROVIDER.fullmatch(_optional("PIN_OIDC_ISSUER") or _required("PIN_JWT_ISSUER"))
    if issuer is None:
        raise BadSetting("PIN_OIDC_ISSUER, or else PIN_JWT_ISSUER, must be an https URL.")
    others = _origins("PIN_OIDC_ORIGINS")
    if not all(map(_PROVIDER.fullmatch, others)):
        raise BadSetting("PIN_OIDC_ORIGINS must list https origins.")
    scopes = (_optional("PIN_OIDC_SCOPE") or "profile").replace(",", " ").split()
    with _naming_the_setting("PIN_OIDC_PARAMETERS"):
        parameters = parse_qsl(_optional("PIN_OIDC_PARAMETERS") or "", strict_parsing=True)
    return SignInSettings(
        issuer=issuer[0],
        client_id=client_id,
        scope=" ".join(dict.fromkeys(["openid", *scopes])),
        parameters=dict(parameters),
        origins=[issuer["origin"].lower(), *others],
    )


def _services() -> frozenset[str]:
    names = frozenset(map(str.strip, (_optional("PIN_SERVICES") or "").split(","))) - {""}
    if not all(re.fullmatch(r"[!-~]{1,200}", name) for name in names):
        raise BadSetting(
            "PIN_SERVICES must be names of up to 200 ASCII characters, between commas."
        )
    return names


def _limits() -> Limits:
    return Limits(
        body_bytes=_number("PIN_MAX_BODY_BYTES", 64 * 1024),
        nesting=_number("PIN_MAX_NESTING", 16, high=100),
        requests_per_minute=_number("PIN_RATE_LIMIT", 600),
        parked_per_account=_number("PIN_MAX_PARKED", 50),
        in_flight=_number("PIN_MAX_IN_FLIGHT", 128),
        command_wait=env.float("PIN_COMMAND_WAIT", 3.0, validate=Range(0, 60)),
        scan_quota_mib=_number("PIN_SCAN_QUOTA_MIB", 4096),
    )


def _handbook() -> HandbookSettings:
    settings = HandbookSettings(
        url=_required("PIN_HANDBOOK_URL"),
        token_url=_optional("PIN_HANDBOOK_TOKEN_URL"),
        client_id=_optional("PIN_HANDBOOK_CLIENT_ID"),
        client_secret=_optional("PIN_HANDBOOK_CLIENT_SECRET"),
        scope=_optional("PIN_HANDBOOK_SCOPE"),
    )
    with _naming_the_setting("PIN_HANDBOOK_URL or PIN_HANDBOOK_TOKEN_URL"):
        open_handbook(settings)
    return settings


def _storage() -> StorageSettings:
    settings = StorageSettings(
        url=_required("PIN_STORAGE_URL"),
        endpoint=_optional("PIN_S3_ENDPOINT"),
        region=_optional("PIN_S3_REGION") or _optional("AWS_REGION"),
        access_key=_optional("PIN_S3_ACCESS_KEY"),
        secret_key=_optional("PIN_S3_SECRET_KEY"),
    )
    with _naming_the_setting("PIN_STORAGE_URL or a PIN_S3_* setting"):
        open_storage(settings)
    return settings


def _deployment() -> str:
    """In one letter case: another spelling would be another ledger."""
    name = _required("PIN_DEPLOYMENT").lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,62}", name):
        raise BadSetting("PIN_DEPLOYMENT must be up to 63 Latin letters, digits, `-`, `_` and `.`.")
    return name


def _public_url() -> str:
    url = _optional("PIN_PUBLIC_URL") or f"http://127.0.0.1:{_number('PORT', 8080)}"
    if _required("PIN_STORAGE_URL").startswith("s3:"):  # a folder may well serve one machine alone
        url = _required("PIN_PUBLIC_URL")
    if not re.match(r"https?://[^/\s]+(/\S*)?$", url):
        raise BadSetting("PIN_PUBLIC_URL must be an http(s) URL.")
    return url


def _jwks() -> str:
    location = without_file_scheme(_required("PIN_JWKS"))
    if not location.startswith(("http://", "https://")) and not Path(location).is_file():
        raise BadSetting("PIN_JWKS must be an http(s) URL or an existing file.")
    return location


def _origins(name: str) -> list[str]:
    listed = (_optional(name) or "").replace(",", " ").lower().split()
    origins = [origin.rstrip("/") for origin in listed]
    if not all(_ORIGIN.fullmatch(origin) for origin in origins):
        raise BadSetting(f"{name} must list origins such as https://app.example.com.")
    # A browser names an origin without its scheme's own port.
    return [re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", each) for each in origins]


def _consent_url() -> str | None:
    if not _optional("PIN_CONSENT_URL"):
        return None
    return _checked("PIN_CONSENT_URL", Url().deserialize, "an http(s) URL")


def _optional(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


def _required(name: str) -> str:
    value = _optional(name)
    if value is None:
        raise BadSetting(f"{name} is not set.")
    return value


def _checked(name: str, parse: Callable[[str], object], expected: str) -> str:
    value = _required(name)
    try:
        parse(value)
    except (ValueError, ValidationError, psycopg2.Error):
        raise BadSetting(f"{name} must be {expected}.") from None
    return value


def _number(name: str, default: int, high: int | None = None) -> int:
    with _naming_the_setting():
        return env.int(name, default, validate=Range(1, high))


@contextmanager
def _naming_the_setting(name: str = "A setting") -> Iterator[None]:
    try:
        yield
    except (EnvError, ValueError) as error:
        # Only a message that names a setting is ours. A parser's own may quote the value.
        told = str(error)
        raise BadSetting(told if _NAME.search(told) else f"{name} is not valid.") from None
