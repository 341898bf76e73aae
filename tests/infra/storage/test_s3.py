"""What only the S3 back end has: a prefix, two endpoints and a server that may fail."""

from dataclasses import replace

import pytest
from structlog.testing import capture_logs

from contracts.errors import StorageUnavailable
from contracts.scan import ScanType
from infra.storage import open_storage
from tests.support.storage import JPEG, assert_unavailable, attach, follow, kept_bytes
from tests.support.waiting import eventually
from web.site.files import file_routes

pytestmark = pytest.mark.live


def test_a_bucket_needs_no_routes(bucket):
    assert file_routes(bucket) == []


def test_a_kept_scan_is_one_object_under_the_prefix(weed, bucket, key):
    attach(bucket, key)
    bucket.discard_upload(key)
    assert [name for name in weed.object_names() if key in name] == [f"profile/kept/{key}"]


def test_links_are_signed_for_the_public_endpoint(weed, key):
    public = weed.endpoint.replace("127.0.0.1", "localhost")
    storage = open_storage(replace(weed.settings, public_endpoint=public))
    assert attach(storage, key).url.startswith(public)
    assert storage.origin == public


@pytest.mark.parametrize("change", [{"secret_key": "wrong"}, {"url": "s3://absent/profile"}])
def test_a_wrong_key_or_bucket_is_an_outage_and_not_the_clients_fault(weed, key, change):
    assert_unavailable(open_storage(replace(weed.settings, **change)), key)


def test_a_hung_server_is_waited_for_once_and_used_again_when_it_answers(weed, bucket, key):
    attach(bucket, key)
    with weed.paused(), capture_logs() as logs:
        assert_unavailable(bucket, key)
        link = bucket.download_link(key, "scan", ScanType.JPEG)
    assert [entry["cause"] for entry in logs] == ["NoAnswer"]
    assert follow(link).content == JPEG
    eventually(lambda: answers(bucket))


def answers(storage):
    try:
        storage.ping()
    except StorageUnavailable:
        return False
    return True


def test_a_stopped_server_is_an_outage_until_it_is_back(weed, bucket, key):
    attach(bucket, key)
    with weed.stopped():
        assert_unavailable(open_storage(weed.settings), key)
        assert not answers(bucket)
    eventually(lambda: answers(bucket))
    assert kept_bytes(bucket, key) == JPEG
