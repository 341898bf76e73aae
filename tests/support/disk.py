"""A folder on a real file system of its own, which can be filled or made read-only.

It is a tmpfs in a user namespace, so it needs no privilege and binds root too. This user's
processes reach it through /proc, and the mount ends with the shell that holds it.
"""

import errno
import os
import shutil
import subprocess
from contextlib import contextmanager
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.support.programs import program

MIB = 1024 * 1024
SIZE = 4096 * MIB  # only what is written takes memory

# Each line that it reads is the options of a remount. One to `ro` waits for files being written.
HOLDER = """
mount -t tmpfs -o size=$2 disk "$1" && echo done || exit
while read -r options; do
    tries=0
    until mount --options-mode ignore -o "remount,$options" "$1" 2>/dev/null; do
        [ $((tries += 1)) -lt 600 ] && sleep 0.05 || exit
    done
    echo done
done
"""


@contextmanager
def own_disk(folder):
    """Move `folder` to a `Disk` for this block. Nothing may write to it at the block's two ends."""
    with TemporaryDirectory() as place:
        command = [program("unshare"), "-Urm", "sh", "-c", HOLDER, "sh", place, str(SIZE)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as holder:
            if not holder.stdout.readline():
                stop = pytest.fail if os.environ.get("CI") else pytest.skip
                stop("this system lets no user mount a tmpfs in a namespace of their own")
            root = Path(f"/proc/{holder.pid}/root{place}")
            shutil.move(folder, root / "folder")
            folder.symlink_to(root / "folder")
            try:
                yield Disk(holder, root)
            finally:
                folder.unlink()
                shutil.copytree(root / "folder", folder)


class Disk:
    def __init__(self, holder, root):
        self._holder, self._ballast = holder, root / "ballast"
        self._root = root

    def fill(self, room=0):
        """Writes get ENOSPC beyond `room` bytes and whatever is deleted later."""
        self._remount(f"rw,size={shutil.disk_usage(self._root).used + room + 16 * MIB}")
        with self._ballast.open("ab", buffering=0) as ballast:
            with pytest.raises(OSError, match=rf"Errno {errno.ENOSPC}\b"):
                ballast.writelines(repeat(bytes(MIB), SIZE // MIB))
            ballast.truncate(max(0, ballast.tell() - room))

    def make_read_only(self):
        """Writes get EROFS."""
        self._remount("ro")

    def heal(self):
        self._remount(f"rw,size={SIZE}")
        self._ballast.unlink(missing_ok=True)

    def _remount(self, options):
        print(options, file=self._holder.stdin, flush=True)
        assert self._holder.stdout.readline(), f"the disk could not be made {options}"
