"""Scans in an S3 bucket, under `staged/` and `kept/`.

`keep` reads the upload once, checks it and writes those very bytes with `If-None-Match: *`. A
copy inside the storage would be cheaper, but its only guard against a change after the check is
the ETag, an MD5, and few servers can make a copy conditional on its target.
"""

import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from botocore.exceptions import ClientError

from contracts.errors import RecordNotFound, StorageUnavailable
from infra.deadline import PATIENCE, Deadline
from infra.storage import content
from infra.storage.base import LINK_LIFE, Link, StorageSettings, checked_key, link_expiry
from infra.storage.s3_clients import Clients

PIECE_BYTES = 1024 * 1024
# Moving a whole scan gets extra time at this rate, once the storage has shown that it answers.
SLOWEST_BYTES_PER_SECOND = 4 * 1024 * 1024


class S3Storage:
    def __init__(self, bucket: str, prefix: str, settings: StorageSettings) -> None:
        self._bucket = bucket
        self._prefix = f"{prefix}/" if prefix else ""
        self._clients = Clients(settings)
        self.origin = self._clients.origin(bucket)
        self._deadline = Deadline("storage", StorageUnavailable)
        # Signing needs only credentials, so links are still made while the storage hangs.
        self._signing = Deadline("storage credentials", StorageUnavailable)
        self._turns: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._turns_guard = threading.Lock()

    def set_up(self) -> None:
        """The bucket is the operator's to make."""

    def ping(self) -> None:
        self._deadline.call(lambda: self._clients.inner.head_bucket(Bucket=self._bucket))

    def upload_link(self, key: str, content_type: str, size: int) -> Link:
        expires_at = link_expiry()
        url = self._sign(
            "put_object", Key=self._staged(key), ContentType=str(content_type), ContentLength=size
        )
        # Content-Length is signed too, but clients set it themselves and browsers insist on that.
        return Link(url, "PUT", {"Content-Type": str(content_type)}, expires_at)

    def download_link(self, key: str, file_name: str, content_type: str) -> Link:
        expires_at = link_expiry()
        url = self._sign(
            "get_object",
            Key=self._kept(key),
            ResponseContentType=str(content_type),
            ResponseContentDisposition=content.content_disposition(file_name, content_type),
            ResponseCacheControl="no-store",
        )
        return Link(url, "GET", {}, expires_at)

    def keep(self, key: str, content_type: str, size: int) -> None:
        staged, kept = self._staged(key), self._kept(key)
        # Rival writes are safe, but some servers make each loser wait a second for the object.
        with self._turn(key):
            if self._holds(kept, content_type, size):
                return
            promote = partial(self._promote, staged, kept, content_type, size)
            self._deadline.call(promote, extra_seconds=PATIENCE + size / SLOWEST_BYTES_PER_SECOND)
        # Another process may have won, so what counts is what is there now.
        if not self._holds(kept, content_type, size):
            raise content.invalid(content.NOT_UPLOADED)

    def read(self, key: str) -> Iterator[bytes]:
        kept, offset, size = self._kept(key), 0, 1
        while offset < size:
            found = self._deadline.call(partial(self._piece, kept, offset, PIECE_BYTES))
            if found is None:
                raise RecordNotFound
            piece, size = found
            offset += PIECE_BYTES
            yield piece

    def discard_upload(self, key: str) -> None:
        self._remove(self._staged(key))

    def delete(self, key: str) -> None:
        self._remove(self._staged(key))
        self._remove(self._kept(key))

    def _staged(self, key: str) -> str:
        return f"{self._prefix}staged/{checked_key(key)}"

    def _kept(self, key: str) -> str:
        return f"{self._prefix}kept/{checked_key(key)}"

    def _turn(self, key: str) -> threading.Lock:
        with self._turns_guard:
            return self._turns.setdefault(key, threading.Lock())

    def _holds(self, name: str, content_type: str, size: int) -> bool:
        """Whether the object exists. One that is not as declared raises ScanInvalid."""
        found = self._deadline.call(partial(self._piece, name, 0, content.HEAD_BYTES))
        if found is None:
            return False
        head, actual = found
        content.check_size(actual, size)
        content.check_type(head, content_type)
        return True

    def _promote(self, staged: str, kept: str, content_type: str, size: int) -> None:
        try:
            upload = self._clients.inner.get_object(Bucket=self._bucket, Key=staged)
        except self._clients.inner.exceptions.NoSuchKey:
            return
        with closing(upload["Body"]) as body:
            content.check_size(upload["ContentLength"], size)
            scan = body.read()
        content.check_type(scan, content_type)
        try:
            self._put_once(kept, scan, content_type)
        except ClientError as error:
            if error.response["Error"]["Code"] != "PreconditionFailed":
                raise

    def _put_once(self, name: str, scan: bytes, content_type: str) -> None:
        put = partial(self._clients.inner.put_object, Bucket=self._bucket, Key=name, Body=scan)
        try:
            put(ContentType=str(content_type), IfNoneMatch="*")
        except ClientError as error:
            # Amazon's answer to two conditional writes at once. It asks for a repeat.
            if error.response["Error"]["Code"] != "ConditionalRequestConflict":
                raise
            put(ContentType=str(content_type), IfNoneMatch="*")

    def _piece(self, name: str, offset: int, length: int) -> tuple[bytes, int] | None:
        """Part of an object, with the size of the whole."""
        span = f"bytes={offset}-{offset + length - 1}"
        with suppress(self._clients.inner.exceptions.NoSuchKey):
            answer = self._clients.inner.get_object(Bucket=self._bucket, Key=name, Range=span)
            with closing(answer["Body"]) as body:
                size = int(answer["ContentRange"].rpartition("/")[2])
                return body.read(), size
        return None

    def _remove(self, name: str) -> None:
        self._deadline.call(
            lambda: self._clients.inner.delete_object(Bucket=self._bucket, Key=name)
        )

    def _sign(self, operation: str, **parameters: Any) -> str:
        return self._signing.call(
            lambda: self._clients.public.generate_presigned_url(
                operation, {"Bucket": self._bucket, **parameters}, int(LINK_LIFE.total_seconds())
            )
        )
