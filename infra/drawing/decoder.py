"""Having a file drawn by a process of its own, which is trusted with nothing and for nothing."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from threading import Timer
from typing import IO, Annotated, TypeVar, cast

import msgspec

from contracts.kit.values import Value
from contracts.scan_file import MAX_PAGES, Flaw, Flawed, ScanType
from infra.drawing.confinement import FILE_SECONDS

T = TypeVar("T")

PAGE_SECONDS = 20.0
MAX_DRAWN_BYTES = 256 * 1024 * 1024

# It starts from nothing, so it has none of our memory, settings or open files.
COMMAND = (sys.executable, "-P", "-S", "-m", "infra.drawing")
_INHERITED = ("LD_LIBRARY_PATH", "PYTHONHOME")

_Side = Annotated[int, msgspec.Meta(ge=1, le=2**14)]
_Length = Annotated[int, msgspec.Meta(ge=1, le=2**24)]


class _Report(Value, tag_field="step", tag=lambda name: name.removeprefix("_")): ...


class _Begun(_Report):
    type: ScanType


class _Page(_Report):
    size: tuple[_Side, _Side]
    lengths: tuple[_Length, _Length]


class _Refused(_Report):
    flaw: Flaw


class _Done(_Report): ...


class _Broken(_Report): ...


_REPORTS = msgspec.json.Decoder(_Begun | _Page | _Refused | _Done | _Broken)


class Drawn(Value):
    type: ScanType
    sizes: list[tuple[int, int]]


def draw(content: Iterable[bytes], keep: Callable[[int, bytes, bytes], None]) -> Drawn:
    """Give `keep` each page's number, from 1, its JPEG and its thumbnail, or raise `Flawed`."""
    with _Decoder() as decoder:
        decoder.feed(content)
        begun = decoder.report()
        if not isinstance(begun, _Begun):
            raise RuntimeError("the decoder did not start")
        sizes: list[tuple[int, int]] = []
        while isinstance(report := decoder.report(), _Page) and len(sizes) < MAX_PAGES:
            sizes.append(report.size)
            keep(len(sizes), *map(decoder.read, report.lengths))
        if isinstance(report, _Broken):
            raise RuntimeError("the decoder lacks a library")
        if not (isinstance(report, _Done) and sizes):
            raise Flawed(Flaw.DAMAGED)
        return Drawn(begun.type, sizes)


class _Decoder(subprocess.Popen[bytes]):
    def __init__(self) -> None:
        env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        # An arena for each thread would use up the address space, by which memory is capped.
        env |= {"PYTHONPATH": os.pathsep.join(sys.path), "MALLOC_ARENA_MAX": "1"}
        pipe = subprocess.PIPE
        # What decoders print may quote the file.
        super().__init__(COMMAND, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=env)
        # From its start, since loading the libraries is much of a photograph's cost.
        os.setpriority(os.PRIO_PROCESS, self.pid, os.nice(0) + 5)
        self._input, self._output = cast(IO[bytes], self.stdin), cast(IO[bytes], self.stdout)
        self._seconds_left, self._bytes_left = float(FILE_SECONDS), MAX_DRAWN_BYTES
        self._has_begun = False

    def __exit__(self, *_: object) -> None:
        self.kill()
        with suppress(BrokenPipeError):
            self._input.close()
        self._output.close()
        self.wait()

    def feed(self, content: Iterable[bytes]) -> None:
        self._input.writelines(content)
        self._input.close()

    def report(self) -> _Report | None:
        """None if it never started, which is no fault of the file's."""
        line = self._in_time(lambda: self._output.readline(1000))
        try:
            report: _Report = _REPORTS.decode(line)
        except msgspec.DecodeError:
            if self._has_begun:
                raise Flawed(self._cause_of_death()) from None
            return None
        if isinstance(report, _Refused):
            raise Flawed(report.flaw)
        self._has_begun = True
        return report

    def read(self, length: int) -> bytes:
        self._bytes_left -= length
        if self._bytes_left < 0:
            raise Flawed(Flaw.TOO_COSTLY)
        picture = self._in_time(lambda: self._output.read(length))
        if len(picture) < length:
            raise Flawed(self._cause_of_death())
        return picture

    def _in_time(self, wait: Callable[[], T]) -> T:
        timer = Timer(min(PAGE_SECONDS, self._seconds_left), self.kill)
        timer.daemon, started = True, time.monotonic()
        timer.start()
        try:
            return wait()
        finally:
            timer.cancel()
            self._seconds_left -= time.monotonic() - started

    def _cause_of_death(self) -> Flaw:
        """We and the kernel kill for time or memory. PDFium traps when it gets no more."""
        limits = signal.SIGKILL, signal.SIGXCPU, signal.SIGTRAP, signal.SIGABRT
        return Flaw.TOO_COSTLY if -self._in_time(self.wait) in limits else Flaw.DAMAGED
