"""The decoder's process. It reads a file on standard input, and reports in lines of JSON.

A page's line is followed by its two JPEGs. `infra.drawing.decoder` is the other end.
"""

import json
import os
import sys
from collections.abc import Iterator
from io import BytesIO

from PIL import Image

from contracts.scan_file import Flaw, Flawed, ScanType
from infra.drawing import pictures
from infra.drawing.confinement import confine
from infra.drawing.formats import type_of

THUMBNAIL = 240, 240


def main() -> None:
    content = sys.stdin.buffer.read()
    try:
        kind = type_of(content)
        pages = _undrawn_pages(content, kind)
        confine()
        _report("Begun", type=kind)
        _draw(pages)
        _report("Done")
    except Flawed as flawed:
        _report("Refused", flaw=flawed.flaw)
    except ImportError:
        _report("Broken")


def _undrawn_pages(content: bytes, kind: ScanType) -> Iterator[Image.Image]:
    """Both are generators, so nothing is decoded yet."""
    if kind is not ScanType.PDF:
        return pictures.pages(content, kind)
    from infra.drawing import pdf  # a photograph need not wait for it to load

    return pdf.pages(content)


def _draw(pages: Iterator[Image.Image]) -> None:
    try:
        for page in pages:
            size, whole = page.size, _jpeg(page)
            page.thumbnail(THUMBNAIL)
            small = _jpeg(page)
            _report("Page", whole, small, size=size, lengths=[len(whole), len(small)])
    except (Flawed, ImportError):
        raise
    except MemoryError:
        raise Flawed(Flaw.TOO_COSTLY) from None
    except Exception:
        raise Flawed(Flaw.DAMAGED) from None


def _jpeg(page: Image.Image) -> bytes:
    page.info = {}  # or Pillow copies the comment
    file = BytesIO()
    page.save(file, "JPEG", quality=85)
    return file.getvalue()


def _report(step: str, *pictures: bytes, **values: object) -> None:
    sys.stdout.buffer.writelines([json.dumps({"step": step, **values}).encode(), b"\n", *pictures])
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
    os._exit(0)  # freeing everything in good order would only take time
