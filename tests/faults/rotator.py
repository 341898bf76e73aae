"""Plays the operator, who rotates the master key by the runbook and repeats what fails."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

from manage.local.service import ServiceProcess
from tests.support.rotation import key_file

RETRY_SECONDS = 2
PATIENCE_SECONDS = 600  # for a rotation that is under way when the faults end


class Rotator:
    def __init__(self, stack, journal):
        self.done = 0
        self._stack, self._journal = stack, journal
        self._keys, self._env = key_file(stack), stack.environment()
        self._pool = ThreadPoolExecutor(1)
        self._rotations = []
        self._stopping = Event()

    def __enter__(self):
        return self

    def __exit__(self, error, *_):
        try:
            for rotation in () if error else self._rotations:
                rotation.result(PATIENCE_SECONDS)
        finally:
            self._stopping.set()
            self._pool.shutdown()

    def begin(self):
        """It starts when the one before has ended."""
        self._rotations.append(self._pool.submit(self._rotate))

    def require_working(self):
        for rotation in self._rotations:
            if rotation.done():
                rotation.result()

    def _rotate(self):
        self._journal.note("a rotation begins")
        self._insist("keys", "add")
        *old, new = sorted(self._keys.read().keys)  # an `add` that failed may have left a key too
        self._insist("keys", "activate", new)
        for version in old:
            self._insist("reencrypt")
            while not self._succeeds("keys", "retire", version, "--yes"):
                self._insist("reencrypt")
        assert list(self._keys.read().keys) == [new]
        self.done += 1
        self._journal.note(f"only key {new} is left")

    def _insist(self, *arguments):
        while not self._succeeds(*arguments):
            self._stopping.wait(RETRY_SECONDS)

    def _succeeds(self, *arguments):
        logs = self._stack.folder / "logs"
        command = ServiceProcess("operator", list(map(str, arguments)), logs, self._env)
        command.launch()
        while command.is_running and not self._stopping.wait(0.1):
            pass
        command.stop()
        assert not self._stopping.is_set(), f"the rotation did not get past {arguments}"
        return command.exit_code == 0
