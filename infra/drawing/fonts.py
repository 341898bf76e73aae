"""One font for all text whose own is not embedded. Left to itself, PDFium drops Cyrillic."""

import ctypes
from importlib.resources import files
from typing import Any

from pypdfium2 import PdfSysfontBase, raw

_FONT = files("font_source_sans_pro").joinpath("files/SourceSansPro-Regular.ttf").read_bytes()


class OneFont(PdfSysfontBase):  # type: ignore[misc]
    """The callbacks of PDFium's `FPDF_SYSFONTINFO`. It never looks at the machine's fonts."""

    def MapFont(self, _: object, weight: int, is_italic: int, charset: int, *rest: object) -> int:
        return int(charset != raw.FXFONT_SYMBOL_CHARSET)  # PDFium has those signs itself

    def GetFontData(self, _: object, font: int, table: int, buffer: Any, size: int) -> int:
        if table:
            return 0
        if size >= len(_FONT):
            ctypes.memmove(buffer, _FONT, len(_FONT))
        return len(_FONT)

    def _nothing(self, *_: object) -> int:
        return 0

    EnumFonts = GetFont = GetFaceName = GetFontCharset = DeleteFont = _nothing
