"""boto3 clients for the two addresses of one storage: ours, and the one that browsers reach."""

import logging
import threading
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import boto3
from botocore import UNSIGNED
from botocore.config import Config
from botocore.exceptions import BotoCoreError, NoCredentialsError

from infra.deadline import SOCKET_TIMEOUT
from infra.storage.base import StorageSettings, origin_of

if TYPE_CHECKING:
    from types_boto3_s3 import S3Client


class Clients:
    def __init__(self, settings: StorageSettings) -> None:
        _check(settings)
        # At DEBUG it logs whatever it signs, file names included.
        logging.getLogger("botocore").setLevel(logging.WARNING)
        self._inner_endpoint = settings.endpoint
        self._public_endpoint = settings.public_endpoint or settings.endpoint
        self._session = boto3.Session(
            settings.access_key, settings.secret_key, region_name=settings.region
        )
        self._made: dict[str | None, S3Client] = {}
        self._making = threading.Lock()

    @property
    def inner(self) -> "S3Client":
        return self._signed(self._inner_endpoint)

    @property
    def public(self) -> "S3Client":
        return self._signed(self._public_endpoint)

    def origin(self, bucket: str) -> str:
        """Ask boto3, which alone knows whether the bucket goes in the host or in the path."""
        try:
            client = self._new(self._public_endpoint, UNSIGNED)
            url = client.generate_presigned_url("get_object", {"Bucket": bucket, "Key": "any"})
        except (BotoCoreError, ValueError):
            raise ValueError("PIN_STORAGE_URL, PIN_S3_REGION or an endpoint is not valid") from None
        return origin_of(url)

    def _signed(self, endpoint: str | None) -> "S3Client":
        """Made at first use, because the search for credentials may go to the network."""
        with self._making:
            if endpoint not in self._made:
                # A client that found no credentials would never look again.
                if self._session.get_credentials() is None:
                    raise NoCredentialsError
                self._made[endpoint] = self._new(endpoint, "s3v4")
            return self._made[endpoint]

    def _new(self, endpoint: str | None, signature: object) -> "S3Client":
        config = Config(
            signature_version=signature,  # type: ignore[arg-type]
            connect_timeout=SOCKET_TIMEOUT,
            read_timeout=SOCKET_TIMEOUT,
            # One repeat, for a pooled connection that the server has closed.
            retries={"mode": "standard", "total_max_attempts": 2},
            max_pool_connections=32,
            # Left alone, Amazon's links go to a global host that a new bucket redirects from.
            s3={"addressing_style": "path" if endpoint else "virtual"},
            # Only Amazon is sure to understand the newer checksums.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        return self._session.client("s3", endpoint_url=endpoint, config=config)


def _check(settings: StorageSettings) -> None:
    if bool(settings.access_key) != bool(settings.secret_key):
        raise ValueError("PIN_S3_ACCESS_KEY and PIN_S3_SECRET_KEY go together")
    for endpoint in (settings.endpoint, settings.public_endpoint):
        if endpoint and urlsplit(endpoint).scheme not in ("http", "https"):
            raise ValueError("PIN_S3_ENDPOINT and its public twin must be http(s) addresses")
