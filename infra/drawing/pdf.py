"""The pages of a PDF."""

import math
import re
from collections.abc import Iterator

import pypdfium2
from PIL import Image
from pypdfium2 import raw

from contracts.scan_file import MAX_PAGES, MAX_PIXELS, Flaw, Flawed
from infra.drawing.fonts import OneFont
from infra.drawing.pictures import PAGE_PIXELS, scale_to_fit

TEXT_PIXELS = 5_000_000  # about 230 dots an inch on A4


def pages(content: bytes) -> Iterator[Image.Image]:
    OneFont().setup()
    document = _open(content[content.index(b"%PDF-") :])
    if len(document) > MAX_PAGES:
        raise Flawed(Flaw.TOO_MANY_PAGES)
    document.init_forms()  # or filled fields stay blank
    for page in document:
        width, height = page.get_size()
        yield page.render(scale_to_fit(width, height, _pixels_for(page))).to_pil()
        page.close()


def _open(content: bytes) -> pypdfium2.PdfDocument:
    # PDFium mends a file that was cut short, and draws what it lacks as blank paper.
    _, end, rest = content.rpartition(b"%%EOF")
    if not end or re.search(rb"\d\s+\d{1,5}\s+obj\b", rest):
        raise Flawed(Flaw.DAMAGED)
    try:
        return pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Flawed(Flaw.PASSWORD_PROTECTED) from None
        raise


def _pixels_for(page: pypdfium2.PdfPage) -> int:
    """Enough for its largest picture to keep its detail, as far as a page's limit allows."""
    pictures = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
    largest = max(pictures, key=lambda each: math.prod(each.get_px_size()), default=None)
    if largest is None:
        return TEXT_PIXELS
    pixels: int = math.prod(largest.get_px_size())
    if pixels > MAX_PIXELS:
        raise Flawed(Flaw.TOO_MANY_PIXELS)
    left, bottom, right, top = largest.get_bounds()
    times = math.prod(page.get_size()) / max(1, (right - left) * (top - bottom))
    return min(PAGE_PIXELS, max(TEXT_PIXELS, pixels, int(pixels * times)))
