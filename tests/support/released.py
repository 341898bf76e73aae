"""The last release, installed from this repository's history."""

import subprocess
import sys

from tests.support.programs import ROOT

COMMIT = "35ec408de48dbe1572b0b93d2129b8747ab9acb8"


def install_released(folder):
    """Returns the PYTHONPATH under which `pin-profile` is that release, on today's libraries."""
    archive, installed = folder / "released.tar", folder / "released"
    pip = sys.executable, "-m", "pip", "install", "--no-deps", "--target", installed, archive
    for command in ("git", "-C", ROOT, "archive", "--output", archive, COMMIT), pip:
        ended = subprocess.run(command, capture_output=True, text=True, timeout=600)
        assert ended.returncode == 0, ended.stdout + ended.stderr
    return installed
