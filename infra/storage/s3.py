"""Objects in an S3 bucket."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import IO, TYPE_CHECKING, Any

from botocore.exceptions import ClientError
from botocore.response import StreamingBody

from contracts.errors import RecordNotFound, StorageUnavailable
from infra.deadline import PATIENCE, Deadline
from infra.storage.base import StorageSettings, checked
from infra.storage.refusals import Cause, refused
from infra.storage.s3_client import LazyClient

if TYPE_CHECKING:
    from types_boto3_s3.type_defs import ListObjectsV2OutputTypeDef

# Each is read on a new thread, and stays in that thread's arena of the allocator.
PIECE_BYTES = 256 * 1024
SMALL_BYTES = 128 * 1024
# Writing gets extra time at this rate.
SLOWEST_BYTES_PER_SECOND = 1024 * 1024


class S3Storage:
    separator = "/"

    def __init__(self, bucket: str, prefix: str, settings: StorageSettings) -> None:
        self._bucket = bucket
        self._prefix = f"{prefix}/" if prefix else ""
        self._client = LazyClient(settings, bucket)
        self._deadline = Deadline("storage", StorageUnavailable)

    def set_up(self) -> None:
        """The bucket is the operator's to make."""

    def ping(self, *, for_writing: bool = False) -> None:
        self._deadline.call(lambda: self._client().head_bucket(Bucket=self._bucket))

    def write(self, name: str, content: IO[bytes]) -> bool:
        extra = PATIENCE + content.seek(0, os.SEEK_END) / SLOWEST_BYTES_PER_SECOND
        return self._deadline.call(partial(self._put_once, self._key(name), content), extra)

    def read(self, name: str) -> Iterator[bytes]:
        body = self._deadline.call(partial(self._open, self._key(name)))
        if isinstance(body, bytes):
            yield body
            return
        with closing(body):
            while piece := self._deadline.call(partial(body.read, PIECE_BYTES)):
                yield piece

    def names(self, folder: str, after: str = "") -> Iterator[str]:
        prefix = f"{self._key(folder)}/"
        pages = iter(self._deadline.call(partial(self._pages, prefix, after)))
        while page := self._deadline.call(partial(next, pages, None)):
            keys = [each["Key"] for each in page.get("Contents", [])]
            keys += [each["Prefix"] for each in page.get("CommonPrefixes", [])]
            names = (key.removeprefix(prefix).rstrip("/") for key in keys)
            yield from (name for name in names if name > after)

    def delete(self, name: str) -> None:
        # One by one: deleting many at once needs a checksum that not every server knows.
        for key in self._deadline.call(partial(self._keys_at, self._key(name))):
            self._deadline.call(partial(self._remove, key))

    def _key(self, name: str) -> str:
        return self._prefix + checked(name)

    def _put_once(self, key: str, content: IO[bytes], *, is_repeat: bool = False) -> bool:
        content.seek(0)
        try:
            self._client().put_object(Bucket=self._bucket, Key=key, Body=content, IfNoneMatch="*")
        except ClientError as error:
            code = error.response["Error"]["Code"]
            # Amazon's answer to two conditional writes at once. It asks for a repeat.
            if code == "ConditionalRequestConflict" and not is_repeat:
                return self._put_once(key, content, is_repeat=True)
            if code != "PreconditionFailed":
                raise _refusal(error) from None
            return False
        return True

    def _open(self, key: str) -> StreamingBody | bytes:
        """A small object is read at once, since each call under the deadline takes a thread."""
        try:
            found = self._client().get_object(Bucket=self._bucket, Key=key)
        except self._client().exceptions.NoSuchKey:
            raise RecordNotFound from None
        is_small = 0 < found.get("ContentLength", 0) <= SMALL_BYTES
        return found["Body"].read() if is_small else found["Body"]

    def _pages(self, prefix: str, after: str) -> "Iterable[ListObjectsV2OutputTypeDef]":
        listing = self._client().get_paginator("list_objects_v2")
        start: dict[str, Any] = {"StartAfter": prefix + after} if after else {}
        return listing.paginate(Bucket=self._bucket, Prefix=prefix, Delimiter="/", **start)

    def _keys_at(self, key: str) -> list[str]:
        listing = self._client().get_paginator("list_objects_v2")
        pages = listing.paginate(Bucket=self._bucket, Prefix=key)
        found = [each["Key"] for page in pages for each in page.get("Contents", [])]
        return [each for each in found if f"{each}/".startswith(f"{key}/")]

    def _remove(self, key: str) -> None:
        try:
            self._client().delete_object(Bucket=self._bucket, Key=key)
        except ClientError as error:
            raise _refusal(error) from None


def _refusal(error: ClientError) -> StorageUnavailable:
    """Amazon's buckets never fill up. Other servers say so with 507, or with a code for quotas."""
    code, status = (
        error.response["Error"]["Code"],
        error.response["ResponseMetadata"]["HTTPStatusCode"],
    )
    cause: Cause = "denied" if status == 403 else "other"
    return refused("storage", "full" if status == 507 or "Quota" in code else cause, code[:64])
