"""What a run writes down as it goes, reads in the logs, and keeps if it fails."""

import pickle
import shutil
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

# A process outlives an error that it did not expect, so only its log tells of one.
CRASHES = (b' crashed"', b"Traceback (most recent call last)")


class Journal:
    def __init__(self, logs):
        self.path = logs / "faults.log"
        self._logs = logs
        self._read = Counter()

    def note(self, text):
        """The second time is the one that attempts have."""
        times = f"{time.strftime('%H:%M:%S', time.gmtime())} {time.monotonic():.1f}"
        with self.path.open("a") as journal:
            journal.write(f"{times} {text}\n")

    def new_crashes(self):
        """The lines, in any log, since the last call."""
        crashes = []
        for path in self._logs.iterdir():
            with path.open("rb") as log:
                log.seek(self._read[path])
                lines = log.read().split(b"\n")[:-1]
            self._read[path] += sum(len(line) + 1 for line in lines)
            found = (line for line in lines if any(mark in line for mark in CRASHES))
            crashes += [f"{path.name}: {line.decode(errors='replace')}" for line in found]
        return crashes

    @contextmanager
    def kept_on_failure(self):
        """Yields a dictionary, for collections by name."""
        lists = {}
        try:
            yield lists
        except BaseException as error:
            error.add_note(f"The logs and the history are kept in {self._keep(lists)}")
            raise

    def _keep(self, lists):
        """In a folder that pytest will not delete. Each list is written to search, and to load."""
        folder = Path(mkdtemp(prefix="faults-"))
        for log in (*self._logs.iterdir(), *self._logs.parent.glob("*.log")):
            shutil.copy(log, folder)
        for name, things in lists.items():
            with (folder / f"{name}.txt").open("w") as text:
                lines = things.items() if isinstance(things, dict) else things
                text.writelines(f"{line!r}\n" for line in lines)
        (folder / "run.pickle").write_bytes(pickle.dumps(lists))
        return folder
