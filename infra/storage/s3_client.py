"""The boto3 client, made at first use because the search for credentials may go to the network."""

import threading
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import boto3
import botocore.session
from botocore import UNSIGNED
from botocore.config import Config
from botocore.exceptions import BotoCoreError, NoCredentialsError

from infra.deadline import SOCKET_TIMEOUT
from infra.outgoing import authorities, proxies_for
from infra.storage.base import StorageSettings

if TYPE_CHECKING:
    from types_boto3_s3 import S3Client


_making = threading.RLock()  # a session is not safe for threads


@cache
def _session(settings: StorageSettings) -> boto3.Session:
    """It holds 15 MB of S3's description, so the check of the settings shares it."""
    core = botocore.session.get_session()
    session = boto3.Session(
        settings.access_key, settings.secret_key, region_name=settings.region, botocore_session=core
    )
    core.set_config_variable("ca_bundle", core.get_config_variable("ca_bundle") or authorities())
    return session


class LazyClient:
    def __init__(self, settings: StorageSettings, bucket: str) -> None:
        if bool(settings.access_key) != bool(settings.secret_key):
            raise ValueError("PIN_S3_ACCESS_KEY and PIN_S3_SECRET_KEY go together")
        if settings.endpoint and urlsplit(settings.endpoint).scheme not in ("http", "https"):
            raise ValueError("PIN_S3_ENDPOINT must be an http(s) address")
        self._endpoint = settings.endpoint
        self._session = _session(settings)
        self._made: S3Client | None = None
        try:  # an unsigned link has boto3 check the names, and calls nobody
            link = self._new(UNSIGNED, {}).generate_presigned_url("head_bucket", {"Bucket": bucket})
        except (BotoCoreError, ValueError):
            raise ValueError(
                "PIN_STORAGE_URL, PIN_S3_REGION or the endpoint is not valid"
            ) from None
        self._proxies = proxies_for(link)

    def __call__(self) -> "S3Client":
        with _making:
            if self._made is None:
                # A client that found no credentials would never look again.
                if self._session.get_credentials() is None:
                    raise NoCredentialsError
                self._made = self._new("s3v4", self._proxies)
            return self._made

    def _new(self, signature: object, proxies: dict[str, str]) -> "S3Client":
        config = Config(
            signature_version=signature,  # type: ignore[arg-type]
            connect_timeout=SOCKET_TIMEOUT,
            read_timeout=SOCKET_TIMEOUT,
            # One repeat, for a pooled connection that the server has closed.
            retries={"mode": "standard", "total_max_attempts": 2},
            proxies=proxies,
            max_pool_connections=32,
            s3={"addressing_style": "path" if self._endpoint else "virtual"},
            # Only Amazon is sure to understand the newer checksums.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        with _making:
            return self._session.client("s3", endpoint_url=self._endpoint, config=config)
