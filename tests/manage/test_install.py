"""The package works by itself: installed into an empty environment, far from the checkout."""

import shutil
import subprocess
import sys

import pytest

from manage.local.family import PASSPORT
from tests.support.clients import ADMIN, Client, succeeded
from tests.support.dev import Dev
from tests.support.factory import running
from tests.support.programs import ROOT, program

pytestmark = pytest.mark.install

AUTHOR = ["-c", "user.name=Specimen", "-c", "user.email=specimen@example.com"]


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def source(tmp_path):
    """What git would commit now, so that the test sees work in progress and no build leftovers."""
    listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    copy = tmp_path / "source"
    for name in run(program("git"), *listing, cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    return copy


def wheel(source):
    folder = source.parent / "wheels"
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, cwd=source)
    (path,) = folder.iterdir()
    return path


def git_url(source):
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", *AUTHOR, "commit", "--no-gpg-sign", "--no-verify", "-m", "Copy", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_runs_the_main_job(package, source, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    scripts = tmp_path / "environment/bin"
    run(sys.executable, "-m", "venv", scripts.parent, cwd=tmp_path)
    # The pins choose versions only: what gets installed is what the package asks for.
    options = ["--no-compile", "--constraint", ROOT / "requirements.txt"]
    run(scripts / "pip", "install", *options, package(source), cwd=tmp_path)
    shutil.rmtree(source)
    # A project of the user's own, whose package must not be taken for ours.
    (tmp_path / "models").mkdir()
    (tmp_path / "models/__init__.py").touch()

    dev = Dev(tmp_path, executable=[scripts / "pin-profile"])
    del dev.env["PYTHONPATH"]
    with running(dev):
        passport, _, _ = dev.run_printed_curl()["documents"]
        visitor = dev.demo_investor().at("")
        operator = Client(visitor.url, dev.pin_profile("token", "--role", "ops"), ADMIN)

        assert passport["fields"].items() >= PASSPORT.items()
        assert succeeded(visitor.get("/openapi.json"))["paths"]
        for path in "/docs", "/account", "/static/account/main.js", "/static/vendor/lit.js":
            assert visitor.get(path).status_code == 200
        for page in "runbooks/alerts", "monitoring":
            assert succeeded(operator.get(f"/ops/manual?page={page}"))["nodes"]
