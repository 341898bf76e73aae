"""What a deployment chooses. `manage.settings` reads it from the environment."""

from dataclasses import dataclass

from infra.handbook import HandbookSettings
from infra.kafka import KafkaSettings
from infra.keyring import KeySource
from infra.storage import StorageSettings


@dataclass(frozen=True)
class TokenSettings:
    jwks: str
    issuer: str
    audience: str
    services: frozenset[str]
    user_claim: str
    permissions_claim: str


@dataclass(frozen=True)
class SignInSettings:
    """How the staff's pages ask the identity provider for tokens. Browsers read all of it."""

    issuer: str
    client_id: str
    scope: str
    parameters: dict[str, str]
    origins: list[str]


@dataclass(frozen=True)
class Limits:
    body_bytes: int
    nesting: int
    requests_per_minute: int
    parked_per_account: int
    in_flight: int
    command_wait: float
    scan_quota_mib: int


@dataclass(frozen=True, repr=False)
class Settings:
    database_url: str
    redis_url: str
    kafka: KafkaSettings
    key_source: KeySource
    key_cache_seconds: float
    host: str | None
    port: int
    public_url: str
    metrics_host: str
    metrics_port: int
    cors_origins: list[str]
    frame_origins: list[str]
    consent_url: str | None
    tokens: TokenSettings
    sign_in: SignInSettings | None
    limits: Limits
    handbook: HandbookSettings
    storage: StorageSettings
    deployment: str
    kyc_retention_years: int
    worker_threads: int
    drawing_slots: int
    verification_enabled: bool
