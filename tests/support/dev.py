"""`pin-profile dev`, run as a person runs it."""

import json
import re
import signal
import subprocess

from manage.local.process import Process
from manage.local.service import PIN_PROFILE
from tests.support.clients import User
from tests.support.programs import program
from tests.support.stack import clean_environment


class Dev(Process):
    """Runs in the folder `home`, and keeps its data in `home/.dev` unless told otherwise."""

    def __init__(self, home, *options, executable=PIN_PROFILE, env=None, name="dev"):
        command = [*executable, "dev", "--port", "0", *options]
        super().__init__(name, command, home / f"{name}.log", clean_environment() | (env or {}))
        self.home = home
        self.folder = home / ".dev"
        self.executable = executable

    def launch(self):
        # Under nohup it would inherit a deafness to SIGHUP.
        inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)
        try:
            self._spawn(cwd=self.home)
        finally:
            signal.signal(signal.SIGHUP, inherited)

    def is_ready(self):
        return "Press Ctrl-C" in self.output()

    def settings(self):
        return dict(line.split("=", 1) for line in (self.folder / "env").read_text().splitlines())

    def pin_profile(self, *arguments, **options):
        """Run another command of the same installation, and return what it prints."""
        options = {"cwd": self.home, "env": self.env} | options
        return subprocess.check_output([*self.executable, *arguments], text=True, **options).strip()

    def demo_investor(self):
        token = self.pin_profile("token", "--role", "investor")
        return User(self.settings()["PIN_PUBLIC_URL"], token, None)

    def run_printed_curl(self):
        program("curl")
        (command,) = re.findall(r"^curl .*?[^\\]$", self.output(), re.MULTILINE | re.DOTALL)
        answer = subprocess.check_output(command, shell=True, env=self.env | {"no_proxy": "*"})
        return json.loads(answer)
