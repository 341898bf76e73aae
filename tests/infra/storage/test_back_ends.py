"""What the directory and the bucket promise."""

import random
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from io import BytesIO
from uuid import uuid4

import pytest
from structlog.testing import capture_logs

from contracts.errors import RecordNotFound, StorageUnavailable
from infra.storage import StorageSettings, open_storage
from tests.support.waiting import eventually

live = pytest.mark.live


@pytest.fixture
def bucket(weed):
    return open_storage(weed.settings)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "scans"


@pytest.fixture
def directory(folder):
    storage = open_storage(StorageSettings(folder.as_uri()))
    storage.set_up()
    return storage


@pytest.fixture(params=["directory", pytest.param("bucket", marks=live)])
def storage(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def name():
    return f"kept/{uuid4()}/file"


def read(storage, name):
    return b"".join(storage.read(name))


def test_names_are_those_right_inside_a_folder_and_above_a_mark(storage):
    folder = f"ledger/{uuid4()}"
    for name in "1", "2/a", "2/b", "3":
        storage.write(f"{folder}/{name}", BytesIO(b"content"))
    storage.write(f"{folder}0/4", BytesIO(b"content"))

    assert sorted(storage.names(folder)) == ["1", "2", "3"]
    assert sorted(storage.names(folder, after="1")) == ["2", "3"]
    assert list(storage.names(f"{folder}/missing")) == []


def assert_unavailable(storage, name):
    for call in (
        storage.ping,
        lambda: storage.write(name, BytesIO(b"other")),
        lambda: read(storage, name),
        lambda: storage.delete(name),
        lambda: list(storage.names("ledger")),
    ):
        with pytest.raises(StorageUnavailable):
            call()


def answers(storage):
    try:
        storage.ping()
    except StorageUnavailable:
        return False
    return True


def test_an_object_is_written_once(storage, name):
    content = random.Random(1).randbytes(3_000_000)

    assert storage.write(name, BytesIO(content))
    assert not storage.write(name, BytesIO(b"other"))
    assert read(storage, name) == content


def test_of_writes_at_once_exactly_one_counts(storage, name):
    with ThreadPoolExecutor(4) as pool:
        won = list(pool.map(lambda number: storage.write(name, BytesIO(bytes([number]))), range(4)))

    assert (sum(won), read(storage, name)) == (1, bytes([won.index(True)]))


def test_deleting_takes_all_under_a_name_and_nothing_beside_it(storage):
    top = f"kept/{uuid4()}"
    gone, beside = [f"{top}/one", f"{top}/two"], f"{top}.sealed/one"
    for name in (*gone, beside):
        storage.write(name, BytesIO(b"content"))

    storage.delete(top)
    storage.delete(top)

    for name in gone:
        with pytest.raises(RecordNotFound):
            read(storage, name)
    assert read(storage, beside) == b"content"


@pytest.mark.parametrize("bad", ["", "../secret", "kept/..", "/absolute", "a//b", "*"])
def test_a_name_that_is_not_a_plain_path_is_a_programming_error(storage, bad):
    with pytest.raises(ValueError, match="storage name"):
        storage.delete(bad)


@pytest.mark.parametrize("url", ["", "/scans", "file://scans", "s3://", "ftp://127.0.0.1/scans"])
def test_an_address_of_no_back_end_is_named(url):
    with pytest.raises(ValueError, match="PIN_STORAGE_URL"):
        open_storage(StorageSettings(url))


def test_the_directory_is_private(directory, folder, name):
    directory.write(name, BytesIO(b"content"))

    modes = {stat.S_IMODE(path.stat().st_mode) for path in [folder, *folder.rglob("*")]}
    assert modes == {0o700, 0o600}


def test_an_empty_mount_point_is_an_outage_and_not_an_empty_storage(directory, folder, name):
    directory.write(name, BytesIO(b"content"))
    away = folder.rename(folder.with_name("away"))
    assert_unavailable(directory, name)
    folder.mkdir()

    started = open_storage(StorageSettings(folder.as_uri()))
    assert_unavailable(started, name)
    assert list(folder.iterdir()) == []

    away.replace(folder)
    assert read(started, name) == b"content"


@live
def test_an_object_is_under_the_buckets_prefix(weed, bucket, name):
    bucket.write(name, BytesIO(b"content"))

    assert weed.get(f"profile/{name}") == b"content"


@live
@pytest.mark.parametrize("change", [{"secret_key": "wrong"}, {"url": "s3://absent/profile"}])
def test_a_wrong_key_or_bucket_is_an_outage_and_not_the_clients_fault(weed, name, change):
    storage = open_storage(replace(weed.settings, **change))

    for call in storage.ping, lambda: read(storage, name), lambda: storage.delete(name):
        with pytest.raises(StorageUnavailable):
            call()


@live
def test_a_hung_server_is_waited_for_once_and_used_again_when_it_answers(weed, bucket, name):
    bucket.write(name, BytesIO(b"content"))
    with weed.paused(), capture_logs() as logs:
        assert_unavailable(bucket, name)

    assert [entry["cause"] for entry in logs] == ["NoAnswer"]
    eventually(lambda: answers(bucket))


@live
def test_a_stopped_server_is_an_outage_until_it_is_back(weed, bucket, name):
    bucket.write(name, BytesIO(b"content"))
    with weed.stopped():
        assert_unavailable(open_storage(weed.settings), name)
        assert not answers(bucket)

    eventually(lambda: answers(bucket))
    assert read(bucket, name) == b"content"
