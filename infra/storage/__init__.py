"""Where scans and the ledger are kept: an S3 bucket or, on one machine, a directory."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

from infra.storage.base import Storage, StorageSettings
from infra.storage.directory import DirectoryStorage

__all__ = ["Storage", "StorageSettings", "open_storage"]


def open_storage(settings: StorageSettings) -> Storage:
    """Make no network call. Settings that cannot work raise a ValueError that names them."""
    url = urlsplit(settings.url)
    if url.scheme == "s3" and url.netloc:
        from infra.storage.s3 import S3Storage

        return S3Storage(url.netloc, url.path.strip("/"), settings)
    if url.scheme == "file" and not url.netloc and url.path.startswith("/"):
        return DirectoryStorage(Path(unquote(url.path)))
    raise ValueError("PIN_STORAGE_URL must be s3://bucket/prefix or file:///directory")
