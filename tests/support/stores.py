"""A stack on either storage back end, with a look behind its links."""

from contextlib import contextmanager
from uuid import uuid4

import pytest

from tests.support.s3 import BUCKET

BACK_ENDS = ("directory", pytest.param("s3", marks=pytest.mark.live))


@contextmanager
def stored_in(request, open_stack, env=None):
    """For a fixture whose params are `BACK_ENDS`. `open_stack` is as `factory.stepped`."""
    if request.param == "s3":
        server = request.getfixturevalue("weed")
        own = {"PIN_STORAGE_URL": f"s3://{BUCKET}/{uuid4()}"}
        with open_stack(env=server.env | own | (env or {})) as stack:
            yield Bucket(stack, server)
    else:
        with open_stack(env=env) as stack:
            yield Directory(stack)


class Store:
    def objects_of(self, file):
        """Their bytes by name."""
        return {name: self.get(name) for name in self.names() if file["fileId"] in name}

    def parts_of(self, file):
        """Such as "original" and "page-1". A file in the clear goes by its area."""
        names = [name for name in self.names() if file["fileId"] in name]
        return {name.rpartition(".")[2] if "." in name else name.split("/")[0] for name in names}

    def name_of(self, file, part):
        (name,) = [name for name in self.objects_of(file) if name.endswith(f".{part}")]
        return name


class Directory(Store):
    separator = "_"

    def __init__(self, stack):
        self.stack = stack

    def names(self):
        files = [path for path in self.stack.storage.rglob("*") if path.is_file()]
        return [str(path.relative_to(self.stack.storage)) for path in files]

    def get(self, name):
        return (self.stack.storage / name).read_bytes()

    def put(self, name, content):
        (self.stack.storage / name).parent.mkdir(exist_ok=True)
        (self.stack.storage / name).write_bytes(content)

    @contextmanager
    def down(self):
        """As when the disk is unmounted."""
        away = self.stack.storage.rename(self.stack.folder / "unmounted")
        try:
            yield
        finally:
            away.rename(self.stack.storage)


class Bucket(Store):
    separator = "/"

    def __init__(self, stack, server):
        self.stack = stack
        self.server = server
        self._prefix = stack.env["PIN_STORAGE_URL"].rpartition("/")[2] + "/"

    def names(self):
        own = [name for name in self.server.object_names() if name.startswith(self._prefix)]
        return [name.removeprefix(self._prefix) for name in own]

    def get(self, name):
        return self.server.get(self._prefix + name)

    def put(self, name, content):
        self.server.put(self._prefix + name, content)

    def down(self):
        return self.server.stopped()
