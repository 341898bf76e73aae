"""A stack on either storage back end, with a look behind its links."""

from contextlib import contextmanager

import pytest

BACK_ENDS = ("directory", pytest.param("s3", marks=pytest.mark.live))


@contextmanager
def stored_in(request, open_stack, env=None):
    """For a fixture whose params are `BACK_ENDS`. `open_stack` is as `factory.stepped`."""
    if request.param == "s3":
        server = request.getfixturevalue("weed")
        with open_stack(env=server.env | (env or {})) as stack:
            yield Bucket(stack, server)
    else:
        with open_stack(env=env) as stack:
            yield Directory(stack)


class Directory:
    def __init__(self, stack):
        self.stack = stack

    def areas_with(self, file):
        """Which of "staged" and "kept" hold a copy."""
        return {path.parent.name for path in self.stack.storage.glob(f"*/*{file['fileId']}*")}

    @contextmanager
    def down(self):
        """As when the disk is unmounted."""
        away = self.stack.storage.rename(self.stack.folder / "unmounted")
        try:
            yield
        finally:
            away.rename(self.stack.storage)


class Bucket:
    def __init__(self, stack, server):
        self.stack = stack
        self.server = server

    def areas_with(self, file):
        return {name.split("/")[1] for name in self.server.object_names() if file["fileId"] in name}

    def down(self):
        return self.server.stopped()
